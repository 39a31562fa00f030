#pragma once

#include <map>

#include "aggregate/table.h"
#include "aggregate/tables/measure.h"
#include "aggregate/timeline/axis.h"

namespace nestprof::aggregate {

// The CPU time of each function and category, in each bin of an axis.
using Activity = std::map<std::pair<db::ScopeId, db::Category>, std::vector<Duration>>;

// Of the processes of Run::threads. Run::under makes no difference.
Activity read_activity(const db::Database& database, const Run& run, const Axis& axis);

// A row for each run, time bin, function and category with CPU time. The bins do not know who
// called a function, so under --under there are none.
Table activity_table(const Analysis& analysis);

}  // namespace nestprof::aggregate
