#include "tests/e2e/counters/fixture.h"

namespace nestprof::test {
namespace {

using testing::HasSubstr;

class LoopCounters : public CountingJob {
 protected:
  JsonRow loop(const std::string& marker, const std::string& options = "") const {
    return where(where(table("loop-counters", options), "kind", "loop"), "line",
                 marked_line("../e2e/counters/programs/loops.c", marker))
        .at(0);
  }

  void expect_faults(int processes, const std::string& options = "") const {
    EXPECT_NEAR(loop("// few", options).number("page_faults"), processes * 30000, processes * 900);
    EXPECT_NEAR(loop("// many", options).number("page_faults"), processes * 90000, processes * 900);
  }
};

TEST_F(LoopCounters, LoopsShorterThanATickGetTheirOwnFaults) {
  must(counting("perf::PAGE-FAULTS", "loops"));
  expect_faults(1);
  EXPECT_TRUE(loop("// few").is_null("cycles"));
  EXPECT_TRUE(loop("// few").is_null("ipc"));
  // Other modules have the faults of loading PAPI, which come before it can count.
  const JsonTable own = where(table("loop-counters"), "module", "loops");
  EXPECT_NEAR(sum(own, "page_faults"), sum(table("counters"), "value"), 3 * 127);
  EXPECT_THAT(report(), HasSubstr("--table loop-counters"));
}

TEST_F(LoopCounters, TheTimerEngineAndAnExecChangeNothing) {
  must(counting("perf::PAGE-FAULTS --engine timer", "env loops"));
  expect_faults(1);
}

TEST_F(LoopCounters, RanksAreSummedAndCanBeChosen) {
  must(counting("perf::PAGE-FAULTS", "mpirun -n 2 loops"));
  expect_faults(2);
  expect_faults(1, "--rank 1");
}

TEST_F(LoopCounters, OtherEventsAreNotSampled) {
  must(counting("perf::MINOR-FAULTS", "loops"));
  EXPECT_TRUE(table("loop-counters").empty());
}

TEST_F(LoopCounters, IpcIsARatioOfSamplesAndUnknownWhereTheyAreFew) {
  must(counting("perf::PAGE-FAULTS", "loops"));
  must(
      "sqlite3 job.db \"INSERT INTO event_sample SELECT process_id, scope_id, 'cycles', 60000,"
      " iif(value > 60000, 400, 29) FROM event_sample;"
      "UPDATE event_sample SET event = 'instructions', samples = 600 WHERE event = "
      "'page_faults'\"");
  EXPECT_NEAR(loop("// many").number("ipc"), 1.5, 0.015);
  EXPECT_NEAR(loop("// many").number("ipc_error"), 0.19, 0.003);
  EXPECT_TRUE(loop("// few").is_null("ipc"));
}

TEST_F(LoopCounters, ANodeWithoutAPmuSaysSoAndSamplesTheRest) {
  if (has_pmu()) GTEST_SKIP() << "this needs a machine without a PMU";
  must(counting("ipc,perf::PAGE-FAULTS", "mpirun -n 1 loops"));
  expect_faults(1);
  EXPECT_THAT(report(), HasSubstr("lacks the cycles of some or all threads"));
}

TEST_F(LoopCounters, RealHardwareTellsAWaitingLoopFromAFlowingOne) {
  if (!has_pmu()) GTEST_SKIP() << "this machine has no PMU";
  must(counting("ipc", "loops compute"));
  EXPECT_LT(loop("// waiting").number("ipc"), 1);
  EXPECT_GT(loop("// flowing").number("ipc"), 1.5);
  const JsonTable totals = table("counter-totals");
  const double sampled =
      sum(table("loop-counters"), "cycles") + sum(table("loop-counters"), "instructions");
  EXPECT_NEAR(sampled / sum(totals, "value"), 1, 0.1);
}

}  // namespace
}  // namespace nestprof::test
