#include <gmock/gmock.h>

#include <set>

#include "tests/aggregate/binary/compiled.h"

namespace nestprof::binary {
namespace {

using testing::UnorderedElementsAre;

std::set<std::string> versions_in(Binary& binary, std::string_view symbol) {
  std::set<std::string> found;
  for (const Loop& loop : binary.loops(test::function_with_symbol(binary, symbol))) {
    if (!loop.quality.vectorised) continue;
    std::string text = *loop.quality.vectorised ? "vector" : "scalar";
    if (loop.quality.version != Version::kPlain)
      text.append(" ").append(name_of(loop.quality.version));
    found.insert(text);
  }
  return found;
}

TEST(Versions, GccKeepsAFallBackOnlyWhereArraysMayOverlap) {
  for (const std::string compiler : {"gcc", "gcc -march=haswell", "aarch64-linux-gnu-gcc"}) {
    SCOPED_TRACE(compiler);
    const test::Workshop shop;
    auto binary = shop.build(compiler + " -O3 -g versions.c");
    EXPECT_THAT(versions_in(binary, "apart"), UnorderedElementsAre("vector main"));
    EXPECT_THAT(versions_in(binary, "overlapping"),
                UnorderedElementsAre("vector main", "scalar fall-back"));
    EXPECT_THAT(versions_in(binary, "inlined_twice"),
                UnorderedElementsAre("vector main", "scalar"));
    EXPECT_THAT(versions_in(binary, "unswitched"), UnorderedElementsAre("vector main", "scalar"));
  }
}

TEST(Versions, ClangFollowsItsVectorLoopWithARemainder) {
  for (const std::string compiler : {"clang -march=haswell", "clang --target=aarch64-linux-gnu"}) {
    SCOPED_TRACE(compiler);
    const test::Workshop shop;
    auto binary = shop.build(compiler + " -O3 -g -nostdlib versions.c");
    for (const char* function : {"apart", "overlapping", "rows"}) {
      EXPECT_THAT(versions_in(binary, function),
                  UnorderedElementsAre("vector main", "scalar remainder"))
          << function;
    }
    for (const char* function : {"inlined_twice", "unswitched"}) {
      EXPECT_THAT(versions_in(binary, function),
                  UnorderedElementsAre("vector main", "scalar remainder", "scalar"))
          << function;
    }
  }
}

TEST(Versions, ANarrowerVectorLoopAfterTheMainOneIsARemainder) {
  const test::Workshop shop;
  auto binary =
      shop.build("clang -O3 -g -march=skylake-avx512 -mprefer-vector-width=512 versions.c");
  EXPECT_THAT(versions_in(binary, "rows"),
              UnorderedElementsAre("vector main", "vector remainder", "scalar remainder"));
}

TEST(Versions, AnSveLoopNeedsNoOther) {
  const test::Workshop shop;
  auto binary = shop.build("aarch64-linux-gnu-gcc -O3 -g -march=armv8.2-a+sve versions.c");
  EXPECT_THAT(versions_in(binary, "rows"), UnorderedElementsAre("vector"));
}

TEST(Versions, AnUnrolledRemainderHoldsAllTheOuterLoopsArithmetic) {
  const test::Workshop shop;
  auto binary = shop.build("gcc -O3 -g -march=haswell versions.c");
  const auto& loops = binary.loops(test::function_with_symbol(binary, "rows"));
  ASSERT_GE(loops.size(), 2);
  EXPECT_EQ(loops.back().quality.version, Version::kMain);
  int fmas = 0;
  for (const ListedInstruction& listed : binary.listing(loops[0])) {
    const bool inside =
        std::ranges::any_of(loops.back().unrolled_remainder,
                            [&](AddressRange range) { return range.contains(listed.address); });
    EXPECT_TRUE(inside || listed.kind != Kind::kFma) << listed.text;
    EXPECT_FALSE(inside && listed.line == loops[0].source.line) << listed.text;
    fmas += listed.kind == Kind::kFma ? 1 : 0;
  }
  EXPECT_GE(fmas, 3);
}

}  // namespace
}  // namespace nestprof::binary
