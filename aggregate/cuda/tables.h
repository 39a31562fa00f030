#pragma once

#include "aggregate/table.h"
#include "aggregate/tables/measure.h"

namespace nestprof::aggregate::cuda {

Table api_table(const Analysis& analysis);
Table kernels_table(const Analysis& analysis);
Table transfers_table(const Analysis& analysis);
Table ranges_table(const Analysis& analysis);

}  // namespace nestprof::aggregate::cuda
