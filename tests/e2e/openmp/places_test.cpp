#include <fstream>

#include "tests/e2e/job.h"

namespace nestprof::test {
namespace {

using testing::Each;
using testing::ElementsAre;

const std::string kPrograms = "'" NESTPROF_BUILD_DIR "/tests/e2e/openmp'/";

// Each as "line: kind calls".
std::vector<std::string> marked_rows(const std::string& source) {
  constexpr std::string_view kMarker = " row: ";
  std::vector<std::string> rows;
  std::ifstream file(SOURCES_DIR + source);
  int number = 0;
  for (std::string line; std::getline(file, line);) {
    ++number;
    const std::size_t at = line.find(kMarker);
    if (at == std::string::npos) continue;
    rows.push_back(std::to_string(number) + ": " + line.substr(at + kMarker.size()));
  }
  return rows;
}

class Places : public Job {
 protected:
  JsonTable profile(const std::string& command) const {
    must("OMP_WAIT_POLICY=passive nestprof run --quiet -o job.db -- " + command);
    return table("omp");
  }
};

class EveryBuild : public Places, public testing::WithParamInterface<std::string> {};

TEST_P(EveryBuild, HasEachRowAtItsDirectiveAndNoOther) {
  std::vector<std::string> rows;
  for (const JsonRow& row : profile(kPrograms + "shapes_" + GetParam())) {
    rows.push_back(row.text("line") + ": " + row.text("construct") + " " + row.text("calls"));
  }
  const auto marked = marked_rows(GetParam().starts_with("gfortran") ? "shapes.f90" : "shapes.c");
  ASSERT_FALSE(marked.empty());
  EXPECT_THAT(rows, testing::UnorderedElementsAreArray(marked));
}

INSTANTIATE_TEST_SUITE_P(Places, EveryBuild,
                         testing::Values("gcc_O0", "gcc_O2", "gcc_O3", "clang_O0", "clang_O2",
                                         "clang_O3", "gfortran_O0", "gfortran_O2", "gfortran_O3"),
                         [](const auto& build) { return build.param; });

TEST_F(Places, ABarrierThatTwoLoopsShareHasTheLineOfNeither) {
  const JsonTable loops = where(profile(kPrograms + "shapes_gcc_O2 branching"), "construct", "for");
  ASSERT_THAT(column(loops, "calls"), ElementsAre("4"));
  EXPECT_TRUE(loops[0].is_null("line"));
  EXPECT_FALSE(loops[0].is_null("address"));
  EXPECT_EQ(loops[0].text("function"), "branching");
}

TEST_F(Places, WithoutTheSourceNoBorrowedLineIsShown) {
  must("cp '" SOURCES_DIR "shapes.c' . && gcc -O2 -g -fopenmp shapes.c -o shapes && rm shapes.c");
  const JsonTable rows = profile("./shapes");
  for (const char* construct : {"for", "single", "barrier", "ordered"}) {
    const auto lines = column(where(rows, "construct", construct), "line");
    EXPECT_FALSE(lines.empty()) << construct;
    EXPECT_THAT(lines, Each("null")) << construct;
  }
  EXPECT_THAT(column(where(rows, "construct", "parallel"), "line"), Each(testing::Ne("null")));
}

}  // namespace
}  // namespace nestprof::test
