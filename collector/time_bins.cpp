#include "collector/time_bins.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace nestprof::collector {
namespace {

using db::part::TimeSource;

// A narrower bin would show the beat of the samples, not the program.
constexpr int kLeastSamplesInBin = 4;

}  // namespace

TimeBins::TimeBins(Timestamp start, Duration period)
    : start_(start),
      width_(std::bit_ceil(static_cast<std::uint64_t>(kLeastSamplesInBin * period.count()))) {}

void TimeBins::widen_to_reach(Timestamp moment) {
  while (moment - bin_of(start_) >= db::part::kMostBins * width_) width_ *= 2;
}

void TimeBins::add_sample(db::part::ProcessId process, db::part::FrameId function, Timestamp moment,
                          Duration time) {
  widen_to_reach(moment);
  counts_[{process, TimeSource::kSamples, function, bin_of(std::max(moment, start_))}] += time;
}

void TimeBins::spread(db::part::ProcessId process, TimeSource source, Timestamp from, Timestamp to,
                      Duration time) {
  from = std::max(from, start_);
  to = std::max(to, from + Duration(1));
  widen_to_reach(to);
  while (from < to && time > Duration::zero()) {
    const Timestamp next = std::min(bin_of(from) + width_, to);
    const Duration share(std::llround(seconds(next - from) / seconds(to - from) *
                                      static_cast<double>(time.count())));
    counts_[{process, source, std::nullopt, bin_of(from)}] += share;
    time -= share;
    from = next;
  }
}

void TimeBins::take(db::part::Rows& rows) {
  for (const auto& [key, time] : counts_) {
    const auto& [process, source, frame, start] = key;
    rows.bins.push_back({process, source, frame, start, time});
  }
  counts_.clear();
}

}  // namespace nestprof::collector
