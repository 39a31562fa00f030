#include "collector/unwind/frame_rule.h"

#include <dwarf.h>

#include <array>
#include <cstdlib>
#include <memory>

#include "collector/unwind/expression.h"

namespace nestprof::collector {

std::optional<FrameRule> FrameRule::read(Dwarf_CFI* information, Address address) {
  Dwarf_Frame* found = nullptr;
  if (dwarf_cfi_addrframe(information, address.value, &found) != 0) return std::nullopt;
  const std::unique_ptr<Dwarf_Frame, void (*)(void*)> frame(found, std::free);

  FrameRule rule;
  const int register_count = std::tuple_size_v<wire::Registers>;
  rule.return_register_ =
      dwarf_frame_info(found, nullptr, &rule.end_.value, &rule.is_signal_frame_);
  Dwarf_Op* operations = nullptr;
  std::size_t count = 0;
  if (rule.return_register_ < 0 || rule.return_register_ >= register_count ||
      dwarf_frame_cfa(found, &operations, &count) != 0) {
    return std::nullopt;
  }
  rule.frame_address_.assign(operations, operations + count);

  for (int number = 0; number < register_count; ++number) {
    std::array<Dwarf_Op, 3> room{};
    if (number == wire::kStackPointer ||
        dwarf_frame_register(found, number, room.data(), &operations, &count) != 0) {
      continue;
    }
    if (count > 0) {
      const auto last = operations[count - 1].atom;
      rule.saved_.push_back({number, last != DW_OP_stack_value && last != DW_OP_regx,
                             std::vector(operations, operations + count)});
    } else if (number == rule.return_register_) {
      rule.is_root_ = operations != nullptr;  // libdw's way to say "undefined"
    }
  }
  return rule;
}

bool FrameRule::step(wire::Registers& registers, const Sample& sample) const {
  const auto frame_address = evaluate(frame_address_, registers, 0, sample);
  if (!frame_address) return false;
  wire::Registers caller = registers;
  for (const SavedRegister& saved : saved_) {
    auto value = evaluate(saved.expression, registers, *frame_address, sample);
    if (value && saved.in_memory) value = sample.read_word(*value);
    if (value) {
      caller[saved.number] = *value;
    } else if (saved.number == return_register_) {
      return false;
    }
    // Otherwise an epilogue has popped it: its slot is below the copy, and its value is back.
  }
  caller[wire::kProgramCounter] = caller[return_register_] & wire::kCodeAddressMask;
  caller[wire::kStackPointer] = *frame_address;
  registers = caller;
  return true;
}

}  // namespace nestprof::collector
