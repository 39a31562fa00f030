// Rank 1 waits in a barrier while rank 0 works.
#include <mpi.h>
#include <time.h>

int main(int argc, char** argv) {
  int rank = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  const clock_t end = clock() + CLOCKS_PER_SEC / 2;
  while (rank == 0 && clock() < end) continue;
  MPI_Barrier(MPI_COMM_WORLD);
  return MPI_Finalize();
}
