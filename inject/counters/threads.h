#pragma once

#include <string_view>

// Counts PAPI events on each thread. These keep errno, and do nothing until `start_counters` has
// succeeded.
namespace nestprof::inject {

// Holds the events, separated by commas, with named sets expanded.
inline constexpr const char* kCountersVariable = "SLURM_NESTPROF_COUNTERS";

// Once the collector knows the process. Starts the calling thread's counters too.
void start_counters(const char* events, std::string_view library_folder);

// Once the collector knows the thread, and before it hears of its end.
void start_thread_counters();
void end_thread_counters();

// In the child, once the collector knows it.
void restart_counters_after_fork();

// Reads the counters of all threads that are left, while the process is still profiled.
void end_counters(bool from_signal_safe_context);

}  // namespace nestprof::inject
