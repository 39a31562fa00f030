// One loop with a slow line, a quick line, an inlined call and a library call.

#include <math.h>
#include <stdio.h>
#include <time.h>

static volatile double sink = 1;

static inline double halve_slowly(double x) {
  for (int i = 0; i < 4; ++i) x = x / (1 + sink);  // inlined
  return x;
}

static double thread_seconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

__attribute__((noinline)) static double mix(double x) {
  for (int i = 0; i < 20000; ++i) {                                         // loop
    x = sink / (sink + sink / (sink + sink / (sink + sink / (sink + x))));  // slow
    // A comment that is none of your business.
    x += pow(x, 0.37);  // library
  }
  return x;
}

__attribute__((noinline)) static double shrink(double x) {
  for (int i = 0; i < 20000; ++i) {  // outer
    x = 1 + halve_slowly(x);         // caller
  }
  return x;
}

int main(void) {
  double x = 1;
#pragma omp parallel num_threads(2) reduction(+ : x)  // more of your business
  while (thread_seconds() < 0.4) x = shrink(mix(x + 1));
  printf("%g\n", x);
  return 0;
}
