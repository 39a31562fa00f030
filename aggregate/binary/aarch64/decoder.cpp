#include "aggregate/binary/aarch64/decoder.h"

#include "aggregate/binary/aarch64/work.h"

namespace nestprof::binary::aarch64 {
namespace {

constexpr std::uint32_t kNop = 0xd503201f;

Condition condition_of(std::uint32_t code) {
  switch (code) {
    case 2:
      return Condition::above_or_equal;
    case 3:
      return Condition::below;
    case 8:
      return Condition::above;
    case 9:
      return Condition::below_or_equal;
    default:
      return Condition::other;
  }
}

void read_flow(Word word, Instruction& instruction) {
  const auto goes = [&](Flow flow, std::uint64_t words) {
    instruction.flow = flow;
    instruction.target = instruction.address + words * 4;
  };
  if (word.is(0x7c000000, 0x14000000)) {  // b, bl
    goes(word.bit(31) ? Flow::call : Flow::jump, word.signed_bits(25, 0));
  } else if (word.is(0xff000000, 0x54000000)) {  // b.cond, of which two hold always
    goes(word.bits(3, 1) == 7 ? Flow::jump : Flow::branch, word.signed_bits(23, 5));
    instruction.condition = condition_of(word.bits(3, 0));
  } else if (word.is(0x7e000000, 0x34000000)) {  // cbz, cbnz
    goes(Flow::branch, word.signed_bits(23, 5));
  } else if (word.is(0x7e000000, 0x36000000)) {  // tbz, tbnz
    goes(Flow::branch, word.signed_bits(18, 5));
  } else if (word.is(0xfe000000, 0xd6000000)) {  // br, blr, ret, and those that authenticate
    const auto kind = word.bits(23, 21);
    instruction.flow = kind == 0 ? Flow::jump : kind == 1 ? Flow::call : Flow::leave;
    if (kind <= 1) instruction.value = {.base = word.rn()};
  } else if (word.is(0xffff0000, 0) || word.is(0xffe0001f, 0xd4200000)) {  // udf, brk
    instruction.flow = Flow::trap;
  }
}

bool loads_one_register(Word word) {
  return word.is(0x3e000000, 0x38000000) && word.bits(23, 22) != 0 &&
         !word.is(0xc0c00000, 0xc0800000);  // prfm
}

std::uint32_t written_registers(Word word) {
  std::uint32_t written = 0;
  if (word.is_data_with_immediate() || loads_one_register(word) ||
      (word.is_data_with_registers() && !word.is_conditional_compare())) {
    written = 1U << word.rd();
  } else if (word.is(0x3e400000, 0x28400000)) {  // ldp
    written = 1U << word.rd() | 1U << word.bits(14, 10);
  }
  return written & ~(1U << kZeroRegister);
}

std::optional<Expression> loaded_value(Word word) {
  const auto bytes = static_cast<std::uint8_t>(1U << word.bits(31, 30));
  Expression value{.base = word.rn(), .load_bytes = bytes, .sign_extends = word.bit(23)};
  if (word.bit(24)) {
    value.offset = word.bits(21, 10) * bytes;
  } else if (word.is(0x00200c00, 0x00200800)) {
    value.index = word.rm();
    value.scale = word.bit(12) ? bytes : 1;
  } else {
    return std::nullopt;
  }
  return value;
}

std::uint64_t immediate_of_add(Word word) { return word.bits(21, 10) << (word.bit(22) ? 12 : 0); }

std::optional<Expression> value_of(Word word, Address address) {
  if (loads_one_register(word)) return loaded_value(word);
  if (word.is_register_copy()) return Expression{.base = word.rm()};
  if (word.is(0x1f000000, 0x10000000)) {  // adr, adrp
    const std::uint64_t distance = word.signed_bits(23, 5) << 2 | word.bits(30, 29);
    return Expression{.offset = word.bit(31) ? ((address.value >> 12) + distance) << 12
                                             : address.value + distance};
  }
  if (word.is(0x7f800000, 0x11000000)) {  // add, immediate
    return Expression{.base = word.rn(), .offset = immediate_of_add(word)};
  }
  const bool extends = word.is(0x7fe00000, 0x0b200000);
  if (extends || word.is(0x7fe0e000, 0x0b000000)) {  // add, register shifted left
    return Expression{.base = word.rn(),
                      .index = word.rm(),
                      .scale = static_cast<std::uint8_t>(1U << word.bits(12, 10)),
                      .sign_extends = extends && word.bit(15)};
  }
  return std::nullopt;
}

void read_limits(Word word, Instruction& instruction) {
  instruction.sets_flags = word.is(0x3f800000, 0x31000000) || word.is(0x3f000000, 0x2b000000) ||
                           word.is(0x7f800000, 0x72000000) || word.is(0x7f000000, 0x6a000000) ||
                           word.is_conditional_compare();
  if (word.is(0x7f800000, 0x71000000)) instruction.compared_with = immediate_of_add(word);
  const bool keeps_low_bits = word.is(0x7fbf8000, 0x12000000);  // and, with 2^n - 1
  if (keeps_low_bits) instruction.mask = (std::uint64_t{2} << word.bits(14, 10)) - 1;
  if (word.is(0x7f800000, 0x53000000) && word.bits(15, 10) >= word.bits(21, 16)) {  // ubfx, lsr
    instruction.mask = (std::uint64_t{2} << (word.bits(15, 10) - word.bits(21, 16))) - 1;
  }
}

}  // namespace

Instruction decode(Bytes bytes, Address address) {
  const Word word{static_cast<std::uint32_t>(ByteReader(bytes).fixed(4))};
  Instruction instruction{
      .address = address, .size = 4, .padding = word.value == kNop || word.value == 0};
  read_flow(word, instruction);
  if (instruction.flow == Flow::call) instruction.written = 1;  // x0, the result
  if (instruction.flow != Flow::next) return instruction;
  instruction.written = written_registers(word);
  if (instruction.written != 0) instruction.value = value_of(word, address);
  read_limits(word, instruction);
  classify_work(word, instruction);
  return instruction;
}

}  // namespace nestprof::binary::aarch64
