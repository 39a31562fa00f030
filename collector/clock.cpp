#include "collector/clock.h"

#include <algorithm>

namespace nestprof::collector {
namespace {

// Losing the core between the two readings makes the result too early, so the latest is the best.
Timestamp start_of_monotonic_clock() {
  Timestamp best = Timestamp::min();
  for (int attempt = 0; attempt < 5; ++attempt) {
    const Timestamp day = std::chrono::system_clock::now();
    best = std::max(best, day - monotonic_now());
  }
  return best;
}

}  // namespace

Timestamp time_of_day(Duration monotonic) {
  static const Timestamp kStart = start_of_monotonic_clock();
  return kStart + monotonic;
}

}  // namespace nestprof::collector
