#include <math.h>
#include <omp.h>
#include <stdio.h>

enum { kSize = 4096 };

static double field[kSize];

__attribute__((noinline)) static double divide_all(double total, int rounds) {
  for (int round = 0; round < rounds; ++round) {
    for (int i = 0; i < kSize; ++i) {
      total = field[i] + 1.5 / total;  // the hot line
    }
  }
  return total;
}

__attribute__((noinline)) static void fill(int rounds) {
  for (int round = 0; round < rounds; ++round) {
    for (int i = 0; i < kSize; ++i) field[i] = 2 + sin(i + field[i]);
  }
}

int main(void) {
  double total = 0;
  fill(1000);
#pragma omp parallel num_threads(2) reduction(+ : total)
  total += divide_all(1, omp_get_thread_num() == 0 ? 16000 : 2000);
  printf("%g\n", total);
}
