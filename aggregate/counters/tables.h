#pragma once

#include "aggregate/table.h"
#include "aggregate/tables/measure.h"

namespace nestprof::aggregate::counters {

Table counters_table(const Analysis& analysis);
Table totals_table(const Analysis& analysis);
Table regions_table(const Analysis& analysis);
Table metrics_table(const Analysis& analysis);

}  // namespace nestprof::aggregate::counters
