#include <set>
#include <span>

#include "tests/e2e/timeline/timeline.h"

namespace nestprof::test {
namespace {

using testing::HasSubstr;
using testing::Not;

// Between the time of day, which the program reads, and the monotonic clock.
constexpr double kClockError = 5e-6;

void expect_within(const Span& inner, const Span& outer) {
  EXPECT_GE(inner.start, outer.start - kClockError) << inner.name << " in " << outer.name;
  EXPECT_LE(inner.end, outer.end + kClockError) << inner.name << " in " << outer.name;
}

Span span_of(const JsonRow& slice) {
  return {slice.text("name"), slice.number("start"), slice.number("end")};
}

std::multiset<std::size_t> sizes_by(const JsonTable& rows, const std::string& key) {
  const std::vector<std::string> values = column(rows, key);
  std::multiset<std::size_t> sizes;
  for (const std::string& value : std::set(values.begin(), values.end())) {
    sizes.insert(where(rows, key, value).size());
  }
  return sizes;
}

class Trace : public Timeline {
 protected:
  void SetUp() override { build("regions"); }

  std::string trace(const std::string& arguments, const std::string& options = "") const {
    return must("nestprof run -o job.db --trace " + options + " -- ./regions " + arguments);
  }

  // `own` is what the program printed, and `all` the slices of its process.
  static void expect_the_programs_times(std::span<const Span> own, const JsonTable& all) {
    const std::string place =
        "regions.c:" + marked_line("../e2e/timeline/programs/regions.c", "// timed");
    const JsonTable regions = where(all, "name", "parallel " + place);
    const JsonTable work = where(all, "name", "work " + place);
    ASSERT_EQ(regions.size(), 5);
    ASSERT_EQ(work.size(), 10);
    for (std::size_t round = 0; round < 5; ++round) {
      expect_within(span_of(regions[round]), own[3 * round]);
      for (std::size_t thread = 0; thread < 2; ++thread) {
        const JsonRow& slice = work[5 * thread + round];
        expect_within(own[3 * round + 1 + thread], span_of(slice));
        expect_within(span_of(slice), span_of(regions[round]));
        EXPECT_EQ(slice.text("track") == regions[round].text("track"), thread == 0);
      }
    }
    // The primary's wait for the other thread is not its work.
    std::size_t ends_first = 0;
    for (std::size_t round = 0; round < 5; ++round) {
      ends_first += work[round].number("end") < own[3 * round + 2].end ? 1 : 0;
    }
    EXPECT_GT(ends_first, 0);
  }
};

class RuntimesTrace : public Trace, public testing::WithParamInterface<const char*> {
 protected:
  void SetUp() override { build("regions", GetParam()); }
};

TEST_P(RuntimesTrace, RegionsAndEachThreadsWorkAreWhereTheProgramsClockPutsThem) {
  const std::vector<Span> own = spans(trace("timed"));
  ASSERT_EQ(own.size(), 15);
  expect_the_programs_times(own, slices());
}

TEST_P(RuntimesTrace, EveryCallOfAShortFrequentRegionIsThere) {
  trace("empty 5000");
  EXPECT_EQ(where(slices(), "cat", "region").size(), 5000);
  EXPECT_THAT(report(), Not(HasSubstr("The trace")));
}

TEST_P(RuntimesTrace, NestedTeamsAndThreadsThatEndAreThere) {
  trace("nested");
  const JsonTable all = slices();
  EXPECT_EQ(where(all, "cat", "region").size(), 1 + 2 * 3);
  EXPECT_EQ(where(all, "cat", "body").size(), 2 + 2 * 3 * 2);
  EXPECT_THAT(column(all, "track"),
              testing::Each(testing::MatchesRegex("regions \\(tid [0-9]+\\)")));
}

TEST_P(RuntimesTrace, EachProcessKeepsItsOwnEventsThroughForkExecAndAKill) {
  trace("family");
  EXPECT_EQ(sizes_by(where(slices(), "cat", "region"), "group"),
            (std::multiset<std::size_t>{3 + 1, 5 + 20}));
  EXPECT_THAT(report(), Not(HasSubstr("The trace")));
}

INSTANTIATE_TEST_SUITE_P(Compilers, RuntimesTrace, testing::Values("gcc", "clang"));

TEST_F(Trace, EventsPastTheLimitAreCountedAndTheTablesStayWhole) {
  trace("empty 500", "--trace-limit 300");
  EXPECT_EQ(slices().size(), 300);
  EXPECT_THAT(report(), HasSubstr("lacks 700 events past the limit of 300"));
  EXPECT_THAT(read_file(folder_ / "job.json"), HasSubstr("lacks 700 events"));
  EXPECT_EQ(sum(table("omp"), "calls"), 500);
}

TEST_F(Trace, APauseHasNoEvents) {
  trace("paused", "--delay 1.2");
  EXPECT_EQ(where(slices(), "cat", "region").size(), 10);
}

TEST_F(Trace, RanksOnTwoHostsShareOneClockAndCanBeChosen) {
  on_cluster("nestprof run -o job.db --trace -- srun -N2 -n2 -o rank%t.txt ./regions timed");
  for (const std::string rank : {"0", "1"}) {
    const std::vector<Span> own = spans(read_file(folder_ / ("rank" + rank + ".txt")));
    ASSERT_EQ(own.size(), 15);
    const JsonTable all = slices("--rank " + rank);
    EXPECT_THAT(column(all, "group"), testing::Each(HasSubstr(" rank " + rank + ": regions")));
    expect_the_programs_times(own, all);
  }
}

}  // namespace
}  // namespace nestprof::test
