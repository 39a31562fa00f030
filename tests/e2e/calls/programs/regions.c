// One parallel region that is opened from two places, and nested ones.
#include <omp.h>

#include "work.h"

#define OPAQUE __attribute__((noinline))

OPAQUE void kernel(double seconds) { work_for(seconds); }

OPAQUE void sweep(double seconds) {
#pragma omp parallel num_threads(2)
  {
    kernel(seconds);
    sink = 0;  // here and below, so that the call is no jump
  }
  sink = 0;
}

OPAQUE void set_up(void) {
  sweep(0.1);
  sink = 0;
}

OPAQUE void solve(void) {
  sweep(0.3);
  sink = 0;
}

OPAQUE void inner(double seconds) {
#pragma omp parallel num_threads(2)
  work_for(seconds);
  sink = 0;
}

OPAQUE void outer(double seconds) {
#pragma omp parallel num_threads(2)
  {
    inner(seconds);
    sink = 0;
  }
  sink = 0;
}

// The opening thread works before the region, and not in it.
OPAQUE void delegate(double seconds) {
  work_for(seconds / 2);
#pragma omp parallel num_threads(2)
  if (omp_get_thread_num() == 1) work_for(seconds);
  sink = 0;
}

int main(void) {
  omp_set_max_active_levels(2);
  set_up();
  solve();
  outer(0.1);
  delegate(0.1);
  return 0;
}
