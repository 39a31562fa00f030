#include "collector/unwind/module.h"

#include <elfutils/libdwelf.h>
#include <fmt/format.h>
#include <gelf.h>

namespace nestprof::collector {

Module::Module(db::part::Module row, Descriptor file)
    : row_(std::move(row)), file_(std::move(file)), elf_(nullptr, elf_end) {
  elf_version(EV_CURRENT);
  // Read, not mapped: a file that is truncated meanwhile would end the collector with SIGBUS.
  elf_.reset(elf_begin(file_.get(), ELF_C_READ, nullptr));
  const void* id = nullptr;
  const ssize_t size = elf_ ? dwelf_elf_gnu_build_id(elf_.get(), &id) : 0;
  if (size > 0) {
    const auto* bytes = static_cast<const unsigned char*>(id);
    row_.build_id = fmt::format("{:02x}", fmt::join(bytes, bytes + size, ""));
  }
}

Address Module::linked_address(std::uint64_t file_offset) const {
  const auto page = static_cast<std::uint64_t>(sysconf(_SC_PAGESIZE));
  GElf_Phdr segment;
  for (int i = 0; gelf_getphdr(elf_.get(), i, &segment) != nullptr; ++i) {
    if (segment.p_type == PT_LOAD && (segment.p_flags & PF_X) != 0 &&
        file_offset >= segment.p_offset / page * page &&
        file_offset < segment.p_offset + segment.p_filesz) {
      return {segment.p_vaddr - segment.p_offset + file_offset};
    }
  }
  return {file_offset};
}

const FrameRule* Module::rule_at(Address address) {
  const auto [entry, is_new] = rules_.try_emplace(address);
  if (is_new) {
    if (!frames_) frames_.emplace(elf_ ? dwarf_getcfi_elf(elf_.get()) : nullptr, dwarf_cfi_end);
    if (*frames_) entry->second = FrameRule::read(frames_->get(), address);
  }
  return entry->second ? &*entry->second : nullptr;
}

}  // namespace nestprof::collector
