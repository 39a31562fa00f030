#pragma once

#include "inject/services.h"

namespace nestprof::cuda {

// Subscribes to CUPTI for the rest of the process's life, or leaves a notice of why it cannot.
void start_tracing(const inject::Services& services);

}  // namespace nestprof::cuda
