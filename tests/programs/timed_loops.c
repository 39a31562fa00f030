// Prints "TID LOOP SECONDS" for two loops on each thread, from the thread's own clock.
// Thread N works (N + 1) times as long in the first loop, and all work alike in the second.
#define _GNU_SOURCE
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "work.h"

int main(int argc, char** argv) {
  const double unit = argc > 1 ? atof(argv[1]) : 0.3;
#pragma omp parallel
  {
    double x = sink;
    const double start = cpu_seconds();
    double middle = start;
    while (middle - start < unit * (omp_get_thread_num() + 1)) {
      for (int i = 0; i < kChunk; ++i) {  // loop: uneven
        x = x * 0.5 + 1;
      }
      middle = cpu_seconds();
    }
    double end = middle;
    while (end - middle < unit) {
      for (int i = 0; i < kChunk; ++i) {  // loop: even
        x = x * 0.25 + 3;
      }
      end = cpu_seconds();
    }
    sink = x;
    printf("%d uneven %f\n%d even %f\n", gettid(), middle - start, gettid(), end - middle);
  }
  return 0;
}
