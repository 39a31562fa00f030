// One region whose body does whatever it is given, and a region that is not parallel.
#include "work.h"

#define OPAQUE __attribute__((noinline))

static volatile int never;

OPAQUE void fill(void) { work_for(0.1); }

OPAQUE void relax(void) { work_for(0.2); }

OPAQUE void on_all_threads(void (*volatile work)(void)) {
#pragma omp parallel num_threads(2)
  {
    work();
    sink = 0;  // here and below, so that the call is no jump
  }
  sink = 0;
}

OPAQUE void set_up(void) {
  on_all_threads(fill);
  sink = 0;
}

OPAQUE void solve(void) {
  on_all_threads(relax);
  sink = 0;
}

OPAQUE void alone(void) {
#pragma omp parallel if (never)
  {
    fill();
    sink = 0;
  }
  sink = 0;
}

int main(void) {
  set_up();
  solve();
  alone();
  return 0;
}
