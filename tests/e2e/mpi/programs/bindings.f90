! Rank 0 keeps the others waiting for 0.1 s of its CPU time through each of the three bindings.
subroutine dawdle(rank)
  integer, intent(in) :: rank
  real :: start, now
  call cpu_time(start)
  now = start
  do while (rank == 0 .and. now < start + 0.1)
    call cpu_time(now)
  end do
end subroutine

subroutine with_header(total)
  include 'mpif.h'
  integer :: total, error
  real(8) :: scratch(total * 131072)
  scratch(1) = total
  call MPI_Bcast(scratch, 1, MPI_REAL8, 0, MPI_COMM_WORLD, error)  ! mpif.h
  total = int(scratch(1))
end subroutine

subroutine with_module(total)
  use mpi
  integer :: total, mine, error
  mine = total
  call MPI_Allreduce(mine, total, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, error)  ! mpi
  total = total + error
end subroutine

subroutine with_f08(rank, total)
  use mpi_f08
  integer :: rank, total, mine
  mine = total
  call dawdle(rank)
  call MPI_Allreduce(mine, total, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD)  ! f08 with a buffer
  call dawdle(rank)
  call MPI_Barrier(MPI_COMM_WORLD)  ! f08 without
  total = total + 1
end subroutine

program bindings
  use mpi
  integer :: rank, total, error
  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  total = 1
  call dawdle(rank)
  call with_header(total)
  call dawdle(rank)
  call with_module(total)
  call with_f08(rank, total)
  call MPI_Finalize(error)
end program
