#pragma once

#include <time.h>

// The calling thread's CPU time. Programs work for an amount of this, not of wall time, so a busy
// machine changes how long a test takes and not what it sees.
static inline double cpu_seconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

// About a millisecond of a chain of floating-point operations: long beside a read of the clock.
enum { kChunk = 400000 };
static volatile double sink;

// Works in the function that it is inlined into.
__attribute__((always_inline)) static inline void work_for(double seconds) {
  const double end = cpu_seconds() + seconds;
  double x = sink;
  while (cpu_seconds() < end) {
    for (int i = 0; i < kChunk; ++i) x = x * 0.5 + 1;
  }
  sink = x;
}
