#include "collector/launch/identity.h"

#include <gtest/gtest.h>

#include "collector/words.h"

namespace nestprof::collector {
namespace {

std::optional<std::string> key(const std::string& variables,
                               const std::vector<std::string>& parent = {}) {
  const auto entries = split(variables, ' ');
  return shared_run_key(Environment(std::vector<std::string>(entries.begin(), entries.end())),
                        parent);
}

TEST(RunIdentity, TheTasksOfOneStepShareAKeyThatNoOtherStepHas) {
  const std::string job = "SLURM_JOB_ID=7 SLURM_STEP_NUM_TASKS=2 ";
  const auto first = key(job + "SLURM_STEP_ID=0 SLURM_SRUN_COMM_PORT=1 SLURM_PROCID=0");
  EXPECT_TRUE(first);
  EXPECT_EQ(first, key(job + "SLURM_STEP_ID=0 SLURM_SRUN_COMM_PORT=1 SLURM_PROCID=1"));
  EXPECT_NE(first, key(job + "SLURM_STEP_ID=1 SLURM_SRUN_COMM_PORT=1"));
  EXPECT_NE(first, key(job + "SLURM_STEP_ID=0 SLURM_SRUN_COMM_PORT=2"));
}

TEST(RunIdentity, UnderOpenMpiTheKeyIsMpirunsWhateverStepItsDaemonsAreIn) {
  const auto first = key("OMPI_COMM_WORLD_SIZE=2 PMIX_NAMESPACE=1");
  EXPECT_TRUE(first);
  EXPECT_EQ(first, key("OMPI_COMM_WORLD_SIZE=2 PMIX_NAMESPACE=1 SLURM_STEP_ID=0"));
  EXPECT_NE(first, key("OMPI_COMM_WORLD_SIZE=2 PMIX_NAMESPACE=2"));
}

TEST(RunIdentity, UnderHydraTheKeyComesFromTheProxysArguments) {
  const auto first = key("PMI_SIZE=2", {"proxy", "--control-port", "n1:5", "--proxy-id", "0"});
  EXPECT_TRUE(first);
  EXPECT_EQ(first, key("PMI_SIZE=2", {"proxy", "--control-port", "n1:5", "--proxy-id", "1"}));
  EXPECT_NE(first, key("PMI_SIZE=2", {"proxy", "--control-port", "n1:6"}));
}

TEST(RunIdentity, ALoneCopyHasNoSharedKey) {
  EXPECT_FALSE(key(""));
  EXPECT_FALSE(key("SLURM_JOB_ID=7 SLURM_NTASKS=8 SLURM_PROCID=0"));
  EXPECT_FALSE(key("SLURM_STEP_ID=0 SLURM_STEP_NUM_TASKS=1"));
  EXPECT_FALSE(key("SLURM_STEP_ID=0 SLURM_STEP_NUM_TASKS=8 SLURM_PTY_PORT=9"));
  EXPECT_FALSE(key("OMPI_COMM_WORLD_SIZE=1"));
  EXPECT_NE(random_run_key(), random_run_key());
}

}  // namespace
}  // namespace nestprof::collector
