#pragma once

#include "aggregate/tables/topic.h"

namespace nestprof::aggregate::cuda {

// Only about calls that the user's own code made: a library's are not theirs to change, and
// libraries probe with calls that they expect to fail.
std::vector<Finding> findings(const Analysis& analysis, const Measured& measured);

}  // namespace nestprof::aggregate::cuda
