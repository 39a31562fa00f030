#pragma once

#include <string_view>

#include "inject/wire.h"

// What the collector is told as a process lives. After any failure these go quiet for good, and
// none of them changes errno.
namespace nestprof::inject {

// Starts profiling, unless this is a launcher. Only the first call counts: it is the library's
// constructor, unless another library's constructor makes a thread before.
void start_process();

// From the constructor alone, since a plug-in may call back into `start_process`.
void start_plugins();

// For srun, whose arguments only the constructor is given.
void prepare_launcher(int argc, char** argv);

bool is_profiling();
bool wants_trace();
void start_thread();

// Waits until the collector has it, so that it is not overtaken by the end of the process.
bool ask_collector(wire::Kind kind, int descriptor, std::string_view text);

// Has the collector unwind what it holds while the libraries are as they were sampled.
void sync_mappings();

enum class Ending { kOrderly, kAbrupt };

// Harmless in the child of a vfork. An abrupt end is async-signal-safe.
void end_process(Ending ending);

}  // namespace nestprof::inject
