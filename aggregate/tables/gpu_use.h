#pragma once

#include "aggregate/tables/topic.h"

namespace nestprof::aggregate {

// Of the busiest GPU; empty if the run saw none.
std::optional<Duration> gpu_busy_time(const Analysis& analysis, const Run& run);

}  // namespace nestprof::aggregate
