// Works for the same time in three phases, and marks the middle one with MPI_Pcontrol.
#include <mpi.h>

#include "work.h"

static void region(void) {
#pragma omp parallel num_threads(2)
  work_for(0.05);
}

__attribute__((noipa)) static void set_up(void) { work_for(0.2); }
__attribute__((noipa)) static void solve(void) { work_for(0.2); }
__attribute__((noipa)) static void write_out(void) { work_for(0.2); }

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  set_up();
  region();
  MPI_Pcontrol(1);
  solve();
  region();
  MPI_Pcontrol(0);
  write_out();
  region();
  return MPI_Finalize();
}
