#pragma once

#include <map>
#include <set>
#include <vector>

#include "aggregate/mpi/sites.h"

namespace nestprof::aggregate::mpi {

struct Rank {
  std::optional<int> number;       // empty for a process that no launcher started
  std::map<Site, Duration> sites;  // over all its threads
  Duration in_calls{};             // their sum, without progress threads

  // Of the thread that is busiest outside MPI. An OpenMP worker that spins while another thread is
  // in MPI is not busy.
  const Thread* busiest = nullptr;
  Duration work{};  // sampled, so without the kernel's side of MPI's polling

  Duration outside{};  // the most that a thread spent outside MPI, sampled or not

  std::set<db::ProcessId> callers;  // its processes with time in MPI
};

// The ranks that were started together. One that was never sampled in MPI is there too.
struct World {
  int phase = 0;
  std::string step;
  std::vector<Rank> ranks;

  Duration in_calls() const;

  // Outside srun, launches have no step to tell them apart, and their ranks fall together.
  bool has_several_launches() const;
};

// All the selected threads of a run; empty if none of them was in MPI.
const std::vector<World>& worlds_of(const Analysis& analysis, const Measured& measured);

struct LeafTime {
  db::ContextId context{};
  const Leaf* leaf = nullptr;
  Duration time{};
};

// A thread's selected time that has stacks.
std::vector<LeafTime> sampled_leaves(const Analysis& analysis, const Measured& measured,
                                     const Thread& thread);

}  // namespace nestprof::aggregate::mpi
