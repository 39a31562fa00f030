#include <gmock/gmock.h>

#include <map>
#include <set>
#include <sstream>

#include "tests/aggregate/binary/compiled.h"

namespace nestprof::test {
namespace {

using binary::Loop;

std::map<int, std::string> read_marks(const std::filesystem::path& source) {
  std::map<int, std::string> marks;
  std::istringstream text(read_file(source));
  int number = 1;
  for (std::string line; std::getline(text, line); ++number) {
    if (const auto at = line.find('@'); at != std::string::npos)
      marks[number] = line.substr(at + 1);
  }
  return marks;
}

class MarkedSource : public testing::TestWithParam<std::string> {};

TEST_P(MarkedSource, GivesEachLoopTheLineOfItsStatement) {
  const Workshop shop;
  auto binary = shop.build(GetParam() + " -g -fopenmp");
  std::istringstream words(GetParam());
  std::string compiler;
  std::string source;
  words >> compiler >> source;
  const auto marks = read_marks(shop / source);

  std::map<int, std::set<binary::SourceLoop>> found;
  std::set<int> around_others;
  for (const auto* function : binary.functions()) {
    const auto& loops = binary.loops(*function);
    for (const Loop& loop : loops) {
      EXPECT_EQ(loop.source.file, shop / source);
      EXPECT_TRUE(loop.source.line_exact && marks.contains(loop.source.line))
          << function->symbol << " has a loop at line " << loop.source.line;
      found[loop.source.line].insert(loop.source);
      if (loop.parent && loops[*loop.parent].source != loop.source) {
        around_others.insert(loops[*loop.parent].source.line);
      }
    }
  }
  for (const auto& [line, mark] : marks) {
    SCOPED_TRACE("line " + std::to_string(line));
    if (mark == "maybe" && !found.contains(line)) continue;
    EXPECT_EQ(found[line].size(), 1);
    EXPECT_TRUE(mark == "any" || around_others.contains(line) == (mark == "outer"));
  }
}

std::vector<std::string> builds() {
  std::vector<std::string> all{"aarch64-linux-gnu-gcc marked.c -O3 -march=armv8.2-a+sve",
                               "gfortran marked.f90 -O3 -march=skylake-avx512 -funroll-loops",
                               "gcc marked.c -O3 -flto", "clang marked.c -O2 -gdwarf-4"};
  for (const std::string level : {" -O0", " -O1", " -O2", " -O3"}) {
    for (const char* command : {"gcc marked.c", "clang marked.c", "g++ marked.cpp",
                                "clang++ marked.cpp", "gfortran marked.f90", "gfortran marked.f"}) {
      all.push_back(command + level);
    }
  }
  return all;
}

INSTANTIATE_TEST_SUITE_P(Compilers, MarkedSource, testing::ValuesIn(builds()),
                         [](const auto& build) { return test_name(build.param); });

TEST(LoopOrigins, KeepALoopOutOfTheHeadersOfItsHelpersWhenItsSourceIsGone) {
  const Workshop shop;
  shop.run("clang++ -O2 -g -fopenmp -shared -fPIC marked.cpp -o built && rm marked.cpp");
  auto binary = shop.open("built");
  const auto loops = all_loops(binary);
  ASSERT_GE(loops.size(), 5);
  for (const Loop& loop : loops) {
    EXPECT_EQ(loop.source.file, shop / "marked.cpp");
    EXPECT_FALSE(loop.source.line_exact);
  }
}

TEST(LoopOrigins, DoNotPassOffAGotoAsTheStatementAroundIt) {
  const Workshop shop;
  shop.write("goto.c", R"(int next(int);
    void f(int n) {
      for (int i = 0; i < n; ++i) {
        int x = i;
      again:
        x = next(x);
        if (x > 0) goto again;
      }
    })");
  auto binary = shop.build("gcc -O0 -g goto.c");
  const auto& loops = binary.loops(function_with_symbol(binary, "f"));
  ASSERT_EQ(loops.size(), 2);
  EXPECT_EQ(loops[0].source.line, 3);
  EXPECT_TRUE(loops[0].source.line_exact);
  EXPECT_EQ(loops[1].source.line, 7);
  EXPECT_FALSE(loops[1].source.line_exact);
}

}  // namespace
}  // namespace nestprof::test
