#include "collector/keeper.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>

#include "collector/file_system.h"
#include "db/part/folder.h"

namespace nestprof::collector {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

constexpr std::uintmax_t kLargestBinary = 1 << 30;
constexpr std::int64_t kLargestProgramCopiedInAdvance = 128 << 20;
constexpr std::uintmax_t kLeastRoomInCopies = 4;  // the job may need the disk more than we do

fs::path open_file(const Module& module) {
  return fmt::format("/proc/self/fd/{}", module.file().get());
}

// False also where the path meant something else to the process, as in a container.
bool is_at_its_path(const Module& module) {
  std::error_code gone;
  return fs::equivalent(open_file(module), module.row().path, gone);
}

bool is_of_the_system(const Module& module) {
  constexpr std::string_view kSystem[] = {"/usr/", "/lib/", "/lib64/", "/bin/", "/sbin/", "/opt/"};
  return std::ranges::any_of(kSystem, [&](auto top) { return module.row().path.starts_with(top); });
}

// Watching would miss a rebuild between two steps, or between the job and a later merge.
bool may_be_rebuilt(const Module& module) {
  return module.row().is_program && module.row().size <= kLargestProgramCopiedInAdvance &&
         !is_of_the_system(module);
}

// Nodes have the system's files in common, but a container has a system of its own.
bool is_on_every_node(const Module& module) {
  std::error_code ignored;
  if (fs::exists("/.singularity.d", ignored) || fs::exists("/run/.containerenv", ignored))
    return false;
  return is_of_the_system(module) || !shared_file_system(open_file(module)).empty();
}

}  // namespace

void Keeper::add(const Module& module, bool is_elsewhere) {
  if (!module.file()) return;
  if (may_be_rebuilt(module) || !is_at_its_path(module) ||
      (is_elsewhere && !is_on_every_node(module))) {
    keep(module);
  } else {
    watched_.push_back(&module);
  }
}

void Keeper::review(bool is_ending) {
  if (Clock::now() - reviewed_at_ < (is_ending ? 10ms : 30s)) return;
  reviewed_at_ = Clock::now();
  std::erase_if(watched_, [&](const Module* module) {
    if (is_at_its_path(*module)) return false;
    keep(*module);
    return true;
  });
}

// Of all the nodes that have the binary, the one that makes the partial file copies it.
void Keeper::keep(const Module& module) {
  const std::string name = module.row().kept_name();
  const fs::path kept = db::part::kept_binary(run_folder_, name);
  const fs::path partial = db::part::kept_binary(run_folder_, name + ".partial");
  const fs::path source = open_file(module);
  std::error_code error;
  const std::uintmax_t size = fs::file_size(source, error);
  if (size > kLargestBinary || fs::exists(kept, error)) return;
  if (fs::space(run_folder_, error).available < kLeastRoomInCopies * size) return;
  if (!Descriptor(open(partial.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600))) return;
  // Its time of change tells which sources it was built from.
  fs::copy_file(source, partial, fs::copy_options::overwrite_existing, error);
  if (!error) fs::last_write_time(partial, fs::last_write_time(source, error), error);
  if (!error) fs::rename(partial, kept, error);
  if (error) fs::remove(partial, error);
}

}  // namespace nestprof::collector
