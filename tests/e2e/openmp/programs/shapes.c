// Constructs whose calls to the runtime an optimiser moves, copies, merges or leaves without a
// line. Each row that the omp table must have is marked with its kind and its calls.

#include <stdio.h>
#include <string.h>

enum { kSize = 4000 };
double a[kSize], b[kSize], total;
volatile int size = kSize, one = 1, steps = 3;

static inline double mix(double x, double y) { return 0.25 * x + 0.5 * y + 1; }

static inline void inlined(int n) {
#pragma omp for  // row: for 3
  for (int i = 0; i < n; ++i) b[i] = mix(b[i], a[i]);
}

__attribute__((noinline)) void orphaned(int n) {
#pragma omp for  // row: for 3
  for (int i = 0; i < n; ++i) a[i] = mix(a[i], 2);
}

__attribute__((noinline)) void stepping(int n, int count) {
#pragma omp parallel num_threads(2)  // row: parallel 1
  for (int step = 0; step < count; ++step) {
#pragma omp for  // row: for 3
    for (int i = 0; i < n; ++i) a[i] = mix(a[i], b[i]);
#pragma omp for schedule(static, 16)  // row: for 3
    for (int i = 0; i < n; ++i) b[i] = mix(a[i], b[i]);
    inlined(n);
    orphaned(n);
#pragma omp single  // row: single 3
    total = 0;
#pragma omp for reduction(+ : total)  // row: for 3
    for (int i = 0; i < n; ++i) total += a[i];
#pragma omp barrier                    // row: barrier 3
#pragma omp for schedule(dynamic, 64)  // row: for 3
    for (int i = 0; i < n; ++i) b[i] = mix(b[i], total);
#pragma omp critical  // row: critical 6
    a[0] += 1;
#pragma omp barrier  // row: barrier 3
#pragma omp single   // row: single 3
    a[1] = 2;
#pragma omp single  // row: single 3
    a[2] = 3;
  }
}

// The second thread has no iteration.
__attribute__((noinline)) void starved(int n) {
#pragma omp parallel num_threads(2)  // row: parallel 1
  {
#pragma omp for  // row: for 1
    for (int i = 0; i < n; ++i) a[i] = 0;
#pragma omp for  // row: for 1
    for (int i = 0; i < n; ++i) b[i] = a[i] + 1;
#pragma omp for  // row: for 1
    for (int i = 0; i < 1; ++i) a[i] = 5;
#pragma omp for ordered schedule(dynamic)  // row: for 1
    for (int i = 0; i < n; ++i) {
#pragma omp ordered  // row: ordered 1
      total = mix(total, a[i]);
    }
#pragma omp atomic
    total += 1;
  }
}

__attribute__((noinline)) void tasking(int n) {
#pragma omp parallel num_threads(2)  // row: parallel 1
  {
#pragma omp single  // row: single 1
    {
#pragma omp task  // row: task 1
      a[0] = mix(a[1], a[2]);
#pragma omp taskwait  // row: taskwait 1
      a[3] = a[0];
    }
#pragma omp atomic
    total += n;
  }
}

// GCC makes one call of the two barriers.
__attribute__((noinline)) void branching(int n, int is_first) {
#pragma omp parallel num_threads(2)  // branching
  {
    if (is_first) {
#pragma omp for
      for (int i = 0; i < n; ++i) a[i] = mix(a[i], b[i]);
    } else {
#pragma omp for
      for (int i = 0; i < n; ++i) b[i] = mix(a[i], 3) / b[i];
    }
#pragma omp atomic
    total += 1;
  }
}

int main(int argc, char** argv) {
  if (argc > 1 && strcmp(argv[1], "branching") == 0) {
    for (int i = 0; i < 4; ++i) branching(size, i % 2);
  } else {
    stepping(size, steps);
    starved(one);
    tasking(one);
  }
  printf("%d\n", total > 0);
}
