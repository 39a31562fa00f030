! Pauses the collection, through the mpi_f08 module, before all its work.
program phases
  use mpi_f08
  implicit none
  real :: start, now

  call MPI_Init()
  call MPI_Pcontrol(0)
  call cpu_time(start)
  now = start
  do while (now - start < 0.5)
    call cpu_time(now)
  end do
  call MPI_Finalize()
end program
