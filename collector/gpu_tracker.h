#pragma once

#include <deque>
#include <map>
#include <string>
#include <string_view>

#include "collector/interval_set.h"
#include "db/part/records.h"

namespace nestprof::collector {

// Finds how long each GPU of this node was busy, with the work of any rank, and which samples fell
// in that time. A GPU reports its work only afterwards, so samples wait here for a while.
class GpuTracker {
 public:
  // `activity` is the text of wire::Kind::kGpuActivity.
  void add_activity(db::part::ProcessId process, std::string_view activity);

  // `moment` is on the monotonic clock.
  void add_sample(db::part::ProcessId process, const db::part::Sample& sample, Duration moment);

  void take(db::part::Rows& rows);

 private:
  struct Waiting {
    db::part::ProcessId process;
    db::part::Sample sample;
    Duration moment;
  };

  bool was_busy(const Waiting& waiting) const;

  std::map<std::string, IntervalSet> busy_by_uuid_;
  std::map<db::part::ProcessId, std::map<std::string, db::part::Gpu>> gpus_by_process_;
  std::deque<Waiting> waiting_;
  Duration latest_end_{};
  bool has_news_ = false;
};

}  // namespace nestprof::collector
