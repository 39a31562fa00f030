#include "tests/e2e/compare/builds.h"

namespace nestprof::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Ne;

using History = Builds;

TEST_F(History, MarksTheBuildWhereALoopStepped) {
  build("v1");
  build("v2", "gcc -O2", "1s/^/\\n/");
  build("v3", "gcc -O2 -DSLOWER=3", "1s/^/\\n\\n/");
  build("v4", "gcc -O3 -DSLOWER=3");
  profile_in_turns("v1 v2 v3 v4");
  const std::string command = "COLUMNS=200 nestprof history v?.db --threshold 40";
  const JsonTable loops = where(parse_table(must(command + " --format json")), "kind", "loop");
  const JsonTable slow = where(loops, "function", "diffuse");
  EXPECT_THAT(column(slow, "label"), ElementsAre("v1", "v2", "v3", "v4"));
  EXPECT_THAT(column(slow, "step"), ElementsAre("null", "null", Ne("null"), "null"));
  EXPECT_THAT(column(where(loops, "function", "advect"), "step"), testing::Each("null"));
  EXPECT_THAT(must(command), AllOf(HasSubstr("% at v3"), HasSubstr("▁|")));
  EXPECT_THAT(must(command + " --format html"), HasSubstr("<circle class=\"step\""));
}

TEST_F(History, ARunRecordsTheCommitOfItsSource) {
  build("it");
  const auto recorded = [&] {
    must("nestprof run --force -o job.db -- it/solver");
    return summary().text("git_commit");
  };
  EXPECT_EQ(recorded(), "null");
  const std::string commit = must(R"(cd it; git init -q; echo 1 >input; git add solver.c input
      git -c user.name=test -c user.email=test commit -qm first; printf %s $(git rev-parse HEAD))");
  EXPECT_EQ(recorded(), commit);
  must("echo 2 >it/input");
  EXPECT_EQ(recorded(), commit + "-dirty");
  must("echo >>it/solver.c; touch -d '+1 hour' it/solver.c");
  EXPECT_EQ(recorded(), "null");
}

}  // namespace
}  // namespace nestprof::test
