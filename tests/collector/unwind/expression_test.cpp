#include "collector/unwind/expression.h"

#include <dwarf.h>
#include <gtest/gtest.h>

#include <vector>

namespace nestprof::collector {
namespace {

constexpr std::uint8_t kStackPlus = DW_OP_breg0 + wire::kStackPointer;
constexpr std::array<std::uint64_t, 2> kStack = {111, 222};

// The stack is at 0x1000, and the frame address is 0x1010.
std::optional<std::uint64_t> value(const std::vector<Dwarf_Op>& operations,
                                   std::uint64_t register_16 = 0) {
  Sample sample{.stack = std::as_bytes(std::span(kStack))};
  sample.registers[wire::kStackPointer] = 0x1000;
  sample.registers[16] = register_16;
  return evaluate(operations, sample.registers, 0x1010, sample);
}

TEST(Expression, AddsOffsetsToRegistersAndToTheFrameAddress) {
  EXPECT_EQ(value({{DW_OP_bregx, wire::kStackPointer, 8}}), 0x1008);
  EXPECT_EQ(value({{DW_OP_call_frame_cfa}, {DW_OP_plus_uconst, Dwarf_Word{0} - 8}}), 0x1008);
  EXPECT_EQ(value({{DW_OP_const1u, 9}, {DW_OP_lit2}, {DW_OP_minus}, {DW_OP_stack_value}}), 7);
}

TEST(Expression, ReadsMemoryOnlyWithinTheCopiedStack) {
  EXPECT_EQ(value({{kStackPlus, 8}, {DW_OP_deref}}), 222);
  EXPECT_FALSE(value({{kStackPlus, 9}, {DW_OP_deref}}));
  EXPECT_FALSE(value({{kStackPlus, Dwarf_Word{0} - 8}, {DW_OP_deref}}));
}

TEST(Expression, FollowsThePushInAnX86LinkageTableEntry) {
  // As the linker writes it: rsp + 8 + (((rip & 15) >= 11) << 3)
  const std::vector<Dwarf_Op> rule = {{kStackPlus, 8}, {DW_OP_breg16}, {DW_OP_lit15},
                                      {DW_OP_and},     {DW_OP_lit11},  {DW_OP_ge},
                                      {DW_OP_lit3},    {DW_OP_shl},    {DW_OP_plus}};
  EXPECT_EQ(value(rule, 0x401036), 0x1008);
  EXPECT_EQ(value(rule, 0x40103b), 0x1010);
}

TEST(Expression, AMalformedOrUnknownOneHasNoValue) {
  EXPECT_FALSE(value({}));
  EXPECT_FALSE(value({{DW_OP_lit1}, {DW_OP_plus}}));
  EXPECT_FALSE(value({{DW_OP_bregx, 999}}));
  EXPECT_FALSE(value({{DW_OP_lit1}, {DW_OP_lit1}, {DW_OP_call2}}));
  EXPECT_FALSE(value(std::vector<Dwarf_Op>(100, {DW_OP_lit1})));
}

}  // namespace
}  // namespace nestprof::collector
