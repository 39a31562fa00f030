#pragma once

#include "aggregate/table.h"
#include "aggregate/tables/measure.h"

namespace nestprof::aggregate::imported {

// Takes out of a table what the logs of imported runs did not record, and shows counts where they
// stand in for times. Every table passes through here on its way to a user.
Table as_recorded(const Analysis& analysis, Table table);

}  // namespace nestprof::aggregate::imported
