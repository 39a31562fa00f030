#include "collector/gpu_tracker.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "inject/services.h"

namespace nestprof::collector {
namespace {

// A sample counts as idle once work that ended this much later has been reported.
constexpr Duration kLongestDelay = std::chrono::seconds(10);
constexpr std::size_t kMostWaiting = 1 << 19;

std::string take_text(std::string_view& rest) {
  std::string text(rest.substr(0, rest.find('\0')));
  rest.remove_prefix(std::min(rest.size(), text.size() + 1));
  return text;
}

}  // namespace

void GpuTracker::add_activity(db::part::ProcessId process, std::string_view activity) {
  const std::string uuid = take_text(activity);
  const db::part::Gpu seen{uuid, process, take_text(activity)};
  db::part::Gpu& gpu = gpus_by_process_[process].try_emplace(uuid, seen).first->second;
  IntervalSet& busy = busy_by_uuid_[uuid];
  for (inject::Interval interval{}; activity.size() >= sizeof interval;
       activity.remove_prefix(sizeof interval)) {
    std::memcpy(&interval, activity.data(), sizeof interval);
    busy.add(Duration(interval.start), Duration(interval.end));
    latest_end_ = std::max(latest_end_, Duration(interval.end));
    gpu.is_used = true;
  }
  has_news_ = true;
}

void GpuTracker::add_sample(db::part::ProcessId process, const db::part::Sample& sample,
                            Duration moment) {
  if (!gpus_by_process_.contains(process)) return;
  if (waiting_.size() == kMostWaiting) waiting_.pop_front();
  waiting_.push_back({process, sample, moment});
  has_news_ |= moment < latest_end_;
}

bool GpuTracker::was_busy(const Waiting& waiting) const {
  const auto& gpus = gpus_by_process_.at(waiting.process);
  return std::any_of(gpus.begin(), gpus.end(), [&](const auto& entry) {
    return entry.second.is_used && busy_by_uuid_.at(entry.first).contains(waiting.moment);
  });
}

void GpuTracker::take(db::part::Rows& rows) {
  if (!std::exchange(has_news_, false)) return;
  std::map<std::pair<db::part::ThreadId, db::part::FrameId>, Duration> busy_times;
  std::erase_if(waiting_, [&](const Waiting& waiting) {
    if (!was_busy(waiting)) return waiting.moment < latest_end_ - kLongestDelay;
    busy_times[{waiting.sample.thread_id, waiting.sample.frame_id}] += waiting.sample.time;
    return true;
  });
  for (const auto& [key, time] : busy_times) {
    rows.samples.push_back({.thread_id = key.first, .frame_id = key.second, .gpu_busy_time = time});
  }
  for (const auto& [process, gpus] : gpus_by_process_) {
    for (const auto& [uuid, gpu] : gpus) {
      rows.gpus.emplace_back(gpu).busy_time = busy_by_uuid_.at(uuid).length();
    }
  }
}

}  // namespace nestprof::collector
