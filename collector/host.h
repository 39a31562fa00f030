#pragma once

#include <string>

#include "db/part/records.h"

namespace nestprof::collector {

// A node's row with the facts of this machine filled in.
db::part::Node describe_host();

// Why threads fell back from perf, given the error that it gave, and what to do about it.
db::part::Notice perf_notice(int perf_errno, bool has_timer);

}  // namespace nestprof::collector
