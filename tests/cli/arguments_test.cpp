#include <gmock/gmock.h>

#include "tests/support/scratch.h"
#include "tests/support/shell.h"

namespace nestprof::cli {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::StartsWith;

class Arguments : public testing::Test {
 protected:
  std::string output_of(std::string_view script) { return test::must(scratch_.path(), script); }

  void expect_refusal(const std::string& arguments, const std::string& cause) {
    const test::Outcome outcome = test::shell(scratch_.path(), "nestprof " + arguments);
    EXPECT_EQ(outcome.status, 2) << arguments;
    EXPECT_EQ(outcome.out, "") << arguments;
    EXPECT_THAT(outcome.err, AllOf(StartsWith("nestprof: "), HasSubstr(cause))) << arguments;
  }

 private:
  test::Scratch scratch_;
};

TEST_F(Arguments, EveryCommandHasHelpWithAnExample) {
  EXPECT_THAT(output_of("nestprof --version"), testing::MatchesRegex("nestprof [0-9.]+\n"));
  for (const std::string command : {"", "run", "report", "inspect", "merge"}) {
    EXPECT_THAT(output_of("nestprof " + command + " --help"), HasSubstr("\n  nestprof " + command));
  }
}

TEST_F(Arguments, AMistakeIsNamedAndExitsWithTwo) {
  expect_refusal("", "no command");
  expect_refusal("reprot job.db", "'reprot'");
  expect_refusal("report", "FILE.db");
  expect_refusal("report job.db --table lops", "hotspots");
  expect_refusal("report job.db --min-coverage nan", "from 0 to 100");
  expect_refusal("report job.db --source-map old", "OLD=NEW");
  expect_refusal("report job.db -o job.db", "overwrite");
  expect_refusal("run -o job.db", "no command to profile");
  expect_refusal("run -o -- true", "--output");
  expect_refusal("run --froce true", "--froce");
  expect_refusal("run --rate 0 true", "from 1 to 10000");
  expect_refusal("run --append --force true", "excludes");
}

TEST_F(Arguments, TheProfiledCommandKeepsEveryWord) {
  const std::string command = "printf '<%s>' --help -o -- '' '[a,b]' ++ report";
  const std::string words = "<--help><-o><--><><[a,b]><++><report>";
  EXPECT_EQ(output_of("nestprof run --no-merge -oa.db -- " + command), words);
  EXPECT_EQ(output_of("nestprof run --rate=99 --output b.db --no-merge " + command), words);
}

}  // namespace
}  // namespace nestprof::cli
