#pragma once

#include <elfutils/libdw.h>

#include <memory>
#include <optional>
#include <unordered_map>

#include "collector/unwind/frame_rule.h"
#include "db/descriptor.h"
#include "db/part/records.h"

namespace nestprof::collector {

// A program or library, as far as unwinding needs it. It holds the file open, so it still has the
// code that was loaded after the path has been given to a new build.
class Module {
 public:
  // `file` may be none, or no ELF file: then the module has a name and nothing else.
  Module(db::part::Module row, Descriptor file);

  const db::part::Module& row() const { return row_; }
  const Descriptor& file() const { return file_; }

  // The address that the linker gave to the start of an executable mapping at this file offset.
  Address linked_address(std::uint64_t file_offset) const;

  // Null where there is no call frame information.
  const FrameRule* rule_at(Address address);

 private:
  db::part::Module row_;
  Descriptor file_;
  std::unique_ptr<Elf, int (*)(Elf*)> elf_;
  std::optional<std::unique_ptr<Dwarf_CFI, int (*)(Dwarf_CFI*)>> frames_;  // read when first used
  std::unordered_map<Address, std::optional<FrameRule>> rules_;
};

}  // namespace nestprof::collector
