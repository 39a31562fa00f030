#include <fmt/format.h>
#include <gmock/gmock.h>

#include <map>
#include <regex>
#include <set>
#include <sstream>

#include "tests/aggregate/binary/compiled.h"

namespace nestprof::binary {
namespace {

using test::Workshop;
using testing::ElementsAre;

// What follows `mark`, by the number of each line that has it, definitions and comments aside.
std::map<int, std::string> marked_lines(const std::filesystem::path& source,
                                        const std::string& mark) {
  std::map<int, std::string> marks;
  std::istringstream text(test::read_file(source));
  int number = 1;
  for (std::string line; std::getline(text, line); ++number) {
    const auto at = line.find(mark);
    if (at == std::string::npos || line.find_first_of("#/!") == 0) continue;
    marks[number] = line.substr(at + mark.size());
  }
  return marks;
}

std::string name_of_test(const testing::TestParamInfo<std::string>& info) {
  return test::test_name(info.param);
}

class Verdicts : public testing::TestWithParam<std::string> {};

TEST_P(Verdicts, AgreeWithTheCompilersReport) {
  const Workshop shop;
  const bool fortran = GetParam().starts_with("gfortran");
  const std::string source = fortran ? "varied.f90" : "varied.c";
  const std::string report = shop.run(fmt::format(
      "{} {} -g -shared -fPIC -nostdlib -o built {} 2>&1", GetParam(), source,
      GetParam().starts_with("clang") ? "-Rpass=loop-vectorize" : "-fopt-info-vec-optimized"));
  std::set<int> reported;
  const std::regex remark(R"(:(\d+):\d+: (optimized: loop vectorized|remark: vectorized loop))");
  for (std::sregex_iterator it(report.begin(), report.end(), remark), end; it != end; ++it) {
    reported.insert(std::stoi((*it)[1]));
  }

  auto binary = shop.open("built");
  const auto marks = marked_lines(shop / source, "EACH");
  std::map<int, bool> verdicts;
  for (const Loop& loop : test::all_loops(binary)) {
    // gfortran reports the line of a loop's first statement.
    if (fortran && reported.contains(loop.source.line + 1)) reported.insert(loop.source.line);
    if (!marks.contains(loop.source.line)) continue;
    verdicts[loop.source.line] |= loop.quality.vectorised.value_or(false);
  }
  std::vector<int> wrong;
  std::size_t vectorised = 0;
  for (const auto& [line, verdict] : verdicts) {
    if (verdict != reported.contains(line)) wrong.push_back(verdict ? line : -line);
    vectorised += reported.count(line);
  }
  fmt::print("{} of {} agree; the compiler vectorised {}\n", verdicts.size() - wrong.size(),
             verdicts.size(), vectorised);
  EXPECT_EQ(verdicts.size(), marks.size());
  EXPECT_GE(std::min(vectorised, verdicts.size() - vectorised), verdicts.size() / 4);
  EXPECT_LE(wrong.size() * 20, verdicts.size())
      << "lines, negative if wrongly scalar: " << testing::PrintToString(wrong);
}

INSTANTIATE_TEST_SUITE_P(
    , Verdicts,
    testing::Values("gcc -O3", "gcc -O3 -march=haswell",
                    "gcc -Ofast -march=skylake-avx512 -mprefer-vector-width=512", "clang -O2",
                    "clang -O3 -march=haswell", "clang -Ofast -march=skylake-avx512",
                    "gfortran -O3", "gfortran -O3 -march=skylake-avx512",
                    "aarch64-linux-gnu-gcc -O3", "aarch64-linux-gnu-gcc -O3 -march=armv8.2-a+sve",
                    "clang --target=aarch64-linux-gnu -O3",
                    "clang --target=aarch64-linux-gnu -O3 -mcpu=a64fx"),
    name_of_test);

class ScalarBuild : public testing::TestWithParam<std::string> {};

TEST_P(ScalarBuild, ShowsTheMarkedCausesAndNoOthers) {
  const Workshop shop;
  auto binary = shop.build(GetParam() + " -g -nostdlib causes.c");
  auto marks = marked_lines(shop / "causes.c", "@");
  const bool optimised = !GetParam().ends_with("-O0");
  std::map<int, std::set<Cause>> causes;  // of all versions: gcc makes one for a stride of 1
  for (const Loop& loop : test::all_loops(binary)) {
    SCOPED_TRACE(loop.source.function);
    causes[loop.source.line].insert(loop.quality.causes.begin(), loop.quality.causes.end());
    EXPECT_EQ(loop.quality.vectorised, false);
    EXPECT_EQ(loop.quality.unoptimised, !optimised);
    EXPECT_EQ(loop.quality.version, Version::kPlain);
    // Unoptimised code multiplies where it could step, and gcc for AArch64 gives a[i] and a[i + 1]
    // a register each before the loop. Then the loop's own code proves nothing.
    const bool hidden =
        optimised ? loop.source.function == "overlapping" && GetParam().starts_with("aarch64")
                  : loop.source.function == "column";
    if (hidden && loop.quality.causes.empty()) marks.at(loop.source.line).clear();
  }
  std::map<int, std::string> shown;
  for (const auto& [line, found] : causes) {
    std::vector<std::string_view> names;
    for (const Cause cause : found) names.push_back(name_of(cause));
    shown[line] = fmt::to_string(fmt::join(names, ", "));
  }
  EXPECT_THAT(shown, testing::ContainerEq(marks));
}

INSTANTIATE_TEST_SUITE_P(
    , ScalarBuild,
    testing::Values("gcc -O0", "gcc -O1", "gcc -O3 -fno-tree-vectorize -march=skylake-avx512",
                    "gcc -O2 -fno-tree-vectorize -funroll-loops -fno-omit-frame-pointer",
                    "clang -O0", "clang -O2 -fno-vectorize -fno-slp-vectorize",
                    "aarch64-linux-gnu-gcc -O0", "aarch64-linux-gnu-gcc -O3 -fno-tree-vectorize",
                    "clang --target=aarch64-linux-gnu -O2 -fno-vectorize -fno-slp-vectorize"),
    name_of_test);

Quality quality_of(const std::string& compiler, const std::string& body) {
  const Workshop shop;
  shop.write("loop.s", ".globl f\n.type f, %function\nf:\n" + body + "\nret\n.size f, . - f\n");
  auto binary = shop.build(compiler + " -nostdlib loop.s");
  return binary.loops(test::function_with_symbol(binary, "f")).at(0).quality;
}

TEST(Quality, CountsAnX86IterationByElementAndByByte) {
  const Quality quality = quality_of("gcc", R"(1:
      vmovupd (%rdi,%rax), %zmm0
      vfmadd231pd (%rsi,%rax){1to8}, %zmm1, %zmm0
      vdivps 8(%rsp), %ymm2, %ymm3
      vsqrtsd %xmm4, %xmm4, %xmm5
      vgatherdpd (%rdx,%ymm6,8), %zmm7{%k1}
      vscatterqps %ymm7, (%rdx,%zmm6,4){%k2}
      vcvtdq2pd %ymm6, %zmm8
      prefetcht0 64(%rdi)
      lea 8(%rdi), %r8
      addl $1, (%r9)
      add $64, %rax
      cmp %rcx, %rax
      jne 1b)");
  EXPECT_EQ(quality.instructions, 13);
  EXPECT_EQ(quality.flops, 16 + 8 + 1);
  EXPECT_EQ(quality.bytes_loaded, 64 + 8 + 32 + 64 + 4);
  EXPECT_EQ(quality.bytes_stored, 32 + 4);
  EXPECT_THAT((std::vector{quality.fmas, quality.divisions, quality.square_roots, quality.gathers,
                           quality.scatters, quality.conversions, quality.spills}),
              testing::Each(1));
  EXPECT_EQ(quality.element_bits, 64);
  EXPECT_EQ(quality.instruction_set, InstructionSet::kAvx512);
  EXPECT_FALSE(quality.branches);
}

TEST(Quality, CountsANeonIterationByElementAndByByte) {
  const Quality quality = quality_of("aarch64-linux-gnu-gcc", R"(1:
      ldp q0, q1, [x0], 32
      ld3 {v2.4s - v4.4s}, [x1], 48
      ld1r {v5.4s}, [x2]
      fmla v0.4s, v1.4s, v2.4s
      fdiv v3.2s, v3.2s, v4.2s
      tbz w5, 0, 2f
      fadd s6, s7, s8
      str s6, [sp, 12]
   2: st1 {v0.4s}, [x3], 16
      subs x4, x4, 1
      b.ne 1b)");
  EXPECT_EQ(quality.flops, 8 + 2 + 1);
  EXPECT_EQ(quality.bytes_loaded, 32 + 48 + 4);
  EXPECT_EQ(quality.bytes_stored, 4 + 16);
  EXPECT_EQ(quality.spills, 1);
  EXPECT_EQ(quality.element_bits, 32);
  EXPECT_TRUE(quality.branches);
}

TEST(Quality, LeavesUnknownWhatTheWidthOfSveDecides) {
  const Quality quality = quality_of("aarch64-linux-gnu-gcc -march=armv8.2-a+sve", R"(1:
      ld1d z1.d, p0/z, [x0, x1, lsl 3]
      fadda d0, p0, d0, z1.d
      incd x1
      whilelo p0.d, x1, x2
      b.any 1b)");
  EXPECT_EQ(quality.flops, std::nullopt);
  EXPECT_EQ(quality.bytes_loaded, std::nullopt);
  EXPECT_EQ(quality.bytes_stored, 0);
  EXPECT_EQ(quality.instruction_set, InstructionSet::kSve);
  EXPECT_THAT(quality.causes, ElementsAre(Cause::kReduction));
}

TEST(Quality, TellsTheCallThatOnlySetsErrnoFromRealCalls) {
  for (const std::string compiler : {"gcc", "clang", "aarch64-linux-gnu-gcc"}) {
    for (const std::string flag : {"-fmath-errno", "-fno-math-errno"}) {
      SCOPED_TRACE(compiler + flag);
      const Workshop shop;
      auto binary = shop.build(fmt::format("{} -O1 {} versions.c", compiler, flag));
      const Quality quality =
          binary.loops(test::function_with_symbol(binary, "roots")).at(0).quality;
      EXPECT_EQ(quality.checks_errno, flag == "-fmath-errno");
      EXPECT_EQ(quality.calls, 1);
      EXPECT_THAT(quality.callees, ElementsAre("exp"));
      EXPECT_EQ(quality.square_roots, 1);
      EXPECT_FALSE(quality.branches);
    }
  }
}

TEST(Quality, TakesACounterOnTheStackForUnoptimisedUnlessCallsForcedItThere) {
  const auto is_unoptimised = [](const std::string& work) {
    return quality_of("gcc", "push %rbp\nmov %rsp, %rbp\n1: mov %rbx, %rdi\nimul %r12, %rdi\n" +
                                 work + "\naddl $1, -4(%rbp)\ncmpl $99, -4(%rbp)\njne 1b")
        .unoptimised;
  };
  EXPECT_TRUE(is_unoptimised("mov %rdi, -16(%rbp)"));
  EXPECT_FALSE(is_unoptimised("call g@plt"));
}

TEST(Quality, TakesAFillWithAProductThatIsNotHoistedForVectorised) {
  const Quality quality = quality_of("gcc", R"(1:
      vmovsd (%rdx), %xmm0
      vmulsd (%rcx), %xmm0, %xmm0
      vbroadcastsd %xmm0, %ymm0
      vmovupd %ymm0, (%rax)
      add $32, %rax
      cmp %r8, %rax
      jne 1b)");
  EXPECT_EQ(quality.vectorised, true);
}

TEST(Quality, ShowsAVectorisedSumThatStaysInOrder) {
  for (const std::string flag : {"-O3", "-Ofast"}) {
    const Workshop shop;
    auto binary = shop.build("gcc -mavx2 versions.c " + flag);
    const Quality quality = binary.loops(test::function_with_symbol(binary, "dot")).at(0).quality;
    EXPECT_EQ(quality.vectorised, true);
    EXPECT_EQ(quality.has(Cause::kReduction), flag == "-O3");
  }
}

}  // namespace
}  // namespace nestprof::binary
