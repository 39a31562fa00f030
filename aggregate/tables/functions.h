#pragma once

#include "aggregate/table.h"
#include "aggregate/tables/measure.h"

namespace nestprof::aggregate {

// What stands for all the time in a runtime; empty if the category is none.
std::string_view runtime_name(db::Category category);

// A function, or all of a runtime: its inner functions mean nothing to its user, and in a stripped
// library they have no names.
struct HotFunction {
  std::string name;
  std::string module;
  std::vector<Tally> tallies;  // beside Analysis::runs
};

// Those that hold a thread longest, over all runs.
std::vector<HotFunction> hottest_functions(const Analysis& analysis, std::size_t most);

Table hottest_functions_table(const Analysis& analysis, std::size_t most);

}  // namespace nestprof::aggregate
