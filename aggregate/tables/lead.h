#pragma once

#include <string>
#include <vector>

#include "aggregate/tables/measure.h"

namespace nestprof::aggregate {

// How long the runs took and on what, in one sentence.
std::string size_sentence(const Analysis& analysis);

// That, and where the time went.
std::vector<std::string> lead(const Analysis& analysis);

}  // namespace nestprof::aggregate
