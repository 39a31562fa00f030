#pragma once

#include <vector>

#include "aggregate/binary/elf/elf_file.h"

namespace nestprof::binary {

// An exception thrown by a call in `calls` resumes at `landing_pad`.
struct CallSites {
  AddressRange calls;
  Address landing_pad;
};

// What `.eh_frame` says of the code. Stripping leaves it in place.
class UnwindTable {
 public:
  struct Entry {
    AddressRange code;
    Address exception_table;  // 0 if it has none
  };

  explicit UnwindTable(const ElfFile& elf);

  const std::vector<Entry>& entries() const { return entries_; }  // by address
  std::vector<CallSites> call_sites(AddressRange code) const;

 private:
  const ElfFile& elf_;
  std::vector<Entry> entries_;
};

}  // namespace nestprof::binary
