#pragma once

#include "aggregate/page/page.h"
#include "aggregate/tables/code_index.h"

namespace nestprof::page {

// One run of the `activity` table, as a few series: its largest functions and runtimes, and the
// rest.
Activity activity_of(const Table& activity, const aggregate::CodeIndex& code, int run);

}  // namespace nestprof::page
