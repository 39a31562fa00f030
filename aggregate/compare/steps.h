#pragma once

#include "aggregate/compare/judge.h"
#include "aggregate/compare/tracks.h"

namespace nestprof::aggregate::compare {

// For each track, the builds at which its time stepped, each with the change in percent.
using Steps = std::map<std::size_t, double>;
std::vector<Steps> find_steps(const std::vector<Build>& builds, const std::vector<Track>& tracks,
                              const Limits& limits);

}  // namespace nestprof::aggregate::compare
