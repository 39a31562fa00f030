// Rank 0 keeps the others waiting for 0.1 s of its CPU time in each of five functions.
#include <mpi.h>

#include "tests/programs/work.h"

static int rank;

static void dawdle(void) {
  if (rank == 0) work_for(0.1);
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm world = MPI_COMM_WORLD;
  MPI_Datatype type = MPI_INT;
  MPI_Comm_rank(world, &rank);
  const int peer = rank ^ 1;
  int out = rank;
  int in = 0;
  MPI_Request requests[2];
  MPI_Status statuses[2];

  dawdle();
  MPI_Allreduce(&out, &in, 1, type, MPI_SUM, world);  // MPI_Allreduce
  dawdle();
  MPI_Barrier(world);  // MPI_Barrier
  dawdle();
  MPI_Irecv(&in, 1, type, peer, 0, world, &requests[0]);
  MPI_Isend(&out, 1, type, peer, 0, world, &requests[1]);
  MPI_Waitall(2, requests, statuses);  // MPI_Waitall
  dawdle();
  if (rank < peer) MPI_Send(&out, 1, type, peer, 1, world);
  if (rank > peer) MPI_Recv(&in, 1, type, peer, 1, world, statuses);  // MPI_Recv
  dawdle();
  MPI_Sendrecv(&out, 1, type, peer, 2, &in, 1, type, peer, 2, world, statuses);  // MPI_Sendrecv
  MPI_Finalize();
  return 0;
}
