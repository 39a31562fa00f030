// Call paths whose times are known: the program works for set amounts of CPU time.
#include <math.h>

#include "work.h"

#define OPAQUE __attribute__((noinline))

static volatile int twice = 2;

OPAQUE void kernel(double seconds) { work_for(seconds); }

OPAQUE void set_up(void) {
  kernel(0.2);
  sink = 0;  // here and below, so that the call is no jump
}

__attribute__((always_inline)) static inline void advance(void) {
  kernel(0.2);  // the call in advance
}

OPAQUE void solve(void) {
  for (int step = 0; step < twice; ++step) {  // the steps
    advance();                                // the call of advance
  }
}

OPAQUE void descend(int levels) {
  if (levels > 0) descend(levels - 1);
  kernel(0.05);
  sink = 0;
}

OPAQUE void powers(void) {
  const double end = cpu_seconds() + 0.3;
  while (cpu_seconds() < end) {
    for (int i = 0; i < 100000; ++i) sink = pow(1.5 + i, 0.3);  // the powers
  }
}

int main(void) {
  set_up();
  solve();
  descend(twice + 1);
  powers();
  return 0;
}
