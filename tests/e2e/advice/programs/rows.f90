! Walks along the rows of an array that is stored by columns.
program rows
  implicit none
  real(8), allocatable :: a(:, :)
  real(8) :: now
  allocate (a(200 + command_argument_count(), 200), source=1d0)
  now = 0
  do while (now < 0.2)
    call relax(a, size(a, 1))
    call cpu_time(now)
  end do
  print *, a(1, 1)
end program

subroutine relax(a, n)
  implicit none
  integer :: n, i, j, step
  real(8) :: a(n, n - 1)
  do step = 1, 20
    do i = 1, n
      do j = 1, n - 1 ! across
        a(i, j) = 0.5d0 * a(i, j) + i
      end do
    end do
  end do
end subroutine
