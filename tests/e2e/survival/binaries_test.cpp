#include "tests/e2e/survival/stuck.h"

namespace nestprof::test {
namespace {

class LoopsSurvive : public StuckJob {
 protected:
  void expect_loop_with_its_line() const {
    const JsonRow loop = where(table("hotspots"), "function", "work_for").at(0);
    EXPECT_THAT(loop.text("file"), testing::EndsWith("work.h"));
    EXPECT_EQ(loop.text("line_exact"), "true");
    EXPECT_GT(loop.number("coverage"), 20);
    EXPECT_EQ(must("ls -d job.db*"), "job.db\n");
  }
};

TEST_F(LoopsSurvive, ABinaryThatSrunBroadcast) {
  on_cluster(
      "touch stop; mkdir local\n"
      "nestprof run -o job.db --no-merge -- srun --bcast=$PWD/local/copy ./stuck 0.3; rm -r local "
      "stuck");
  expect_loop_with_its_line();
}

const std::string kContainer =
    "bwrap --unshare-pid --ro-bind /usr /usr --ro-bind /etc /etc --symlink usr/lib /lib "
    "--symlink usr/lib64 /lib64 --proc /proc --dev /dev --ro-bind $BUILD $BUILD --bind $PWD $PWD "
    "--ro-bind stuck /app/solver ";

TEST_F(LoopsSurvive, ABinaryThatOnlyItsContainerSees) {
  must("touch stop; nestprof run -o job.db -- " + kContainer + "/app/solver 0.3");
  expect_loop_with_its_line();
}

TEST_F(LoopsSurvive, AContainerWithItsOwnNetworkAndSoItsOwnCollector) {
  must("touch stop; nestprof run -o job.db -- " + kContainer + "--unshare-net /app/solver 0.3");
  expect_loop_with_its_line();
}

class Rebuilt : public LoopsSurvive, public testing::WithParamInterface<std::string> {};

TEST_P(Rebuilt, ABinaryThatIsReplacedWhileTheJobRunsKeepsItsLoops) {
  must(helpers_ +
       "trap 'touch stop' EXIT\n"
       "build() { gcc -g " NESTPROF_SOURCE_DIR
       "/tests/e2e/survival/programs/stuck.c -o stuck \"$@\"; }\n"
       "build -O2 " +
       GetParam() +
       "; nestprof run -o job.db -- ./stuck 1.2 &\n"
       "await test -e ready.0; rm stuck; touch stop; build -O0; wait $!");
  expect_loop_with_its_line();
}

TEST_P(Rebuilt, AProgramThatIsOverwrittenBeforeALaterMergeKeepsItsLoops) {
  must("touch stop; gcc -g -O2 " NESTPROF_SOURCE_DIR
       "/tests/e2e/survival/programs/stuck.c -o stuck " +
       GetParam() + "; nestprof run -o job.db --no-merge -- ./stuck 0.3; cp /bin/true stuck");
  expect_loop_with_its_line();
}

INSTANTIATE_TEST_SUITE_P(, Rebuilt, testing::Values("", "-Wl,--build-id=none"));

}  // namespace
}  // namespace nestprof::test
