#include "collector/unwind/address_space.h"

#include <algorithm>

namespace nestprof::collector {

void AddressSpace::refresh() {
  std::vector<Region> regions;
  for (procfs::Mapping& mapping : procfs::code_mappings(pid_)) {
    const Region* known = find(mapping.start);
    CodeLocation start;
    if (known != nullptr && known->mapping.is_same_as(mapping)) {
      start = known->start;
    } else if (Module* module = modules_->open(pid_, mapping)) {
      start = {module, module->linked_address(mapping.file_offset)};
    }
    regions.push_back({std::move(mapping), start});
  }
  if (!regions.empty()) regions_ = std::move(regions);
  is_stale_ = false;
  may_refresh_ = false;
}

const AddressSpace::Region* AddressSpace::find(std::uint64_t loaded_address) const {
  const auto region = std::partition_point(regions_.begin(), regions_.end(), [&](const Region& r) {
    return r.mapping.end <= loaded_address;
  });
  return region != regions_.end() && region->mapping.start <= loaded_address ? &*region : nullptr;
}

std::optional<CodeLocation> AddressSpace::locate(std::uint64_t loaded_address) {
  if (is_stale_) refresh();
  const Region* region = find(loaded_address);
  if (region == nullptr && may_refresh_) {
    refresh();
    region = find(loaded_address);
  }
  if (region == nullptr) return std::nullopt;
  if (region->start.module == nullptr) return CodeLocation{};
  return CodeLocation{region->start.module,
                      region->start.address + (loaded_address - region->mapping.start)};
}

}  // namespace nestprof::collector
