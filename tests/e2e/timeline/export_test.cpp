#include <sstream>

#include "tests/e2e/timeline/timeline.h"

namespace nestprof::test {
namespace {

using testing::HasSubstr;

class Export : public Timeline {
 protected:
  // The seconds on the lines that hold a frame, or on all.
  double folded_time(const std::string& options, const std::string& frame = "") const {
    std::istringstream lines(must("nestprof export job.db --format folded " + options));
    double time = 0;
    for (std::string line; std::getline(lines, line);) {
      EXPECT_THAT(line, testing::MatchesRegex("[^;]+(;[^;]+)* [1-9][0-9]*"));
      const std::size_t space = line.rfind(' ');
      const std::string path = ";" + line.substr(0, space) + ";";
      if (frame.empty() || path.find(";" + frame + ";") != std::string::npos) {
        time += std::stod(line.substr(space)) / 1e6;
      }
    }
    return time;
  }

  void expect_refusal(const std::string& script, const std::string& cause) const {
    const Outcome outcome = run(script);
    EXPECT_EQ(outcome.status, 2) << script;
    EXPECT_THAT(outcome.err, HasSubstr(cause)) << script;
  }
};

TEST_F(Export, FoldedStacksAndCountersAgreeWithTheTables) {
  build("stages");
  must("nestprof run -o job.db -- ./stages; nestprof run -o job.db --append -- true");
  const JsonTable calls = table("calls");
  const double solve = sum(where(calls, "name", "solve"), "inclusive_time");
  EXPECT_GT(solve, 0.3);
  EXPECT_NEAR(folded_time(""), sum(calls, "time"), 1e-6);
  EXPECT_NEAR(folded_time("", "run_0"), summary().number("cpu_time"), 1e-6);
  EXPECT_NEAR(folded_time("--run 0", "solve"), solve, 2e-6);
  EXPECT_NEAR(folded_time("--under solve"), solve, 1e-6);

  const JsonTable counter =
      where(where(levels(), "group", "run_0 Activity by function"), "name", "solve");
  double area = 0;
  for (std::size_t index = 1; index < counter.size(); ++index) {
    const JsonRow& level = counter[index - 1];
    area += level.number("threads") * (counter[index].number("start") - level.number("start"));
  }
  EXPECT_NEAR(area, time_in("solve"), 1e-6);
}

TEST_F(Export, ATimelineWithoutEventsSaysWhy) {
  build("regions");
  must("nestprof run -o job.db -- ./regions timed");
  EXPECT_TRUE(slices().empty());
  EXPECT_THAT(run("nestprof export job.db -o job.json").err, HasSubstr("nestprof run --trace"));
  must("nestprof run -o job.db --force --trace -- true");
  EXPECT_THAT(run("nestprof export job.db -o job.json").err, HasSubstr("ran no OpenMP region"));
}

TEST_F(Export, BadRequestsAndFailedWritesAreRefusedAndLeaveNoFile) {
  build("regions");
  must("nestprof run -o job.db --trace -- ./regions empty 2000; cp job.db copy; ln -s job.db link");
  expect_refusal("nestprof export job.db", "--format folded or perfetto");
  expect_refusal("nestprof export job.db --format html", "folded");
  expect_refusal("nestprof export job.db --format folded -o link", "would overwrite");
  expect_refusal("nestprof export job.db -o out.json --under main", "--under cannot narrow");
  expect_refusal("nestprof export job.db -o out.json --run 3", "has no run 3");
  expect_refusal("nestprof export none.db -o out.json", "does not exist");
  expect_refusal("nestprof export job.db --format perfetto > /dev/full", "No space left");
  expect_refusal("ulimit -f 16; nestprof export job.db -o out.json", "File too large");
  expect_refusal("nestprof run --trace-limit 5 -- true", "requires --trace");
  EXPECT_FALSE(std::filesystem::exists(folder_ / "out.json"));
  EXPECT_EQ(read_file(folder_ / "job.db"), read_file(folder_ / "copy"));
  EXPECT_EQ(must("set -o pipefail; nestprof export job.db --format perfetto | head -c 1"), "{");
}

}  // namespace
}  // namespace nestprof::test
