#include "aggregate/tables/statistics.h"

#include <algorithm>
#include <cmath>

namespace nestprof::aggregate {
namespace {

// Half the width of Wilson's 95% interval for a share. Unlike the usual formula, it does not claim
// certainty about a row with no samples.
double wilson_half_width(double hits, double trials) {
  constexpr double kZ = 1.96;
  return kZ / (trials + kZ * kZ) * std::sqrt(hits * (trials - hits) / trials + kZ * kZ / 4);
}

}  // namespace

double percent(Duration part, Duration whole) {
  if (whole == Duration::zero()) return 0;
  return 100 * (static_cast<double>(part.count()) / static_cast<double>(whole.count()));
}

Workload::Workload(const std::vector<ThreadLoad>& threads) {
  for (const ThreadLoad& thread : threads) largest_ = std::max(largest_, thread.cpu_time);
  for (const ThreadLoad& thread : threads) {
    Phase& phase = phases_[thread.phase];
    phase.profiled_time = std::max(phase.profiled_time, thread.cpu_time);
    phase.cpu_time += thread.cpu_time;
    phase.working_threads += is_working(thread) ? 1 : 0;
    cpu_time_ += thread.cpu_time;
    sampled_time_ += thread.sampled_time;
    samples_ += thread.samples;
  }
  for (const auto& [number, phase] : phases_) profiled_time_ += phase.profiled_time;
}

double Workload::coverage(Duration time) const { return percent(time, cpu_time_); }

double Workload::weight(Duration time, Duration max_time) const {
  return std::max(coverage(time), percent(max_time, profiled_time_));
}

void Tally::Spread::add(double value, std::int64_t count) {
  const double step = value - mean;
  mean += step / static_cast<double>(count);
  squares += step * (value - mean);
}

double Tally::Spread::deviation(std::int64_t count) const {
  return count > 1 ? std::sqrt(squares / static_cast<double>(count - 1)) : 0;
}

void Tally::add(const Workload& workload, const ThreadLoad& thread, std::int64_t samples,
                Duration time) {
  if (time == Duration::zero()) return;
  const Workload::Phase& phase = workload.phase(thread.phase);
  samples_ += samples;
  ++threads_;
  time_ += time;
  max_time_ = std::max(max_time_, time);
  wall_time_ += percent(time, phase.cpu_time) / 100 * seconds(phase.profiled_time);
  coverages_.add(percent(time, thread.cpu_time), threads_);
  times_.add(seconds(time), threads_);
  if (workload.is_working(thread)) working_time_ += time;
  if (last_phase_ != thread.phase) working_threads_ += phase.working_threads;
  last_phase_ = thread.phase;
}

void Tally::state(const db::Figures& figures) {
  stated_ = figures;
  const double time = figures.max_time.value_or(figures.wall_time.value_or(0));
  max_time_ = std::chrono::round<Duration>(std::chrono::duration<double>(time));
}

Statistics Tally::statistics(const Workload& workload) const {
  if (stated_) return {.coverage = stated_->coverage.value_or(0), .stated = stated_};
  Statistics result{.samples = samples_,
                    .time = seconds(time_),
                    .coverage = workload.coverage(time_),
                    .max_time = seconds(max_time_),
                    .wall_time = wall_time_,
                    .threads = threads_,
                    .dev_coverage = coverages_.deviation(threads_),
                    .dev_wall = times_.deviation(threads_)};
  if (workload.samples() > 0) {
    // Samples share out only the sampled time.
    result.coverage_error =
        workload.coverage(workload.sampled_time()) *
        wilson_half_width(static_cast<double>(samples_), static_cast<double>(workload.samples()));
  }
  if (working_time_ > Duration::zero()) {
    result.imbalance = seconds(max_time_) * working_threads_ / seconds(working_time_);
  }
  return result;
}

}  // namespace nestprof::aggregate
