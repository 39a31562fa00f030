#include "tests/e2e/job.h"

namespace nestprof::test {
namespace {

using testing::HasSubstr;
using testing::Not;

using Control = Job;

TEST_F(Control, MpiPcontrolBoundsSamplesCpuTimeAndConstructs) {
  on_cluster("nestprof run -o job.db --delay 1000 -- srun --mpi=pmix -n1 phases");
  EXPECT_NEAR(time_in("solve"), 0.2, 0.04);
  EXPECT_EQ(time_in("set_up") + time_in("write_out"), 0);
  EXPECT_NEAR(summary().number("cpu_time"), 0.3, 0.04);
  EXPECT_EQ(sum(where(table("omp"), "construct", "parallel"), "calls"), 1);
  EXPECT_THAT(report(),
              testing::AllOf(HasSubstr("Only part of the run"), Not(HasSubstr("far below"))));
}

TEST_F(Control, MpiPcontrolWorksFromFortran) {
  on_cluster("nestprof run -o job.db -- srun --mpi=pmix -n1 phases_f08");
  EXPECT_LT(summary().number("cpu_time"), 0.4);
  EXPECT_THAT(report(), HasSubstr("Only part of the run"));
}

TEST_F(Control, DelayAndDurationKeepOnlyWhatRanBetweenThem) {
  // Each program ends before the next mark, however slowly it runs, or the sleeps would be
  // negative.
  must(
      R"sh(OMP_NUM_THREADS=1 LC_ALL=C nestprof run -o job.db --delay 1.5 --duration 1.5 -- bash -ec '
    start=$EPOCHREALTIME
    at() { sleep $(awk "BEGIN { print $start + $1 - $EPOCHREALTIME }"); }
    busy 0.1; at 1.6; timed_loops_gcc 0.05; at 3.1; busy 0.1')sh");
  const JsonTable loops = table("loops");
  EXPECT_TRUE(where(loops, "module", "busy").empty());
  EXPECT_FALSE(where(loops, "module", "timed_loops_gcc").empty());
  EXPECT_NEAR(summary().number("cpu_time"), 0.1, 0.05);
}

TEST_F(Control, AThreadThatOutlivesTheWindowHasNoTimeFromOutsideIt) {
  must("nestprof run -o job.db --delay 0.1 --duration 0.3 -- busy 0.8");
  const JsonRow thread = table("threads").at(0);
  EXPECT_LT(thread.number("cpu_time"), 0.4);
  EXPECT_NEAR(time_in("main"), thread.number("cpu_time"), 0.05);
  EXPECT_NEAR(thread.number("lifetime"), 0.3, 0.1);
}

}  // namespace
}  // namespace nestprof::test
