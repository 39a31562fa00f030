! Tells what it measured, as stopwatch.h does.
program loops
  use, intrinsic :: iso_c_binding, only: c_int
  use omp_lib
  implicit none
  interface
    integer(c_int) function usleep(microseconds) bind(c)
      import :: c_int
      integer(c_int), value :: microseconds
    end function
  end interface
  integer, parameter :: calls = 3
  integer :: step, i, region_line, loop_line
  real(8) :: work(0:1), spent(0:1), start

  work = 0
  spent = 0
  do step = 1, calls
    region_line = __LINE__ + 1
    !$omp parallel num_threads(2) private(start)
    start = omp_get_wtime()
    if (omp_get_thread_num() == 0) loop_line = __LINE__ + 1
    !$omp do schedule(static)
    do i = 0, 1
      work(i) = work(i) + nap(60 - 50 * i)
    end do
    !$omp end do
    spent(omp_get_thread_num()) = spent(omp_get_thread_num()) + omp_get_wtime() - start
    !$omp end parallel
    start = nap(40)
  end do
  call tell('parallel', region_line)
  call tell('for', loop_line)

contains

  real(8) function nap(milliseconds)
    integer, intent(in) :: milliseconds
    nap = omp_get_wtime()
    if (usleep(1000 * milliseconds) /= 0) error stop 'interrupted'
    nap = omp_get_wtime() - nap
  end function

  subroutine tell(construct, line)
    character(*), intent(in) :: construct
    integer, intent(in) :: line
    print '(3a,i0,a,i0,2(a,f9.6),a)', '{"construct":"', construct, '","line":', line, &
      ',"calls":', calls, ',"work":', sum(work), ',"wait":', sum(spent) - sum(work), '}'
  end subroutine
end program
