! Start-up and time steps share a region. It prints the CPU time of the steps.
module Physics
contains
  subroutine Sweep(n, total)
    integer, intent(in) :: n
    real(8), intent(inout) :: total
    integer :: i
    !$omp parallel do num_threads(2) reduction(+:total)
    do i = 1, n
      total = total + sqrt(real(i, 8)) / (i + 1)
    end do
  end subroutine

  subroutine Time_Steps(total)
    real(8), intent(inout) :: total
    integer :: step
    do step = 1, 3
      call Sweep(40000000, total)
    end do
  end subroutine
end module

program steps
  use Physics
  real(8) :: total = 0, before, after
  call Sweep(60000000, total)
  call cpu_time(before)
  call Time_Steps(total)
  call cpu_time(after)
  print '(f12.6)', after - before
  if (total < 0) stop 1
end program
