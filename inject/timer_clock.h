#pragma once

#include <csignal>
#include <cstdint>

// The engine for where perf is denied: a CPU-time timer per thread, whose signal handler copies
// registers and stack into a ring. Calls are about the calling thread, unless they say otherwise.
namespace nestprof::inject {

// Its default action is to ignore it, so a program that resets all its handlers comes to no harm.
// It also leaves SIGPROF to the program.
inline constexpr int kTimerSignal = SIGURG;

// Starts sampling. Returns the ring's descriptor, for the collector, or -1.
long start_timer_clock(std::int64_t period_nanoseconds, std::uint32_t stack_bytes);

void stop_timer_clock();

// In the child of a fork, which inherits neither the timers nor the ring.
void forget_timer_clock();

// The timer stands still while its signal is blocked. Left pending, the signal would come out of
// the program's sigwait or signalfd, or cut its ppoll or sigsuspend short.
void suspend_timer_clock();
void resume_timer_clock();

// From now on, on all threads, the handler runs on the stack that it interrupts. Call this before
// the program sets a signal stack: one that serves only for crashes may be shared or long gone.
void avoid_signal_stacks();

// The program is about to set this action for the signal. If that is a handler of its own, the
// timers of all threads end for good, and the result is true.
bool yield_timer_signal(const struct sigaction& action);

}  // namespace nestprof::inject
