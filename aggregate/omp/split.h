#pragma once

#include <unordered_map>

#include "aggregate/tables/runs.h"

namespace nestprof::aggregate::omp {

// Wall time, in four parts that add up.
struct Split {
  Duration serial{};
  Duration work{};
  Duration wait{};
  Duration overhead{};

  Duration total() const { return serial + work + wait + overhead; }
  std::optional<double> balanced_speedup() const;
};

// A process that ran parallel regions.
struct Process {
  const Thread* primary = nullptr;  // the thread that led regions for longest
  int team_size = 0;                // the largest
  Timestamp begin;
  Timestamp end;
  Split split;
};

// What the outermost regions of a run's selected threads come to.
struct Regions {
  Regions(const db::Profile& profile, const Run& run);

  // The processes' splits in sum, scaled to the time during which any of them ran: the mean of
  // ranks that ran together, and the sum of programs that ran in turn. Empty without a process.
  std::optional<Split> split() const;

  // Zero for a thread that was in no region.
  Duration work_of(const Thread& thread) const;

  std::vector<Process> processes;
  std::unordered_map<db::ThreadId, Duration> work;
};

}  // namespace nestprof::aggregate::omp
