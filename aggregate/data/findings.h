#pragma once

#include "aggregate/data/rows.h"
#include "aggregate/tables/topic.h"

namespace nestprof::aggregate::data {

// At most one finding about a row's copies and allocations, since one change cures them all, and
// one about what it left on the device. `elapsed` is the run's.
std::vector<Finding> find_faults(const DataRow& row, std::optional<Duration> elapsed);

}  // namespace nestprof::aggregate::data
