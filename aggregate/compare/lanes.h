#pragma once

#include <vector>

#include "aggregate/tables/runs.h"

namespace nestprof::aggregate::compare {

// Threads of one phase that ran one after another. Where all threads live as long as the job, each
// is a lane. Without lanes, a program that starts new threads for each step would seem to cost
// nothing on its busiest one.
using Lane = std::vector<const Thread*>;
using Phase = std::vector<Lane>;

std::vector<Phase> lanes_of(const db::Profile& profile, const Run& run);

// The CPU time of the busiest lane, summed over phases.
Duration busiest_time(const db::Profile& profile, const Run& run);

// The most lanes that worked side by side.
int workers_of(const db::Profile& profile, const Run& run);

// 1 without a launcher.
std::int64_t ranks_of(const Run& run);

}  // namespace nestprof::aggregate::compare
