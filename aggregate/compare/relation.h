#pragma once

#include "aggregate/compare/build.h"
#include "aggregate/compare/match.h"

namespace nestprof::aggregate::compare {

// Throws Error if so little is matched that these cannot be builds of one program.
void require_one_program(const Build& base, const Build& now, const Matches& matches);

}  // namespace nestprof::aggregate::compare
