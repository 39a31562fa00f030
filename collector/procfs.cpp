#include "collector/procfs.h"

#include <fcntl.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/replace.hpp>
#include <charconv>
#include <filesystem>

#include "collector/words.h"
#include "db/descriptor.h"

namespace nestprof::collector::procfs {
namespace {

constexpr std::string_view kDeleted = " (deleted)";

std::uint64_t number(std::string_view text, int base = 10) {
  std::uint64_t value = 0;
  std::from_chars(text.data(), text.data() + text.size(), value, base);
  return value;
}

std::string_view trim_left(std::string_view text) {
  return text.substr(std::min(text.size(), text.find_first_not_of(" \t")));
}

bool strip_deleted(std::string& path) {
  if (!path.ends_with(kDeleted)) return false;
  path.resize(path.size() - kDeleted.size());
  return true;
}

std::vector<std::string> read_words(pid_t pid, std::string_view file) {
  const std::string text = read(fmt::format("/proc/{}/{}", pid, file));
  const auto words = split(text, '\0');
  return {words.begin(), words.end()};
}

std::vector<int> numbered_entries(const std::string& folder) {
  std::vector<int> numbers;
  std::error_code gone;
  for (std::filesystem::directory_iterator entry(folder, gone), end; !gone && entry != end;
       entry.increment(gone)) {
    numbers.push_back(static_cast<int>(number(entry->path().filename().native())));
  }
  return numbers;
}

}  // namespace

std::string read(const std::string& path) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  std::string text;
  std::array<char, 4096> buffer;
  for (ssize_t size = 0; (size = ::read(file.get(), buffer.data(), buffer.size())) > 0;) {
    text.append(buffer.data(), size);
  }
  return text;
}

std::string_view field(std::string_view text, std::string_view key) {
  for (const std::string_view line : split(text, '\n')) {
    if (!line.starts_with(key)) continue;
    const std::string_view rest = trim_left(line.substr(key.size()));
    if (rest.starts_with(':')) return trim_left(rest.substr(1));
  }
  return {};
}

std::vector<Mapping> parse_code_mappings(std::string_view maps) {
  std::vector<Mapping> mappings;
  for (const std::string_view line : split(maps, '\n')) {
    const std::size_t permissions = line.find(' ') + 1;
    if (line.size() < permissions + 3 || line[permissions + 2] != 'x') continue;
    const auto words = split(line, ' ');  // range, permissions, offset, device, inode, path
    if (words.size() < 5) continue;
    Mapping mapping{
        .start = number(words[0], 16),
        .end = number(words[0].substr(words[0].find('-') + 1), 16),
        .file_offset = number(words[2], 16),
        .inode = number(words[4]),
        .path = std::string(trim_left({words[4].end(), line.end()})),
    };
    boost::replace_all(mapping.path, "\\012", "\n");  // the kernel's only escape here
    mapping.is_deleted = strip_deleted(mapping.path);
    mappings.push_back(std::move(mapping));
  }
  return mappings;
}

std::optional<Task> parse_task(std::string_view stat) {
  // The name may hold spaces and brackets. The words after it are fields 3 and up of proc(5).
  const std::size_t open = stat.find('(');
  const std::size_t close = stat.rfind(") ");
  if (close == std::string_view::npos || open > close) return std::nullopt;
  const auto words = split(stat.substr(close + 2), ' ');
  if (words.size() < 20) return std::nullopt;
  const auto at = [&](int field_number) { return number(words[field_number - 3]); };
  const Duration tick = Duration(std::chrono::seconds(1)) / sysconf(_SC_CLK_TCK);
  return Task{.name = std::string(stat.substr(open + 1, close - open - 1)),
              .is_zombie = words[0] == "Z" || words[0] == "X",
              .is_blocked = words[0].find_first_of("SDTt") == 0,
              .parent = static_cast<pid_t>(at(4)),
              .birth = at(22),
              .thread_count = static_cast<int>(at(20)),
              .cpu_time = tick * static_cast<std::int64_t>(at(14) + at(15)),
              .system_time = tick * static_cast<std::int64_t>(at(15))};
}

std::vector<Mapping> code_mappings(pid_t pid) {
  return parse_code_mappings(read(fmt::format("/proc/{}/maps", pid)));
}

std::optional<Task> task(pid_t pid, pid_t tid) {
  auto found = parse_task(read(fmt::format("/proc/{}/task/{}/stat", pid, tid)));
  if (found) {
    // The same time in nanoseconds, not hundredths, on kernels that keep it.
    const Duration exact(number(read(fmt::format("/proc/{}/task/{}/schedstat", pid, tid))));
    found->cpu_time = std::max(found->cpu_time, exact);
  }
  return found;
}

bool is_alive(pid_t pid) {
  // A main thread that called pthread_exit is a zombie while the others run on.
  const auto main_thread = task(pid, pid);
  return main_thread && (!main_thread->is_zombie || main_thread->thread_count > 1);
}

std::vector<pid_t> thread_ids(pid_t pid) {
  return numbered_entries(fmt::format("/proc/{}/task", pid));
}

std::vector<int> own_descriptors() { return numbered_entries("/proc/self/fd"); }

std::string program(pid_t pid) {
  std::error_code gone;
  std::string path = std::filesystem::read_symlink(fmt::format("/proc/{}/exe", pid), gone);
  strip_deleted(path);
  return path;
}

std::vector<std::string> arguments(pid_t pid) { return read_words(pid, "cmdline"); }

std::vector<std::string> environment(pid_t pid) { return read_words(pid, "environ"); }

std::optional<std::int64_t> peak_memory(pid_t pid) {
  const std::string status = read(fmt::format("/proc/{}/status", pid));
  const std::string_view kibibytes = field(status, "VmHWM");
  if (kibibytes.empty()) return std::nullopt;
  return static_cast<std::int64_t>(number(kibibytes)) * 1024;
}

std::optional<pid_t> outer_tid(pid_t pid, pid_t inner_tid) {
  std::vector<pid_t> ids = thread_ids(pid);
  std::reverse(ids.begin(), ids.end());  // it is most likely the newest
  for (const pid_t tid : ids) {
    const std::string status = read(fmt::format("/proc/{}/task/{}/status", pid, tid));
    if (field(status, "NSpid").ends_with(fmt::format("\t{}", inner_tid))) return tid;
  }
  return std::nullopt;
}

std::string cpu_list(const cpu_set_t& cpus) {
  std::string list;
  for (int first = 0; first < CPU_SETSIZE; ++first) {
    if (!CPU_ISSET(first, &cpus)) continue;
    int last = first;
    while (last + 1 < CPU_SETSIZE && CPU_ISSET(last + 1, &cpus)) ++last;
    list += fmt::format("{}{}", list.empty() ? "" : ",", first);
    if (last > first) list += fmt::format("-{}", last);
    first = last;
  }
  return list;
}

}  // namespace nestprof::collector::procfs
