! The marks are as in marked.c. It is compiled, never run.
module kernels
  implicit none
contains
  subroutine stencil(n, a, b)
    integer, intent(in) :: n
    real(8) :: a(n, n), b(n, n)
    integer :: j, k
    !$OMP PARALLEL
    !$OMP DO
    DO k = 2, n ! @outer
      !$OMP SIMD
      DO j = 2, n ! @inner
        a(j, k) = b(j - 1, k) + &
                  b(j, k - 1)
      ENDDO
    ENDDO
    !$OMP END DO
    !$omp do schedule(dynamic, 2) &
    !$omp& private(j)
    rows: do k = 1, n ! @outer
      do j = 1, k ! @inner
        b(j, k) = a(j, k) * 0.5d0
      end do
    end do rows
    !$omp do
    do k = 1, n ! @outer
      a(:, k) = a(:, k) + 2 * b(:, k) ! @inner
    end do
    !$omp end parallel
  end subroutine

  function norm(n, x) result(total)
    integer, intent(in) :: n
    real(8) :: x(n), total
    integer :: i
    total = 0
    !$omp parallel do reduction(+:total) schedule(dynamic, 64)
    do i = 1, n ! @inner
      total = total + x(i)**2
    end do
    !$omp parallel do
    do i = 1, n ! @inner
      x(i) = x(i) / total
    end do
  end function

  subroutine relax(steps, a, b, total)
    integer, intent(in) :: steps
    real(8), dimension(:, :) :: a, b
    real(8) :: total
    integer :: step
    do step = 1, steps ! @outer
      a = a * 0.5d0 + b * step ! @inner
      total = total + sum(a) ! @inner
      where (b > total) b = total ! @inner
    end do
    do while (total > 1) ! @inner
      total = sqrt(total) - 0.1d0
    end do
  end subroutine

  subroutine choose(n, kinds, x)
    integer :: n, kinds(n), i, j
    real(8) :: x(n)
    do i = 1, n ! @outer
      select case (kinds(i))
      case (1); x(i) = sin(x(i))
      case (2); x(i) = exp(x(i))
      case (3)
        do j = 1, i ! @inner
          x(j) = x(j) + 1
        end do
      case (4); cycle
      case (5); exit
      case (6); stop 'do i = 1, 2'
      case default; error stop
      end select
    end do
  end subroutine
end module

subroutine external_work(n, x)
  integer :: n
  real :: x(n)
  x(1:n) = x(1:n) * 3 ! @inner
end subroutine

program Simulate
  real :: x(1000)
  integer :: i
  call random_number(x)
  !$omp parallel do
  do i = 1, 1000 ! @inner
    x(i) = x(i) * i
  end do
  print *, x(7)
end program
