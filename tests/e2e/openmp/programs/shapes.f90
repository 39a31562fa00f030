! As shapes.c. gfortran gives a loop's barrier the line of the statement before the directive.
subroutine sweep(a, b, n, steps)
  implicit none
  integer, intent(in) :: n, steps
  real(8), intent(inout) :: a(n, n), b(n, n)
  real(8) :: total
  integer :: i, j, step
  !$omp parallel num_threads(2) private(step) ! row: parallel 1
  do step = 1, steps
    !$omp do ! row: for 3
    do j = 1, n
      do i = 1, n
        a(i, j) = 0.5 * b(i, j) + 1
      end do
    end do
    !$omp do schedule(static, 4) ! row: for 3
    do j = 1, n
      b(:, j) = a(:, j)
    end do
    !$omp end do
    if (step > 1) then
      !$omp do collapse(2) ! row: for 2
      do j = 1, n
        do i = 1, n
          a(i, j) = sqrt(b(i, j))
        end do
      end do
    end if
    !$omp single ! row: single 3
    total = 0
    !$omp end single
    !$omp do schedule(guided) reduction(+:total) ! row: for 3
    do j = 1, n
      total = total + a(1, j)
    end do
    !$omp critical ! row: critical 6
    b(1, 1) = b(1, 1) + 1
    !$omp end critical
    !$omp barrier ! row: barrier 3
    !$omp sections ! row: sections 3
    a(1, 1) = 1
    !$omp section
    a(2, 2) = 2
    !$omp end sections
  end do
  !$omp end parallel
  !$omp parallel do num_threads(2) schedule(dynamic) ! row: parallel 1
  do j = 1, n
    a(j, j) = total
  end do
end subroutine

program shapes
  implicit none
  real(8) :: a(64, 64) = 1, b(64, 64) = 2
  integer, volatile :: n = 64, steps = 3
  call sweep(a, b, n, steps)
  print *, a(3, 3)
end program
