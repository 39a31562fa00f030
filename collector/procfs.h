#pragma once

#include <sched.h>
#include <sys/types.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "db/types.h"

// What /proc says. A process may end at any moment, so everything here may come back empty.
namespace nestprof::collector::procfs {

struct Mapping {
  std::uint64_t start = 0;
  std::uint64_t end = 0;
  std::uint64_t file_offset = 0;
  std::uint64_t inode = 0;
  std::string path;
  bool is_deleted = false;

  bool is_same_as(const Mapping& other) const {
    return start == other.start && file_offset == other.file_offset && inode == other.inode &&
           path == other.path;
  }
};

struct Task {
  std::string name;
  bool is_zombie = false;
  bool is_blocked = false;  // asleep, waiting in the kernel, or stopped
  pid_t parent = 0;
  std::uint64_t birth = 0;  // tells apart two tasks that got the same id
  int thread_count = 0;
  Duration cpu_time{};
  Duration system_time{};
};

std::string read(const std::string& path);

// The value of the first "key: value" line with this key, as in status and cpuinfo.
std::string_view field(std::string_view text, std::string_view key);

std::vector<Mapping> parse_code_mappings(std::string_view maps);
std::optional<Task> parse_task(std::string_view stat);

std::vector<Mapping> code_mappings(pid_t pid);
std::optional<Task> task(pid_t pid, pid_t tid);
bool is_alive(pid_t pid);
std::vector<pid_t> thread_ids(pid_t pid);
std::vector<int> own_descriptors();
std::string program(pid_t pid);
std::vector<std::string> arguments(pid_t pid);
std::vector<std::string> environment(pid_t pid);
std::optional<std::int64_t> peak_memory(pid_t pid);

// Our number for the thread that is `inner_tid` in its own pid namespace.
std::optional<pid_t> outer_tid(pid_t pid, pid_t inner_tid);

// Such as "0-3,8".
std::string cpu_list(const cpu_set_t& cpus);

}  // namespace nestprof::collector::procfs
