// late RANK: every rank solves for 0.1 s of CPU time, and RANK takes 0.3 s more, for which
// the others wait in a function with a large frame. Each prints its rank and its CPU time there.
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

#include "tests/programs/work.h"

enum { kSteps = 4 };

__attribute__((noinline)) void solve(double seconds) {
  for (const double end = cpu_seconds() + seconds; cpu_seconds() < end;) {
    for (int i = 0; i < kChunk; ++i) sink = sink * 0.5 + 1;  // solve
  }
}

__attribute__((noinline)) void refine(double seconds) {
  for (const double end = cpu_seconds() + seconds; cpu_seconds() < end;) {
    for (int i = 0; i < kChunk; ++i) sink = sink * 0.25 + 2;  // refine
  }
}

__attribute__((noinline)) double reduce(int step) {
  double scratch[1 << 17];
  scratch[step] = sink;
  double total = 0;
  MPI_Allreduce(&scratch[step], &total, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);  // reduce
  return total;
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  const int is_late = rank == atoi(argv[1]);
  double waited = 0;
  for (int step = 0; step < kSteps; ++step) {
    solve(0.1 / kSteps);
    if (is_late) refine(0.3 / kSteps);
    const double start = cpu_seconds();
    sink = reduce(step);
    waited += cpu_seconds() - start;
  }
  printf("%d %f\n", rank, waited);
  MPI_Finalize();
  return 0;
}
