#include "tests/e2e/job.h"

namespace nestprof::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

class Civl : public Job {
 protected:
  void SetUp() override {
    must("cp " NESTPROF_SOURCE_DIR
         "/tests/e2e/import/logs/civl.log . && "
         "nestprof import civl.log -o job.db");
  }
};

TEST_F(Civl, EachStackThatIsNotEmptyIsOneSample) {
  EXPECT_EQ(summary().number("samples"), 5);
  EXPECT_EQ(summary().number("states"), 2);
  EXPECT_EQ(summary().number("unknown_lines"), 0);
  EXPECT_EQ(summary().text("complete"), "true");
  EXPECT_THAT(column(table("threads"), "samples"), ElementsAre("2", "1", "1", "1"));
  const JsonRow stir = where(table("loops"), "name", "stir").at(0);
  EXPECT_EQ(stir.number("samples"), 3);
  EXPECT_EQ(stir.number("coverage"), 60);
  EXPECT_EQ(stir.text("file"), "pot.cvl");
  const JsonRow caller = where(table("calls"), "name", "main").at(0);
  EXPECT_EQ(caller.number("inclusive_samples"), 2);
  EXPECT_EQ(caller.number("samples"), 0);
  EXPECT_EQ(must("nestprof export job.db --format folded"), "stir 3\nmain;join 2\n");
}

TEST_F(Civl, CountsAreNeverShownAsSeconds) {
  EXPECT_THAT(report(), HasSubstr("counts, not seconds"));
  EXPECT_THAT(must("nestprof report job.db --format md"), Not(HasSubstr("(s)")));
  for (const auto& [name, key] : {std::pair{"loops", "time"},
                                  {"loops", "max_time"},
                                  {"threads", "cpu_time"},
                                  {"calls", "inclusive_time"},
                                  {"callers", "time"},
                                  {"loop-threads", "time"},
                                  {"summary", "cpu_time"},
                                  {"state", "age"}}) {
    EXPECT_THAT(column(table(name), key), testing::Each("null")) << name;
  }
  EXPECT_EQ(must("sqlite3 job.db 'SELECT count(time) + count(categories) + count(coverage_error), "
                 "sum(samples) FROM loops'"),
            "0|5\n");
  EXPECT_THAT(run("nestprof export job.db --format perfetto").err, HasSubstr("no timeline"));
}

TEST_F(Civl, TheStateTableIsTheLastStateAndGroupsEqualStacksForReading) {
  const JsonTable state = table("state");
  EXPECT_THAT(column(state, "tid"), ElementsAre("0", "2", "3"));
  EXPECT_THAT(column(state, "stack"), ElementsAre("join < main", "stir", "stir"));
  EXPECT_THAT(column(state, "group"), ElementsAre("0", "1", "1"));
  EXPECT_THAT(must("nestprof report job.db --table state"), HasSubstr("p2, p3"));
}

TEST_F(Civl, ALogThatStopsInsideAStackKeepsTheStacksBefore) {
  const Outcome outcome =
      run("head -n 23 civl.log | head -c -30 | nestprof import -o job.db --force");
  EXPECT_THAT(outcome.err, HasSubstr("stops inside state 5"));
  EXPECT_EQ(summary().number("samples"), 2);
  EXPECT_EQ(summary().text("complete"), "false");
}

TEST_F(Civl, AStackThatLacksTheFunctionThatItsProcessStartedInWasCutOff) {
  EXPECT_THAT(run("head -n 22 civl.log | nestprof import -o job.db --force").err,
              HasSubstr("stops inside state 5"));
  EXPECT_EQ(summary().number("samples"), 2);
}

}  // namespace
}  // namespace nestprof::test
