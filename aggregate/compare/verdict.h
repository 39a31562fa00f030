#pragma once

#include "aggregate/compare/changes.h"

// A comparison in sentences.
namespace nestprof::aggregate::compare {

// The verdict, and then what was compared.
std::vector<std::string> verdict_lines(const Comparison& comparison);

// Why it may be less sure than it looks.
std::vector<std::string> caveats(const Comparison& comparison);

}  // namespace nestprof::aggregate::compare
