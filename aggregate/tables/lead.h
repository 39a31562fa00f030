#pragma once

#include <string>
#include <vector>

#include "aggregate/tables/measure.h"

namespace nestprof::aggregate {

// How long the runs took and on what, in one sentence.
std::string size_sentence(const Analysis& analysis);

// That, and where the time went.
std::vector<std::string> lead(const Analysis& analysis);

// The functions that hold a thread longest, over all runs.
std::vector<db::ScopeId> hottest_functions(const Analysis& analysis, std::size_t most);

}  // namespace nestprof::aggregate
