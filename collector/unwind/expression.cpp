#include "collector/unwind/expression.h"

#include <dwarf.h>

#include <array>

namespace nestprof::collector {
namespace {

using Word = std::optional<std::uint64_t>;

Word register_plus(const wire::Registers& registers, std::uint64_t number, std::uint64_t offset) {
  return number < registers.size() ? Word(registers[number] + offset) : std::nullopt;
}

// For an operation that only pushes.
Word operand(const Dwarf_Op& op, const wire::Registers& registers, std::uint64_t frame_address) {
  if (op.atom == DW_OP_call_frame_cfa) return frame_address;
  if (op.atom == DW_OP_bregx) return register_plus(registers, op.number, op.number2);
  if (op.atom == DW_OP_regx) return register_plus(registers, op.number, 0);
  if (op.atom >= DW_OP_breg0 && op.atom <= DW_OP_breg31) {
    return register_plus(registers, op.atom - DW_OP_breg0, op.number);
  }
  if (op.atom >= DW_OP_lit0 && op.atom <= DW_OP_lit31) return op.atom - DW_OP_lit0;
  if (op.atom >= DW_OP_const1u && op.atom <= DW_OP_consts) return op.number;
  return std::nullopt;
}

Word combine(std::uint8_t atom, std::uint64_t a, std::uint64_t b) {
  switch (atom) {
    case DW_OP_plus:
      return a + b;
    case DW_OP_minus:
      return a - b;
    case DW_OP_mul:
      return a * b;
    case DW_OP_and:
      return a & b;
    case DW_OP_shl:
      return b < 64 ? a << b : 0;
    case DW_OP_ge:
      return static_cast<std::int64_t>(a) >= static_cast<std::int64_t>(b) ? 1 : 0;
    default:
      return std::nullopt;
  }
}

}  // namespace

Word evaluate(std::span<const Dwarf_Op> operations, const wire::Registers& registers,
              std::uint64_t frame_address, const Sample& sample) {
  std::array<std::uint64_t, 8> stack;
  std::size_t depth = 0;
  for (const Dwarf_Op& op : operations) {
    Word result = operand(op, registers, frame_address);
    if (!result) {
      if (depth == 0) return std::nullopt;
      const std::uint64_t top = stack[--depth];
      if (op.atom == DW_OP_drop) continue;
      if (op.atom == DW_OP_plus_uconst) {
        result = top + op.number;
      } else if (op.atom == DW_OP_deref) {
        result = sample.read_word(top);
      } else if (op.atom == DW_OP_stack_value) {
        result = top;
      } else if (depth > 0) {
        result = combine(op.atom, stack[--depth], top);
      }
    }
    if (!result || depth == stack.size()) return std::nullopt;
    stack[depth++] = *result;
  }
  return depth == 0 ? std::nullopt : Word(stack[depth - 1]);
}

}  // namespace nestprof::collector
