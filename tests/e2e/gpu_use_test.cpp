#include <sstream>

#include "tests/e2e/job.h"

namespace nestprof::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

using GpuUse = Job;

const std::string kReporter = " $BUILD/tests/doubles/gpu_reporter ";

class GpuUseByEngine : public Job, public testing::WithParamInterface<std::string> {};

TEST_P(GpuUseByEngine, ThePortingListHasWhatRanWhileTheGpuWasIdleAndNotWhatOverlapped) {
  must_undisturbed("nestprof run -o job.db --engine " + GetParam() + " --" + kReporter + "GPU-a");
  const JsonTable idle = table("gpu-idle");
  EXPECT_EQ(idle.at(0).text("function"), "not_yet_ported");
  EXPECT_NEAR(idle.at(0).number("time"), 0.2, 0.04);
  EXPECT_LT(sum(where(idle, "function", "overlapped"), "time"), 0.011);
  EXPECT_THAT(report(), HasSubstr("while the GPU stood idle"));
}

INSTANTIATE_TEST_SUITE_P(, GpuUseByEngine, testing::Values("perf", "timer"),
                         [](const auto& engine) { return engine.param; });

TEST_F(GpuUse, RanksOnOneGpuCountItsBusyTimeOnceAndAreToldOfTheIdleOne) {
  std::istringstream printed(
      on_cluster("nestprof run -o job.db -- srun -N1 -n2" + kReporter + "GPU-a GPU-b"));
  std::array<double, 2> starts{};
  std::array<double, 2> ends{};
  printed >> starts[0] >> ends[0] >> starts[1] >> ends[1];
  const double overlap = std::max(0.0, std::min(ends[0], ends[1]) - std::max(starts[0], starts[1]));
  const double busy = (ends[0] - starts[0] + ends[1] - starts[1] - overlap) / 1e9;

  const JsonTable gpus = table("gpus");
  EXPECT_THAT(column(gpus, "uuid"), ElementsAre("GPU-a", "GPU-b"));
  EXPECT_THAT(column(gpus, "processes"), ElementsAre("2", "0"));
  EXPECT_NEAR(gpus.at(0).number("busy_time"), busy, 1e-6);
  EXPECT_NEAR(summary().number("gpu_busy_time"), busy, 1e-6);
  EXPECT_NEAR(std::stod(must("sqlite3 job.db 'SELECT gpu_busy_time FROM summary'")), busy, 1e-6);
  EXPECT_THAT(column(table("findings"), "kind"), ElementsAre("shared-gpu"));
  EXPECT_THAT(report(), HasSubstr("--gpus-per-task"));
}

TEST_F(GpuUse, RanksWithAGpuEachHaveNoFinding) {
  on_cluster("nestprof run -o job.db -- srun -N1 -n2 sh -c 'exec" + kReporter +
             "GPU-$SLURM_PROCID GPU-spare'");
  EXPECT_THAT(column(table("gpus"), "ranks"), ElementsAre("0", "1", "null"));
  EXPECT_TRUE(table("findings").empty());
}

}  // namespace
}  // namespace nestprof::test
