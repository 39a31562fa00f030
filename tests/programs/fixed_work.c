// fixed_work CHUNKS: does a fixed amount of work on every thread, and prints the wall time of it.
// The threads meet after each chunk, so that delaying one delays all, as in a real solver.
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

#include "work.h"

int main(int argc, char** argv) {
  const int chunks = argc > 1 ? atoi(argv[1]) : 1000;
  const double start = omp_get_wtime();
#pragma omp parallel
  for (int chunk = 0; chunk < chunks; ++chunk) {
    double x = sink;
    for (int i = 0; i < kChunk; ++i) x = x * 0.5 + 1;
    sink = x;
#pragma omp barrier
  }
  printf("%f\n", omp_get_wtime() - start);
  return 0;
}
