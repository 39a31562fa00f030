#include "aggregate/binary/flow/decode.h"

#include <gtest/gtest.h>

#include <array>

#include "tests/aggregate/binary/compiled.h"

namespace nestprof::binary {
namespace {

struct Case {
  std::string assembly;
  std::string meaning;
};

std::string describe(const Instruction& instruction) {
  constexpr std::array kFlows{"", "jump", "branch", "call", "leave", "trap"};
  constexpr std::array kWorks{"", "transfer", "integer", "floating"};
  return std::string(kFlows.at(static_cast<int>(instruction.flow))) +
         kWorks.at(static_cast<int>(instruction.work)) +
         (instruction.packed ? " " + std::to_string(instruction.vector_bits) : "");
}

void check(const std::string& assembler, const std::vector<Case>& cases) {
  const test::Workshop shop;
  std::string text;
  for (const Case& one : cases) text += one.assembly + "\n";
  shop.write("code.s", text);
  shop.run(assembler + " -nostdlib -shared code.s -o built");
  const ElfFile elf(shop / "built");
  const auto code = decode(elf, elf.section(".text")->range());
  ASSERT_EQ(code.size(), cases.size());
  for (std::size_t i = 0; i < code.size(); ++i) {
    EXPECT_EQ(describe(code[i]), cases[i].meaning) << cases[i].assembly;
  }
}

TEST(Decode, ClassesX86Instructions) {
  check("gcc", {{"addsd %xmm1, %xmm0", "floating"},
                {"mulps (%rax), %xmm0", "floating 128"},
                {"vfmadd231pd %ymm2, %ymm1, %ymm0", "floating 256"},
                {"vfnmsub213sd %xmm2, %xmm1, %xmm0", "floating"},
                {"vsqrtpd %zmm1, %zmm0", "floating 512"},
                {"cvtsi2sd %eax, %xmm0", "floating"},
                {"vcvtpd2ps %ymm1, %xmm0", "floating 256"},
                {"fmulp", "floating"},
                {"xorpd %xmm1, %xmm0", ""},
                {"pxor %xmm0, %xmm0", ""},
                {"movapd %xmm1, %xmm0", ""},
                {"vmovupd %ymm0, (%rax)", "transfer 256"},
                {"movsd (%rax), %xmm0", "transfer"},
                {"vpaddd %ymm2, %ymm1, %ymm0", "integer 256"},
                {"imul %rax, %rdx", "integer"},
                {"add $8, %rax", ""},
                {"jne .", "branch"},
                {"notrack jmp *%rax", "jump"},
                {"call *8(%rax)", "call"},
                {"ret", "leave"},
                {"ud2", "trap"}});
}

TEST(Decode, ClassesNeonAndSveInstructions) {
  check("aarch64-linux-gnu-gcc -march=armv8.4-a+sve2+fp16",
        {{"fmadd d0, d1, d2, d3", "floating"},
         {"fcmpe s0, s1", "floating"},
         {"scvtf d0, d1", "floating"},
         {"fmov d0, d1", ""},
         {"fcsel d0, d1, d2, gt", ""},
         {"fmla v0.2d, v1.2d, v2.2d", "floating 128"},
         {"fmul v0.2s, v1.2s, v2.s[1]", "floating 64"},
         {"fsqrt v0.4s, v1.4s", "floating 128"},
         {"fadd v0.8h, v1.8h, v2.8h", "floating 128"},
         {"mul v0.4s, v1.4s, v2.4s", "integer 128"},
         {"mov v0.16b, v1.16b", ""},
         {"movi v0.4s, 0", ""},
         {"fmla z0.d, p0/m, z1.d, z2.d", "floating 0"},
         {"add z0.s, z1.s, z2.s", "integer 0"},
         {"ld1d z0.d, p0/z, [x0, x1, lsl 3]", "transfer 0"},
         {"movprfx z0, z1", ""},
         {"fabs z0.d, p0/m, z1.d", "floating 0"},
         {"incd x0", ""},
         {"whilelo p0.d, x0, x1", ""},
         {"ldr q0, [x0, x1]", "transfer 128"},
         {"stp q0, q1, [x0]", "transfer 128"},
         {"ldr d0, [x0]", "transfer"},
         {"madd x0, x1, x2, x3", "integer"},
         {"add x0, x0, 8", ""},
         {"b.any .", "branch"},
         {"tbnz w0, 3, .", "branch"},
         {"br x1", "jump"},
         {"blr x1", "call"},
         {"retaa", "leave"},
         {"brk 1000", "trap"}});
}

}  // namespace
}  // namespace nestprof::binary
