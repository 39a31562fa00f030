#pragma once

#include <memory>

#include "collector/sampling/source.h"
#include "db/descriptor.h"

namespace nestprof::collector {

// Maps the ring that a thread's timer fills. Null if `file` is not one.
std::unique_ptr<SampleSource> open_timer_source(const Descriptor& file, std::size_t stack_bytes);

}  // namespace nestprof::collector
