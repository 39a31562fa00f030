#pragma once

#include <optional>

#include "aggregate/tables/measure.h"

namespace nestprof::aggregate {

// How long at least one thread was in a CUDA call that synchronises or copies: the most of any
// process. Empty if CUDA was not traced.
std::optional<Duration> gpu_wait_time(const Analysis& analysis, const Measured& measured);

}  // namespace nestprof::aggregate
