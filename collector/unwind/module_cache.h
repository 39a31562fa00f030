#pragma once

#include <map>
#include <memory>
#include <string>
#include <tuple>
#include <vector>

#include "collector/procfs.h"
#include "collector/unwind/module.h"

namespace nestprof::collector {

// Every module on this node, opened once for all the processes that load it.
class ModuleCache {
 public:
  // Null for memory that no file backs.
  Module* open(pid_t pid, const procfs::Mapping& mapping);

  // Those opened since the last call.
  std::vector<db::part::Module> take_new() { return std::exchange(new_rows_, {}); }

 private:
  using Identity = std::tuple<std::string, std::uint64_t, std::int64_t, Timestamp>;

  std::map<Identity, std::unique_ptr<Module>> modules_;
  std::vector<db::part::Module> new_rows_;
};

inline constexpr std::string_view kVdso = "[vdso]";

}  // namespace nestprof::collector
