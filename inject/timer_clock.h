#pragma once

#include <cstdint>

// The engine for where perf is denied: a CPU-time timer per thread, whose signal handler copies
// registers and stack into a ring. Every call is about the calling thread.
namespace nestprof::inject {

// Starts sampling. Returns the ring's descriptor, for the collector, or -1.
long start_timer_clock(std::int64_t period_nanoseconds, std::uint32_t stack_bytes);

void stop_timer_clock();

// In the child of a fork, which inherits neither the timer nor the ring.
void forget_timer_clock();

}  // namespace nestprof::inject
