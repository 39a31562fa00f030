#pragma once

#include "aggregate/table.h"
#include "aggregate/tables/measure.h"

namespace nestprof::aggregate::calls {

Table calls_table(const Analysis& analysis);

// Without the slightest paths, which are most of the rows.
Table main_calls_table(const Analysis& analysis);

}  // namespace nestprof::aggregate::calls
