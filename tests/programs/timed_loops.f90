! The Fortran twin of timed_loops.c.
program timed_loops
  use iso_c_binding
  use omp_lib
  implicit none
  interface
    integer(c_int) function gettid() bind(c)
      import :: c_int
    end function
    subroutine clock_gettime(clock, now) bind(c)
      import :: c_int, c_long
      integer(c_int), value :: clock
      integer(c_long) :: now(2)
    end subroutine
  end interface
  integer, parameter :: chunk = 400000
  real(8), volatile :: sink = 0
  real(8) :: unit, x, start, middle, finish
  character(32) :: argument
  integer :: i

  call get_command_argument(1, argument)
  read (argument, *) unit
  !$omp parallel private(x, start, middle, finish, i)
  x = sink
  start = cpu_seconds()
  middle = start
  do while (middle - start < unit*(omp_get_thread_num() + 1))
    do i = 1, chunk  ! loop: uneven
      x = x*0.5d0 + 1
    end do
    middle = cpu_seconds()
  end do
  finish = middle
  do while (finish - middle < unit)
    do i = 1, chunk  ! loop: even
      x = x*0.25d0 + 3
    end do
    finish = cpu_seconds()
  end do
  sink = x
  print *, gettid(), 'uneven', middle - start, gettid(), 'even', finish - middle
  !$omp end parallel

contains

  real(8) function cpu_seconds()
    integer(c_int), parameter :: thread_clock = 3
    integer(c_long) :: now(2)
    call clock_gettime(thread_clock, now)
    cpu_seconds = now(1) + now(2)*1d-9
  end function
end program
