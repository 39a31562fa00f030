#include "aggregate/binary/elf/unwind_table.h"

#include <dwarf.h>
#include <elfutils/libdw.h>

#include <algorithm>

namespace nestprof::binary {
namespace {

// How the entries that share a CIE write their pointers.
struct Encodings {
  std::uint64_t code = DW_EH_PE_absptr;
  std::uint64_t exception_table = DW_EH_PE_omit;
};

std::uint64_t read_number(ByteReader& reader, std::uint64_t encoding) {
  const bool is_signed = (encoding & DW_EH_PE_signed) != 0;
  switch (encoding & 7) {
    case DW_EH_PE_uleb128:
      return reader.leb128(is_signed);
    case DW_EH_PE_udata2:
      return reader.fixed(2, is_signed);
    case DW_EH_PE_udata4:
      return reader.fixed(4, is_signed);
    default:
      return reader.fixed(8);
  }
}

// `origin` is the address of the reader's first byte.
Address read_pointer(ByteReader& reader, std::uint64_t encoding, Address origin) {
  const Address here = origin + reader.position();
  const std::uint64_t value = read_number(reader, encoding);
  return value != 0 && (encoding & 0x70) == DW_EH_PE_pcrel ? here + value : Address{value};
}

Encodings read_encodings(const Dwarf_CIE& cie) {
  Encodings encodings;
  if (cie.augmentation[0] != 'z') return encodings;
  ByteReader reader({cie.augmentation_data, cie.augmentation_data_size});
  for (const char letter : std::string_view(cie.augmentation)) {
    if (letter == 'R') encodings.code = reader.fixed(1);
    if (letter == 'L') encodings.exception_table = reader.fixed(1);
    if (letter == 'P') read_number(reader, reader.fixed(1));
  }
  return encodings;
}

UnwindTable::Entry read_entry(const Dwarf_FDE& fde, Encodings encodings, Address origin) {
  ByteReader reader({fde.start, fde.end});
  UnwindTable::Entry entry;
  entry.code.begin = read_pointer(reader, encodings.code, origin);
  entry.code.end = entry.code.begin + read_number(reader, encodings.code);
  if (encodings.exception_table != DW_EH_PE_omit && reader.leb128() != 0) {
    entry.exception_table = read_pointer(reader, encodings.exception_table, origin);
  }
  return entry;
}

void read_call_sites(Bytes bytes, const UnwindTable::Entry& entry, std::vector<CallSites>& sites) {
  ByteReader header(bytes);
  Address pads = entry.code.begin;
  if (const auto encoding = header.fixed(1); encoding != DW_EH_PE_omit) {
    pads = read_pointer(header, encoding, entry.exception_table);
  }
  if (header.fixed(1) != DW_EH_PE_omit) header.leb128();  // the table of types
  const auto encoding = header.fixed(1);
  for (ByteReader table(header.take(header.leb128())); !table.at_end();) {
    const Address begin = entry.code.begin + read_number(table, encoding);
    const Address end = begin + read_number(table, encoding);
    const std::uint64_t pad = read_number(table, encoding);
    table.leb128();  // the action
    if (table && pad != 0) sites.push_back({{begin, end}, pads + pad});
  }
}

Address first_address(const UnwindTable::Entry& entry) { return entry.code.begin; }

}  // namespace

UnwindTable::UnwindTable(const ElfFile& elf) : elf_(elf) {
  const Section* section = elf.section(".eh_frame");
  if (section == nullptr || section->bytes().empty()) return;
  const auto* ident = reinterpret_cast<const unsigned char*>(elf_getident(elf.handle(), nullptr));
  Elf_Data* data = elf_getdata(section->handle, nullptr);
  const auto* first_byte = static_cast<const std::uint8_t*>(data->d_buf);

  std::unordered_map<Dwarf_Off, Encodings> encodings;
  Dwarf_CFI_Entry record;
  for (Dwarf_Off offset = 0, next = 0;
       dwarf_next_cfi(ident, data, true, offset, &next, &record) == 0 && next > offset;
       offset = next) {
    if (dwarf_cfi_cie_p(&record)) {
      encodings[offset] = read_encodings(record.cie);
    } else if (const auto cie = encodings.find(record.fde.CIE_pointer);
               cie != encodings.end() && record.fde.start < record.fde.end) {
      const Address origin = section->range().begin + (record.fde.start - first_byte);
      const Entry entry = read_entry(record.fde, cie->second, origin);
      if (entry.code.begin < entry.code.end) entries_.push_back(entry);
    }
  }
  std::ranges::sort(entries_, {}, first_address);
}

std::vector<CallSites> UnwindTable::call_sites(AddressRange code) const {
  std::vector<CallSites> sites;
  for (auto entry = std::ranges::lower_bound(entries_, code.begin, {}, first_address);
       entry != entries_.end() && entry->code.begin < code.end; ++entry) {
    if (entry->exception_table == Address{}) continue;
    read_call_sites(elf_.bytes_from(entry->exception_table), *entry, sites);
  }
  return sites;
}

}  // namespace nestprof::binary
