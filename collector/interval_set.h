#pragma once

#include <cstddef>
#include <map>

#include "db/types.h"

namespace nestprof::collector {

// The union of intervals that arrive roughly in order. It remembers only the latest pieces; what
// arrives for a time before those is left out, since it may have been counted already.
class IntervalSet {
 public:
  explicit IntervalSet(std::size_t max_pieces = 1 << 18) : max_pieces_(max_pieces) {}

  void add(Duration start, Duration end);
  bool contains(Duration moment) const;
  Duration length() const { return length_; }

 private:
  std::size_t max_pieces_;
  std::map<Duration, Duration> ends_by_start_;
  Duration length_{};
  Duration horizon_{};
};

}  // namespace nestprof::collector
