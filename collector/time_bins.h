#pragma once

#include <map>
#include <tuple>

#include "db/part/records.h"

namespace nestprof::collector {

// Counts CPU time by process, function and time. The bins double in width whenever 64 no longer
// cover the step, so their number follows the code touched, not the duration. They lie on a grid
// that starts in 1970, so that those of all hosts and steps nest without being cut.
class TimeBins {
 public:
  // The step began at `start`, and is sampled once in each `period` of CPU time.
  TimeBins(Timestamp start, Duration period);

  Duration width() const { return width_; }

  // `function` is any frame in the function, with the sample's callers.
  void add_sample(db::part::ProcessId process, db::part::FrameId function, Timestamp moment,
                  Duration time);

  // For time of which it is only known that it passed between two moments.
  void spread(db::part::ProcessId process, db::part::TimeSource source, Timestamp from,
              Timestamp to, Duration time);

  // Moves into `rows` the counts that are new since the last call.
  void take(db::part::Rows& rows);

 private:
  using Key = std::tuple<db::part::ProcessId, db::part::TimeSource,
                         std::optional<db::part::FrameId>, Timestamp>;

  void widen_to_reach(Timestamp moment);
  Timestamp bin_of(Timestamp moment) const { return moment - moment.time_since_epoch() % width_; }

  Timestamp start_;
  Duration width_;
  std::map<Key, Duration> counts_;
};

}  // namespace nestprof::collector
