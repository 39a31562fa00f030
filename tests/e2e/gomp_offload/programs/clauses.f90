! Allocatables, components, sections and dummies. Their descriptors are 64 bytes.
module fields
  implicit none
  integer, parameter :: n = 10000
  type grid_type
    real(8), allocatable :: u(:)
    integer :: cells
  end type
  type(grid_type) :: grid
  real(8), allocatable :: heat(:)
  real(8) :: fixed(n)
contains
  subroutine double_it(values)
    real(8) :: values(:)
    integer :: i
    !$acc parallel loop copy(values) ! dummy
    do i = 1, n
      values(i) = 2 * values(i)
    end do
  end subroutine
end module

program clauses
  use fields
  use openacc
  implicit none
  integer :: i
  allocate(heat(n), grid%u(n))
  heat = 1
  grid%u = 3

  !$acc data copy(heat) ! region
  !$acc parallel loop present(heat) ! inside
  do i = 1, n
    heat(i) = heat(i) + 1
  end do
  !$acc update self(heat(1001:6000)) ! section
  !$acc end data

  !$acc enter data copyin(grid) ! parent
  !$acc enter data copyin(grid%u) ! component
  !$acc update device(grid%u) ! refresh
  !$acc exit data copyout(grid%u) ! back
  !$acc exit data delete(grid) ! gone

  call double_it(heat)

  call acc_copyin(fixed) ! whole
  call acc_update_self(fixed, 40000) ! length
  call acc_delete(fixed) ! delete
  print '(f3.1, 1x, f3.1)', heat(10), grid%u(10)
end program
