#include <algorithm>

#include "tests/e2e/job.h"

namespace nestprof::test {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::UnorderedElementsAre;

class Libomp : public Job {
 protected:
  std::string profile(const std::string& program) const {
    return must("KMP_BLOCKTIME=0 nestprof run -o job.db -- " PROGRAMS_DIR "/" + program);
  }

  // The program prints a line for each construct that it timed.
  void expect_what_it_measured(const std::string& program) const {
    std::string lines = profile(program);
    ASSERT_FALSE(lines.empty());
    lines.pop_back();
    std::ranges::replace(lines, '\n', ',');
    const JsonTable rows = table("omp");
    for (const JsonRow& truth : parse_table("[" + lines + "]")) {
      SCOPED_TRACE(truth.text("construct") + " at line " + truth.text("line"));
      const JsonTable found =
          where(where(rows, "construct", truth.text("construct")), "line", truth.text("line"));
      ASSERT_EQ(found.size(), 1U) << must("nestprof report job.db --table omp");
      expect_figures(found[0], truth);
    }
  }

  static void expect_figures(const JsonRow& row, const JsonRow& truth) {
    const auto margin = [&](const char* key, double share) {
      constexpr double kOfNothing = 0.01;
      return truth.number(key) == 0 ? kOfNothing : share * truth.number(key);
    };
    EXPECT_EQ(row.text("calls"), truth.text("calls"));
    EXPECT_NEAR(row.number("work_mean") * row.number("threads"), truth.number("work"),
                margin("work", 0.05));
    EXPECT_NEAR(row.number("wait_time"), truth.number("wait"), margin("wait", 0.1));
  }

  std::vector<std::string> calls_of(const std::string& construct) const {
    return column(where(table("omp"), "construct", construct), "calls");
  }
};

TEST_F(Libomp, SleepBetweenRegionsIsNoWaitAndTheLastRegionsWaitIsBooked) {
  expect_what_it_measured("clang_constructs regions");
  EXPECT_THAT(column(table("omp-threads"), "omp_thread"), UnorderedElementsAre("0", "1"));
}

TEST_F(Libomp, AClosingBarrierIsItsConstructsWait) {
  expect_what_it_measured("clang_constructs worksharing");
  EXPECT_EQ(table("omp").size(), 5U);
}

TEST_F(Libomp, SectionsAreTimed) { expect_what_it_measured("clang_constructs sections"); }

TEST_F(Libomp, TeamsOfSeveralHostThreadsShareARow) {
  expect_what_it_measured("clang_constructs host_threads");
}

TEST_F(Libomp, NestedRegionsHaveRowsOfTheirOwn) {
  expect_what_it_measured("clang_constructs nested");
  EXPECT_THAT(calls_of("parallel"), UnorderedElementsAre("1", "6"));
}

TEST_F(Libomp, TasksThatRunInABarrierAreWork) { expect_what_it_measured("clang_constructs tasks"); }

TEST_F(Libomp, TasksThatRunInATaskwaitAreWork) {
  expect_what_it_measured("clang_constructs taskwait");
  EXPECT_THAT(calls_of("task"), ElementsAre("1", "1"));
}

TEST_F(Libomp, RecursiveTasksCountTheirTimeOnce) {
  expect_what_it_measured("clang_constructs recursion");
}

TEST_F(Libomp, CriticalLocksAndOrderedShowTheirWaits) {
  expect_what_it_measured("clang_constructs mutexes");
}

TEST_F(Libomp, RegionsThatGccCompiledCountOnceAtTheirLine) {
  expect_what_it_measured("gcc_constructs regions");
  EXPECT_EQ(table("omp").size(), 1U);
}

TEST_F(Libomp, WorksharingThatGccCompiledIsTimed) {
  expect_what_it_measured("gcc_constructs worksharing");
}

TEST_F(Libomp, FortranIsTimed) { expect_what_it_measured("gfortran_loops"); }

TEST_F(Libomp, CallsAreExactWhereOnlySomeAreTimed) {
  profile("clang_corners many");
  EXPECT_THAT(calls_of("parallel"), ElementsAre("5000"));
  EXPECT_EQ(sum(where(table("omp"), "construct", "critical"), "calls"), 10000);
  EXPECT_EQ(sum(where(table("omp"), "construct", "barrier"), "calls"), 5000);
}

TEST_F(Libomp, ABarrierReachedByATailCallIsShownInTheProgram) {
  profile("clang_corners tail_call");
  EXPECT_THAT(calls_of("barrier"), ElementsAre("1"));
  EXPECT_THAT(column(table("omp"), "file"), Each(testing::EndsWith("corners.c")));
}

TEST_F(Libomp, TheRuntimesOwnRegionsForTeamsHaveNoRow) {
  profile("clang_corners teams");
  EXPECT_THAT(calls_of("parallel"), ElementsAre("2"));
}

TEST_F(Libomp, ControlToolPausesResumesAndEndsTheCollection) {
  EXPECT_EQ(profile("clang_corners control"), "00101");  // 1 for a command that was ignored
  EXPECT_EQ(time_in("paused"), 0);
  EXPECT_GT(time_in("resumed"), 0.05);
  EXPECT_EQ(time_in("ended"), 0);
}

}  // namespace
}  // namespace nestprof::test
