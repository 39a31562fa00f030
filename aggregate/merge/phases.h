#pragma once

#include <string>
#include <vector>

#include "db/types.h"

namespace nestprof::aggregate {

struct ProcessSpan {
  std::string step;  // empty outside srun
  Timestamp begin;
  Timestamp end;
  Duration busiest_thread{};  // CPU time
};

// Gives each process of a run the number of its phase. Steps that worked side by side share a
// phase; phases ran in turn, so their times add up.
std::vector<int> assign_phases(const std::vector<ProcessSpan>& processes);

}  // namespace nestprof::aggregate
