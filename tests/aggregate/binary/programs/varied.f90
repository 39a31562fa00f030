! Each innermost loop or array statement is on a line that ends in EACH.
subroutine kernels(n, m, a, b, c, u, v, k, s)
  implicit none
  integer :: n, m, i, j, k(n)
  real(8) :: a(n), b(n), c(n), u(n, m), v(n, m), s
  real(8), external :: outside
  do i = 1, n ! EACH
    a(i) = b(i) + s * c(i)
  end do
  call fence()
  a = b / c ! EACH
  call fence()
  a = sqrt(b) ! EACH
  call fence()
  a = max(b, c) ! EACH
  call fence()
  k = k * 3 + 1 ! EACH
  call fence()
  a = real(k, 8) ! EACH
  call fence()
  do j = 2, m - 1
    do i = 2, n - 1 ! EACH
      u(i, j) = v(i - 1, j) + v(i + 1, j) + v(i, j - 1) + v(i, j + 1)
    end do
  end do
  do i = 2, n ! EACH
    a(i) = a(i - 1) * b(i) + c(i)
  end do
  do i = n - 1, 1, -1 ! EACH
    c(i) = (b(i) - c(i + 1)) / a(i)
  end do
  do i = 1, n ! EACH
    a(i) = outside(b(i))
  end do
  do i = 1, n ! EACH
    b(k(i)) = b(k(i)) + c(i)
  end do
  do i = 1, n ! EACH
    if (a(i) < 0) exit
    c(i) = a(i) * 2
  end do
  do i = 1, n ! EACH
    k(i) = mod(k(i), m)
  end do
  do i = 1, n ! EACH
    if (b(i) > s) a(i) = c(i) / b(i)
  end do
  do i = 1, n ! EACH
    s = s + a(i) * b(i)
  end do
end subroutine
