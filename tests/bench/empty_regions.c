// Prints the nanoseconds that an empty parallel region takes, in the median of its batches.

#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

enum { kBatches = 31, kRegions = 4000 };

static int ascending(const void* a, const void* b) {
  return (*(const double*)a > *(const double*)b) - (*(const double*)a < *(const double*)b);
}

int main(void) {
  double batches[kBatches];
  for (int batch = 0; batch < kBatches; ++batch) {
    const double start = omp_get_wtime();
    for (int i = 0; i < kRegions; ++i) {
#pragma omp parallel
      __asm__ volatile("");
    }
    batches[batch] = omp_get_wtime() - start;
  }
  qsort(batches, kBatches, sizeof *batches, ascending);
  printf("%f\n", batches[kBatches / 2] * 1e9 / kRegions);
}
