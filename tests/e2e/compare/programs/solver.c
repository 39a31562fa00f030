// Three loops that each work for a set CPU time, in every thread. The tests edit and rebuild it.

#include <stdlib.h>
#include <time.h>

#ifndef SLOWER
#define SLOWER 1
#endif

volatile double heat = 1, mass = 2, speed = 3;

static double cpu_seconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

#define BEFORE(end) ((i & 0x1ffff) != 0 || cpu_seconds() < (end))

__attribute__((noinline)) static void diffuse(double seconds) {
  const double end = cpu_seconds() + seconds;
  double x = heat;
  for (long i = 1; BEFORE(end); ++i) x = 0.5 * x + 1;  // diffuse
  heat = x;
}

__attribute__((noinline)) static void advect(double seconds) {
  const double middle = cpu_seconds() + seconds;
  double flux = mass;
  for (long i = 1; BEFORE(middle); ++i) flux = flux / 3 + 7;  // advect
  const double last = cpu_seconds() + seconds;
  for (long i = 1; BEFORE(last); ++i) flux = (flux - speed) * 0.25;  // limit
  mass = flux;
}

int main(int argc, char** argv) {
  const double seconds = argc > 1 ? atof(argv[1]) : 0.06;
#pragma omp parallel  // region
  {
    diffuse(seconds * SLOWER);
    advect(seconds);
  }
  return argc > 2 ? atoi(argv[2]) : 0;
}
