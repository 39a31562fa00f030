#include "collector/unwind/unwinder.h"

namespace nestprof::collector {
namespace {

// Ends a walk that bad frame information sends round in circles.
constexpr std::size_t kMaxDepth = 1024;

}  // namespace

void unwind(const Sample& sample, AddressSpace& space, Stack& stack) {
  stack.frames.clear();
  stack.reaches_root = false;
  wire::Registers registers = sample.registers;
  CodeLocation location = space.locate(registers[wire::kProgramCounter]).value_or(CodeLocation{});
  while (true) {
    stack.frames.push_back(location);
    const FrameRule* rule =
        location.module == nullptr ? nullptr : location.module->rule_at(location.address);
    if (rule == nullptr || stack.frames.size() == kMaxDepth) return;
    if (rule->is_root()) break;
    if (!rule->step(registers, sample)) return;
    const std::uint64_t next = registers[wire::kProgramCounter];
    if (next == 0) break;
    // A return address may already be in the next loop or function; the byte before is the call's.
    const auto caller = space.locate(rule->is_signal_frame() ? next : next - 1);
    if (!caller) return;
    location = *caller;
  }
  stack.reaches_root = true;
}

}  // namespace nestprof::collector
