#pragma once

#include <vector>

#include "collector/procfs.h"
#include "collector/unwind/module_cache.h"

namespace nestprof::collector {

// A place in the code. The module is null where no file backs it.
struct CodeLocation {
  Module* module = nullptr;
  Address address;
};

// Which module is where in one process.
class AddressSpace {
 public:
  AddressSpace(pid_t pid, ModuleCache& modules) : pid_(pid), modules_(&modules) {}

  // Reads the mappings. Those of a process that has ended stay as they were.
  void refresh();

  // Code may have been replaced at the same addresses: read the mappings before the next lookup.
  void mark_stale() { is_stale_ = true; }

  // An address in no known mapping is how dlopen is noticed. It may also be garbage, so it causes
  // one refresh for each call of this, and no more.
  void allow_refresh() { may_refresh_ = true; }

  // Empty if no code is mapped there.
  std::optional<CodeLocation> locate(std::uint64_t loaded_address);

 private:
  struct Region {
    procfs::Mapping mapping;
    CodeLocation start;
  };

  const Region* find(std::uint64_t loaded_address) const;

  pid_t pid_;
  ModuleCache* modules_;
  std::vector<Region> regions_;  // sorted
  bool is_stale_ = true;
  bool may_refresh_ = false;
};

}  // namespace nestprof::collector
