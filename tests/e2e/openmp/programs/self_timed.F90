! Constructs out of balance, with sleep between the regions. It prints its own times as
! stopwatch.h does.
module stopwatch
  use omp_lib
  use iso_c_binding
  implicit none
  integer, parameter :: working = 1, waiting = 2, lines = 200
  character(8) :: constructs(lines) = ''
  integer :: calls(lines) = 0, region
  real(8) :: seconds(0:1, 2, lines) = 0, last_lap(0:1)
  interface
    subroutine usleep(microseconds) bind(c)
      import c_int
      integer(c_int), value :: microseconds
    end subroutine
  end interface
contains
  integer function after(line, construct)
    integer, intent(in) :: line
    character(*), intent(in) :: construct
    after = line + 1
    if (omp_get_thread_num() /= 0) return
    constructs(after) = construct
    calls(after) = calls(after) + merge(2, 1, construct == 'lock')  ! each thread takes a lock
  end function

  subroutine lap(thread, row, phase)
    integer, intent(in) :: thread, row, phase
    real(8) :: elapsed
    elapsed = omp_get_wtime() - last_lap(thread)
    seconds(thread, phase, region) = seconds(thread, phase, region) + elapsed
    if (row /= region) seconds(thread, phase, row) = seconds(thread, phase, row) + elapsed
    last_lap(thread) = last_lap(thread) + elapsed
  end subroutine

  subroutine work(row, milliseconds)
    integer, intent(in) :: row, milliseconds
    call usleep(1000 * milliseconds)
    call lap(omp_get_thread_num(), row, working)
  end subroutine

  subroutine print_rows()
    character :: separator = '['
    integer :: line
    do line = 1, lines
      if (calls(line) == 0) cycle
      print '(4a, i0, a, i0, 3(a, f10.6), a)', separator, '{"construct": "', &
        trim(constructs(line)), '", "line": ', line, ', "calls": ', calls(line), &
        ', "work_max": ', maxval(seconds(:, working, line)), &
        ', "work_mean": ', sum(seconds(:, working, line)) / 2, &
        ', "wait_time": ', sum(seconds(:, waiting, line)), '}'
      separator = ','
    end do
    print '(a)', ']'
  end subroutine
end module

program self_timed
  use stopwatch
  implicit none
  integer(omp_lock_kind) :: lock
  integer :: step, i, row, me

  call omp_init_lock(lock)
  do step = 1, 3
    region = after(__LINE__, 'parallel')
    !$omp parallel num_threads(2) private(row, me)
    me = omp_get_thread_num()
    last_lap(me) = omp_get_wtime()

    row = after(__LINE__, 'for')
    !$omp do schedule(static)
    do i = 1, 2
      call work(row, 20 * i)
    end do
    call lap(me, row, waiting)

    row = after(__LINE__, 'for')
    !$omp do schedule(guided)
    do i = 1, 3
      call work(row, 20)
    end do
    call lap(me, row, waiting)

    row = after(__LINE__, 'single')
    !$omp single
    call work(row, 30)
    !$omp end single
    call lap(me, row, waiting)

    row = after(__LINE__, 'lock')
    call omp_set_lock(lock)
    call lap(me, row, waiting)
    call work(row, 30)
    call omp_unset_lock(lock)
    call lap(me, region, working)
    !$omp end parallel
    call lap(0, region, waiting)
    call lap(1, region, waiting)
    call usleep(50000)
  end do
  call print_rows()
end program
