#pragma once

#include <utility>
#include <vector>

#include "db/part/records.h"

namespace nestprof::collector {

// The events of all processes of a part, up to its limit.
class EventLog {
 public:
  explicit EventLog(const db::part::Node& node)
      : origin_(node.started_at), room_(node.trace_limit) {}

  // What the events' starts count from.
  Timestamp origin() const { return origin_; }
  bool is_full() const { return room_ <= 0; }

  void add(const db::part::Event& event) {
    events_.push_back(event);
    --room_;
  }

  // Moves into `rows` the events that are new since the last call.
  void take(db::part::Rows& rows) { rows.events = std::exchange(events_, {}); }

 private:
  Timestamp origin_;
  std::int64_t room_;
  std::vector<db::part::Event> events_;
};

}  // namespace nestprof::collector
