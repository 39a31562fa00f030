#include "aggregate/binary/dwarf/debug_info.h"

#include <algorithm>

namespace nestprof::binary {

// clang and flang write no .debug_aranges, so the index is made from the units' own ranges.
DebugInfo::DebugInfo(const ElfFile& elf)
    : dwarf_(dwarf_begin_elf(elf.handle(), DWARF_C_READ, nullptr), dwarf_end) {
  if (!dwarf_) return;
  for (const char* name : {".debug_line", ".zdebug_line"}) {
    if (const Section* lines = elf.section(name)) line_section_ = lines->bytes();
  }
  Dwarf_Die unit;
  for (Dwarf_CU* next = nullptr;
       dwarf_get_units(dwarf_.get(), next, &next, nullptr, nullptr, &unit, nullptr) == 0;) {
    if (unit.addr == nullptr) continue;  // of a version that libdw does not know
    for (const AddressRange& range : ranges_of(unit)) spans_.push_back({range, unit});
  }
  // Every unit that had a copy of an inline function claims it. The linker kept the first.
  const auto begin = [](const Span& span) { return span.range.begin; };
  std::ranges::stable_sort(spans_, {}, begin);
  const auto same_begin = [&](const Span& a, const Span& b) { return begin(a) == begin(b); };
  spans_.erase(std::unique(spans_.begin(), spans_.end(), same_begin), spans_.end());
}

const Unit* DebugInfo::unit_at(Address address) {
  const auto after = std::ranges::upper_bound(spans_, address, {},
                                              [](const Span& span) { return span.range.begin; });
  if (after == spans_.begin() || !(after - 1)->range.contains(address)) return nullptr;
  const Dwarf_Die& unit = (after - 1)->unit;
  return &units_.try_emplace(unit.addr, unit, line_section_, names_).first->second;
}

const FileName* DebugInfo::file_named(const std::string& path) const {
  const auto found = names_.find(path);
  return found != names_.end() ? &found->second : nullptr;
}

bool has_debug_sections(const ElfFile& elf) {
  return elf.section(".debug_info") != nullptr || elf.section(".zdebug_info") != nullptr;
}

bool has_zstd_sections(const ElfFile& elf) {
  constexpr unsigned kZstd = 2;  // ELFCOMPRESS_ZSTD, which older headers lack
  return std::ranges::any_of(elf.sections(), [](const Section& section) {
    GElf_Chdr header;
    return gelf_getchdr(section.handle, &header) != nullptr && header.ch_type == kZstd;
  });
}

}  // namespace nestprof::binary
