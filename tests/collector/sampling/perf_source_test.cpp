#include "collector/sampling/perf_source.h"

#include <gtest/gtest.h>
#include <linux/perf_event.h>
#include <sys/ioctl.h>

#include <array>

#include "inject/perf_clock.h"
#include "tests/collector/sampling/kept_samples.h"
#include "tests/programs/work.h"

namespace nestprof::collector {
namespace {

TEST(PerfSource, LossesAreCountedOnceWhetherOrNotALaterRecordTellsOfThem) {
  const wire::Settings settings{.rate = 1000};
  Descriptor event(static_cast<int>(
      inject::open_perf_clock(settings.period_nanoseconds(), settings.stack_bytes)));
  const int clock = event.get();
  if (std::array<std::uint64_t, 2> counts{};
      read(clock, counts.data(), sizeof counts) != sizeof counts) {
    GTEST_SKIP() << "this kernel refuses perf events, or is older than 6.0";
  }
  RingBudget no_room(0, 1);
  const auto source = open_perf_source(std::move(event), settings.stack_bytes, settings, no_room);
  ASSERT_NE(source, nullptr);

  KeptSamples kept;
  // A record of the first round's losses opens the second. None follows the second's.
  for (const double seconds : {0.3, 0.1}) {
    const std::uint64_t before = kept.registers.size() + kept.lost;
    ioctl(clock, PERF_EVENT_IOC_ENABLE, 0);
    work_for(seconds);
    ioctl(clock, PERF_EVENT_IOC_DISABLE, 0);
    source->drain(kept);
    const double due = seconds * settings.rate;
    const auto counted = static_cast<double>(kept.registers.size() + kept.lost - before);
    EXPECT_GT(counted, due / 2);
    EXPECT_LT(counted, due * 2.5);
  }
  EXPECT_GT(kept.lost, kept.registers.size());
}

}  // namespace
}  // namespace nestprof::collector
