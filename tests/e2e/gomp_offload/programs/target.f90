! OpenMP sends an allocatable's descriptor again for `always`, and releases it like a variable.
program target
  implicit none
  real(8), allocatable :: heat(:)
  allocate(heat(10000), source=1d0)
  !$omp target enter data map(to: heat) ! enter
  !$omp target map(always, tofrom: heat) ! kernel
  heat(1) = 2
  !$omp end target
  !$omp target exit data map(from: heat) ! exit
  if (heat(1) /= 2) error stop
end program
