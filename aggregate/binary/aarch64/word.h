#pragma once

#include <cstdint>

#include "aggregate/binary/elf/byte_reader.h"

namespace nestprof::binary::aarch64 {

// An encoded instruction. Bits are numbered as in the Arm Architecture Reference Manual.
struct Word {
  std::uint32_t value = 0;

  bool is(std::uint32_t mask, std::uint32_t pattern) const { return (value & mask) == pattern; }
  bool bit(unsigned number) const { return (value >> number & 1) != 0; }
  std::uint32_t bits(unsigned high, unsigned low) const {
    return value >> low & ((2U << (high - low)) - 1);
  }
  std::uint64_t signed_bits(unsigned high, unsigned low) const {
    return ByteReader::sign_extend(bits(high, low), high - low + 1);
  }

  std::uint8_t rd() const { return bits(4, 0); }
  std::uint8_t rn() const { return bits(9, 5); }
  std::uint8_t rm() const { return bits(20, 16); }

  bool is_load_or_store() const { return is(0x0a000000, 0x08000000); }
  bool is_data_with_immediate() const { return is(0x1c000000, 0x10000000); }
  bool is_data_with_registers() const { return is(0x0e000000, 0x0a000000); }
  bool is_conditional_compare() const { return is(0x1fe00000, 0x1a400000); }
  bool is_register_copy() const { return is(0x7fe0ffe0, 0x2a0003e0); }
};

constexpr std::uint8_t kZeroRegister = 31;  // or the stack pointer

}  // namespace nestprof::binary::aarch64
