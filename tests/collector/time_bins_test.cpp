#include "collector/time_bins.h"

#include <gtest/gtest.h>

#include <set>

#include "db/part/reader.h"
#include "db/part/writer.h"
#include "tests/support/scratch.h"

namespace nestprof::collector {
namespace {

using namespace std::chrono_literals;
using db::part::FrameId;
using db::part::ProcessId;

constexpr Timestamp kStart(1'700'000'000s + 123ms);

TEST(TimeBins, APartOfTenHoursIsBoundedByItsFunctionsAndLosesNoTime) {
  constexpr int kFunctions = 100;
  constexpr int kCommits = 600;
  const test::Scratch folder;
  TimeBins bins(kStart, 5ms);
  db::part::Writer writer(folder / "a.part");
  for (int commit = 0; commit < kCommits; ++commit) {
    db::part::Rows rows;
    for (int function = 1; function <= kFunctions; ++function) {
      bins.add_sample(ProcessId{1}, FrameId{function}, kStart + commit * 1min, 5ms);
    }
    bins.take(rows);
    rows.node.bin_width = bins.width();
    writer.commit(rows);
  }
  const auto rows = db::part::read(folder / "a.part").value_or(db::part::Rows{});
  std::set<std::int64_t> used;
  Duration total{};
  for (const db::part::Bin& bin : rows.bins) {
    used.insert(bin.start.time_since_epoch() / rows.node.bin_width);
    total += bin.time;
  }
  EXPECT_EQ(total, kFunctions * kCommits * 5ms);
  EXPECT_GE(used.size(), 32);
  EXPECT_LE(used.size(), 64);
  EXPECT_LT(rows.bins.size(), 3 * 64 * kFunctions);
}

TEST(TimeBins, TimeWithoutSamplesIsSharedByHowMuchOfEachBinItsIntervalCovers) {
  TimeBins bins(kStart, 5ms);
  const Duration width = bins.width();
  const Timestamp edge = kStart - kStart.time_since_epoch() % width + 2 * width;
  bins.spread(ProcessId{1}, db::part::TimeSource::kKernel, edge - width / 4, edge + width * 3 / 2,
              700ns);
  db::part::Rows rows;
  bins.take(rows);
  std::map<Timestamp, Duration> times;
  for (const db::part::Bin& bin : rows.bins) times[bin.start] = bin.time;
  EXPECT_EQ(times, (decltype(times){{edge - width, 100ns}, {edge, 400ns}, {edge + width, 200ns}}));
}

}  // namespace
}  // namespace nestprof::collector
