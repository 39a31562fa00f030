#include "aggregate/binary/x86_64/assembly.h"

#include <map>

#include "aggregate/binary/x86_64/decoded.h"

namespace nestprof::binary::x86_64 {
namespace {

ZydisFormatter make_formatter() {
  ZydisFormatter formatter;
  ZydisFormatterInit(&formatter, ZYDIS_FORMATTER_STYLE_ATT);
  ZydisFormatterSetProperty(&formatter, ZYDIS_FORMATTER_PROP_HEX_UPPERCASE, ZYAN_FALSE);
  ZydisFormatterSetProperty(&formatter, ZYDIS_FORMATTER_PROP_FORCE_RELATIVE_RIPREL, ZYAN_TRUE);
  for (const auto padding :
       {ZYDIS_FORMATTER_PROP_ADDR_PADDING_ABSOLUTE, ZYDIS_FORMATTER_PROP_ADDR_PADDING_RELATIVE,
        ZYDIS_FORMATTER_PROP_DISP_PADDING, ZYDIS_FORMATTER_PROP_IMM_PADDING}) {
    ZydisFormatterSetProperty(&formatter, padding, ZYDIS_PADDING_DISABLED);
  }
  return formatter;
}

// Zydis has Intel's first name for each condition; compilers and objdump write these.
void rename_condition(std::string& text, std::string_view name) {
  static const std::map<std::string_view, std::string_view> usual{
      {"z", "e"}, {"nz", "ne"}, {"nb", "ae"}, {"nbe", "a"}, {"nl", "ge"}, {"nle", "g"}};
  for (const std::string_view stem : {"j", "set", "cmov"}) {
    if (!name.starts_with(stem)) continue;
    const auto found = usual.find(name.substr(stem.size()));
    if (found == usual.end()) return;
    text.replace(text.find(name) + stem.size(), found->first.size(), found->second);
  }
}

// Zydis adds the size of an operand in memory to the name, even where the name implies it.
void drop_size_suffix(std::string& text, std::string_view name) {
  const std::size_t start = text.find(name);
  const bool converts = name.find("cvt") != std::string_view::npos;  // from one of several sizes
  if (start == std::string::npos || text.find("mm") == std::string::npos || converts) return;
  const std::size_t end = start + name.size();
  text.erase(end, text.find(' ', end) - end);
}

}  // namespace

std::string assembly_of(Bytes bytes, Address address) {
  static const ZydisFormatter formatter = make_formatter();
  Decoded decoded;
  std::array<char, 256> buffer{};
  if (!decoded.read(bytes) ||
      !ZYAN_SUCCESS(ZydisFormatterFormatInstruction(
          &formatter, &decoded.instruction, decoded.operands.data(), decoded.shown().size(),
          buffer.data(), buffer.size(), address.value, nullptr))) {
    return "(bad)";
  }
  std::string text = buffer.data();
  drop_size_suffix(text, decoded.name());
  rename_condition(text, decoded.name());
  const bool goes = decoded.name() == "call" || decoded.name() == "jmp";
  if (goes && decoded.operands[0].type != ZYDIS_OPERAND_TYPE_IMMEDIATE &&
      text.find('*') == std::string::npos) {
    text.insert(text.find(' ', text.find(decoded.name())) + 1, "*");
  }
  return text;
}

}  // namespace nestprof::binary::x86_64
