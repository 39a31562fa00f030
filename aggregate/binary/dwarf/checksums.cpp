#include "aggregate/binary/dwarf/checksums.h"

#include <dwarf.h>
#include <fmt/core.h>

#include <algorithm>

namespace nestprof::binary {
namespace {

// Returns the bytes of a field of fixed size, and skips any other.
Bytes read_field(ByteReader& reader, std::uint64_t form, unsigned offset_size) {
  switch (form) {
    case DW_FORM_string:
      reader.string();
      return {};
    case DW_FORM_udata:
      reader.leb128();
      return {};
    case DW_FORM_block:
      return reader.take(reader.leb128());
    case DW_FORM_line_strp:
    case DW_FORM_strp:
    case DW_FORM_strp_sup:
    case DW_FORM_GNU_strp_alt:
      return reader.take(offset_size);
    case DW_FORM_data1:
      return reader.take(1);
    case DW_FORM_data2:
      return reader.take(2);
    case DW_FORM_data4:
      return reader.take(4);
    case DW_FORM_data8:
      return reader.take(8);
    case DW_FORM_data16:
      return reader.take(16);
    default:
      return reader.take(UINT64_MAX);  // its size is unknown, so nothing after it can be read
  }
}

// The lists of folders and of files have one form (DWARF 5, section 6.2.4).
std::vector<std::string> read_list(ByteReader& reader, unsigned offset_size) {
  std::vector<std::pair<std::uint64_t, std::uint64_t>> fields(reader.fixed(1));
  for (auto& [content, form] : fields) {
    content = reader.leb128();
    form = reader.leb128();
  }
  std::vector<std::string> sums;
  for (auto left = reader.leb128(); left > 0 && reader && !fields.empty(); --left) {
    std::string& sum = sums.emplace_back();
    for (const auto& [content, form] : fields) {
      const Bytes bytes = read_field(reader, form, offset_size);
      if (content != DW_LNCT_MD5 || std::ranges::count(bytes, 0) == std::ssize(bytes)) continue;
      for (const auto byte : bytes) sum += fmt::format("{:02x}", byte);
    }
  }
  return sums;
}

}  // namespace

std::vector<std::string> read_checksums(Bytes table) {
  ByteReader reader(table);
  const unsigned offset_size = reader.fixed(4) == 0xffffffff ? 8 : 4;
  if (offset_size == 8) reader.take(8);
  if (reader.fixed(2) != 5) return {};
  reader.take(2 + offset_size + 5);  // sizes, the header's length, and the line program's settings
  reader.take(reader.fixed(1) - 1);  // the lengths of the opcodes
  read_list(reader, offset_size);
  auto sums = read_list(reader, offset_size);
  return reader ? sums : std::vector<std::string>{};
}

}  // namespace nestprof::binary
