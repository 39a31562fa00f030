#include "collector/interval_set.h"

#include <algorithm>

namespace nestprof::collector {

void IntervalSet::add(Duration start, Duration end) {
  start = std::max(start, horizon_);
  if (end <= start) return;
  auto piece = ends_by_start_.upper_bound(start);
  if (piece != ends_by_start_.begin() && std::prev(piece)->second >= start) --piece;
  for (; piece != ends_by_start_.end() && piece->first <= end;
       piece = ends_by_start_.erase(piece)) {
    start = std::min(start, piece->first);
    end = std::max(end, piece->second);
    length_ -= piece->second - piece->first;
  }
  ends_by_start_.emplace_hint(piece, start, end);
  length_ += end - start;
  if (ends_by_start_.size() > max_pieces_) {
    horizon_ = ends_by_start_.begin()->second;
    ends_by_start_.erase(ends_by_start_.begin());
  }
}

bool IntervalSet::contains(Duration moment) const {
  const auto after = ends_by_start_.upper_bound(moment);
  return after != ends_by_start_.begin() && moment < std::prev(after)->second;
}

}  // namespace nestprof::collector
