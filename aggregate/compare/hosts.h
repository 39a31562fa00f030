#pragma once

#include "aggregate/compare/build.h"

namespace nestprof::aggregate::compare {

// A sentence, if the ranks on one host took longer than in the base build and the others did not.
std::optional<std::string> slow_host(const Build& base, const Build& now, double threshold);

}  // namespace nestprof::aggregate::compare
