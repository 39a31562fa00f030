#pragma once

#include "aggregate/table.h"
#include "aggregate/tables/measure.h"

namespace nestprof::aggregate::data {

Table data_table(const Analysis& analysis);

// A sentence with the totals, and the rows that moved the most.
void add_to_overview(const Analysis& analysis, Document& document);

}  // namespace nestprof::aggregate::data
