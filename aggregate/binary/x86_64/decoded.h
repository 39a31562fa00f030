#pragma once

#include <Zydis/Zydis.h>

#include <algorithm>
#include <array>
#include <optional>
#include <span>
#include <string_view>

#include "aggregate/binary/elf/byte_reader.h"

namespace nestprof::binary::x86_64 {

using Operands = std::span<const ZydisDecodedOperand>;

// An instruction as Zydis gives it.
struct Decoded {
  ZydisDecodedInstruction instruction;
  std::array<ZydisDecodedOperand, ZYDIS_MAX_OPERAND_COUNT> operands;

  // False if the bytes start with no instruction.
  bool read(Bytes bytes) {
    static const ZydisDecoder decoder = [] {
      ZydisDecoder made;
      ZydisDecoderInit(&made, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
      return made;
    }();
    return ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, bytes.data(), bytes.size(), &instruction,
                                               operands.data()));
  }

  Operands all() const { return {operands.data(), instruction.operand_count}; }
  Operands shown() const { return {operands.data(), instruction.operand_count_visible}; }
  std::string_view name() const { return ZydisMnemonicGetString(instruction.mnemonic); }
};

inline bool starts_with_any(std::string_view name,
                            std::initializer_list<std::string_view> prefixes) {
  return std::ranges::any_of(prefixes, [&](auto prefix) { return name.starts_with(prefix); });
}

}  // namespace nestprof::binary::x86_64
