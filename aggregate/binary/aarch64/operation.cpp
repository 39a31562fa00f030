#include "aggregate/binary/aarch64/operation.h"

namespace nestprof::binary::aarch64 {
namespace {

Operation sum_into(Location destination, Sum sum) {
  Operation operation{.role = Role::kSum, .writes = {destination}};
  for (const auto& term : sum.terms) operation.reads.push_back(term.first);
  operation.sum = std::move(sum);
  return operation;
}

// Register 31 is the stack pointer where `has_stack`, except as the result of a comparison.
Operation addition(Word word, Sum sum, bool has_stack) {
  if (has_stack || word.rn() != kZeroRegister) sum.terms.emplace_back(word.rn(), 1);
  Operation operation = sum_into(word.rd(), std::move(sum));
  const bool sets_flags = word.bit(29);
  if (word.rd() == kZeroRegister && (sets_flags || !has_stack)) {
    operation = {.role = Role::kExtreme, .reads = operation.reads};
  }
  if (sets_flags) operation.writes.push_back(kFlags);
  return operation;
}

Operation bitwise(Word word, std::vector<Location> reads) {
  Operation operation{
      .role = Role::kBitwise, .reads = std::move(reads), .writes = general({word.rd()})};
  if (word.bits(30, 29) == 3) operation.writes.push_back(kFlags);
  return operation;
}

Operation bitfield(Word word) {
  const unsigned size = word.bit(31) ? 64 : 32;
  const unsigned rotation = word.bits(21, 16);
  const unsigned top = word.bits(15, 10);
  Operation operation{
      .role = Role::kCompute, .reads = general({word.rn()}), .writes = general({word.rd()})};
  if (word.bits(30, 29) == 1 || operation.reads.empty() || operation.writes.empty()) {
    operation.role = Role::kOpaque;
  } else if (rotation == 0 && top == 31) {  // sxtw
    operation.role = Role::kCopy;
  } else if (top < rotation && rotation < size && size - rotation < 32 &&
             (top >= 31 || top + 1 == rotation)) {  // lsl, sbfiz
    return sum_into(word.rd(), {{{word.rn(), std::int64_t{1} << (size - rotation)}}});
  }
  return operation;
}

Operation immediate_operation(Word word) {
  switch (word.bits(25, 23)) {
    case 2: {
      const std::int64_t amount = word.bits(21, 10) << (word.bit(22) ? 12 : 0);
      return addition(word, {.constant = word.bit(30) ? -amount : amount}, true);
    }
    case 4:
      return bitwise(word, general({word.rn()}));
    case 6:
      return bitfield(word);
    case 7:  // extr, ror
      return {.role = Role::kCompute,
              .reads = general({word.rn(), word.rm()}),
              .writes = general({word.rd()})};
    default:  // a constant or an address
      return {.role = Role::kCompute, .writes = general({word.rd()})};
  }
}

Operation shifted_operation(Word word) {
  if (word.is_register_copy() && word.rm() != kZeroRegister) {
    return {.role = Role::kCopy, .reads = {word.rm()}, .writes = general({word.rd()})};
  }
  if (!word.bit(24)) return bitwise(word, general({word.rn(), word.rm()}));
  const bool extends = word.bit(21);
  const unsigned shift = extends ? word.bits(12, 10) : word.bits(15, 10);
  Sum sum;
  if (word.rm() != kZeroRegister) {
    sum.terms.emplace_back(word.rm(), (word.bit(30) ? -1 : 1) * (std::int64_t{1} << shift % 32));
  }
  Operation operation = addition(word, sum, extends);
  const bool linear = extends ? word.bit(14) : word.bits(23, 22) == 0 && shift < 32;
  if (!linear) operation.sum.reset();
  return operation;
}

Operation register_operation(Word word) {
  if (!word.bit(28)) return shifted_operation(word);
  Operation operation{.reads = general({word.rn(), word.rm()}), .writes = general({word.rd()})};
  if (word.bit(24)) {  // madd and its like
    const auto addend = static_cast<Location>(word.bits(14, 10));
    operation.role = addend == kZeroRegister ? Role::kProduct : Role::kSum;
    if (addend != kZeroRegister) operation.reads.push_back(operation.addend.emplace(addend));
  } else if (word.is_conditional_compare()) {
    if (word.bit(11)) operation.reads = general({word.rn()});
    operation.reads.push_back(kFlags);
    operation.writes = {kFlags};
  } else if (word.bits(23, 21) == 4) {
    operation.role = Role::kSelect;
    operation.reads.push_back(kFlags);
  } else if (word.bits(23, 21) == 6) {
    operation.role = Role::kCompute;
    if (word.bit(30)) operation.reads = general({word.rn()});
    if (word.is(0x7fe0f800, 0x1ac00800)) operation.kind = Kind::kIntegerDivision;
  } else if (word.bit(29)) {
    operation.writes.push_back(kFlags);
  }
  return operation;
}

Operation control_operation(Word word, const Instruction& instruction) {
  if (instruction.flow == Flow::trap) return {};
  Operation operation{.kind = instruction.flow == Flow::call ? Kind::kCall : Kind::kBranch};
  if (instruction.flow == Flow::branch) {
    operation.reads = word.bit(30) ? std::vector{kFlags} : general({word.rd()});
  }
  return operation;
}

Operation group_operation(Word word, const Instruction& instruction) {
  if (instruction.flow != Flow::next) return control_operation(word, instruction);
  if (word.is(0x1e000000, 0x04000000)) {
    Operation operation =
        word.bit(31) ? sve_memory_operation(word) : sve_operation(word, instruction);
    operation.set = InstructionSet::kSve;
    return operation;
  }
  if (word.is(0x0e000000, 0x0e000000)) {
    Operation operation = word.is(0x5e000000, 0x1e000000) ? scalar_floating_operation(word)
                                                          : neon_operation(word, instruction);
    operation.set = InstructionSet::kNeon;
    return operation;
  }
  if (word.is_load_or_store()) return memory_operation(word, instruction.address);
  if (word.is_data_with_immediate()) return immediate_operation(word);
  if (word.is_data_with_registers()) return register_operation(word);
  if (word.is(0xffe00000, 0xd5200000)) return {.writes = general({word.rd()})};  // mrs
  return {};
}

}  // namespace

Operation operation_of(Bytes bytes, const Instruction& instruction) {
  const Word word{static_cast<std::uint32_t>(ByteReader(bytes).fixed(4))};
  Operation operation = group_operation(word, instruction);
  operation.kind = kind_by_access(operation);
  return operation;
}

}  // namespace nestprof::binary::aarch64
