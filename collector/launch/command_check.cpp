#include "collector/launch/command_check.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <gelf.h>
#include <sys/stat.h>

#include <filesystem>
#include <memory>

#include "collector/words.h"
#include "db/descriptor.h"
#include "inject/launchers.h"

namespace nestprof::collector {
namespace fs = std::filesystem;
namespace {

constexpr int kNotExecutable = 126;
constexpr int kNotFound = 127;

bool is_executable(const fs::path& path) {
  std::error_code absent;
  return fs::is_regular_file(path, absent) && access(path.c_str(), X_OK) == 0;
}

std::optional<fs::path> find_program(const std::string& name) {
  if (name.find('/') != std::string::npos) {
    return is_executable(name) ? std::optional<fs::path>(name) : std::nullopt;
  }
  const char* search_path = std::getenv("PATH");
  for (const auto folder : split(search_path != nullptr ? search_path : "/bin:/usr/bin", ':')) {
    if (fs::path path = fs::path(folder) / name; is_executable(path)) return path;
  }
  return std::nullopt;
}

bool is_static(const fs::path& program) {
  elf_version(EV_CURRENT);
  const Descriptor file(open(program.c_str(), O_RDONLY | O_CLOEXEC));
  const std::unique_ptr<Elf, int (*)(Elf*)> elf(elf_begin(file.get(), ELF_C_READ, nullptr),
                                                elf_end);
  if (elf_kind(elf.get()) != ELF_K_ELF || program.filename().native().starts_with("ld-"))
    return false;
  GElf_Phdr segment;
  for (int i = 0; gelf_getphdr(elf.get(), i, &segment) != nullptr; ++i) {
    if (segment.p_type == PT_INTERP) return false;
  }
  return true;
}

bool changes_identity(const fs::path& program) {
  struct stat status {};
  return stat(program.c_str(), &status) == 0 &&
         (((status.st_mode & S_ISUID) != 0 && status.st_uid != getuid()) ||
          ((status.st_mode & S_ISGID) != 0 && status.st_gid != getgid()));
}

std::optional<std::string> why_not_preloaded(const fs::path& program) {
  if (is_static(program)) {
    return fmt::format(
        "{} is statically linked, so nothing can be preloaded into it and it runs unprofiled. Link "
        "it without -static (with Cray's wrappers, add -dynamic).",
        program.string());
  }
  if (changes_identity(program)) {
    return fmt::format(
        "{} is setuid or setgid, so the loader ignores LD_PRELOAD and it runs unprofiled. "
        "Profile a copy without that bit.",
        program.string());
  }
  return std::nullopt;
}

CommandCheck refuse_missing(const std::string& name) {
  std::error_code absent;
  const bool has_folder = name.find('/') != std::string::npos;
  if (has_folder && fs::exists(name, absent)) {
    return {fmt::format("{} is not an executable file. If it is your program, chmod +x it.", name),
            kNotExecutable};
  }
  if (!has_folder && is_executable(name)) {
    return {fmt::format("{0}: command not found. For the one in this folder, write ./{0}", name),
            kNotFound};
  }
  return {fmt::format("{}: command not found. Check its name{}.", name,
                      has_folder ? " and path" : ", your PATH and your loaded modules"),
          kNotFound};
}

}  // namespace

CommandCheck check_command(const std::vector<std::string>& command) {
  const std::string_view name = wire::base_name(command.front());
  if (name == "sbatch") {
    return {
        "sbatch only queues the job, so there would be nothing to profile. Put the prefix inside "
        "the batch script: nestprof run -o job.db -- srun ./program",
        2};
  }
  auto program = find_program(command.front());
  if (!program) return refuse_missing(command.front());
  if (name == "srun") {
    std::vector<const char*> argv;
    argv.reserve(command.size());
    for (const std::string& word : command) argv.push_back(word.c_str());
    const int count = static_cast<int>(argv.size());
    const wire::SrunArguments found = wire::parse_srun(count, argv.data());
    // If it is missing here, it may be there on the nodes; srun will say.
    program = found.is_certain && found.command < count ? find_program(command[found.command])
                                                        : std::nullopt;
  }
  return {.warning = program ? why_not_preloaded(*program) : std::nullopt};
}

}  // namespace nestprof::collector
