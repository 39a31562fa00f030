#pragma once

#include "aggregate/compare/compare.h"

namespace nestprof::aggregate::compare {

// Each hot loop through the builds that these profiles hold, in this order. For reading it has a
// row for each loop, and otherwise one for each loop in each build.
// Throws Error if no run ended well with samples, or the programs are not one.
Document history(const std::vector<db::Profile>& profiles, const Options& options);

}  // namespace nestprof::aggregate::compare
