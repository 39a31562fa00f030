// MPI and OpenMP. Each rank prints "RANK HOST PID".
#include <mpi.h>
#include <stdio.h>
#include <unistd.h>

#include "work.h"

__attribute__((noinline)) static void compute(void) {
#pragma omp parallel num_threads(2)
  work_for(0.1);
}

int main(int argc, char** argv) {
  int provided = 0;
  int rank = 0;
  char host[256] = "";
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  gethostname(host, sizeof host - 1);
  compute();
  MPI_Barrier(MPI_COMM_WORLD);
  printf("%d %s %d\n", rank, host, getpid());
  return MPI_Finalize();
}
