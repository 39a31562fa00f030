#pragma once

#include <optional>
#include <string>

#include "collector/environment.h"

namespace nestprof::collector {

// If this `nestprof run` is one of several copies that srun or mpirun started: a key that they all
// arrive at, and that no other launch has. `parent_arguments` is the command line of its parent.
std::optional<std::string> shared_run_key(const Environment& environment,
                                          const std::vector<std::string>& parent_arguments);

std::string random_run_key();

}  // namespace nestprof::collector
