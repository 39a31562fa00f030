! Tells what it measured, as stopwatch.h does.
program constructs
  use, intrinsic :: iso_c_binding, only: c_int
  use omp_lib
  implicit none
  interface
    integer(c_int) function usleep(microseconds) bind(c)
      import :: c_int
      integer(c_int), value :: microseconds
    end function
  end interface
  type truth
    integer :: line = 0
    real(8) :: work(0:1) = 0, spent(0:1) = 0
  end type
  integer, parameter :: calls = 3
  type(truth) :: region, static, dynamic, sections, single, barrier, critical, locking, task, taskwait
  integer(omp_lock_kind) :: lock
  integer :: step

  call omp_init_lock(lock)
  do step = 1, calls
    call share_work
    call exclude
    call wait_for_task
  end do
  call tell('parallel', region, calls)
  call tell('for', static, calls)
  call tell('for', dynamic, calls)
  call tell('sections', sections, calls)
  call tell('single', single, calls)
  call tell('barrier', barrier, calls)
  call tell('critical', critical, 2 * calls)
  call tell('lock', locking, 2 * calls)
  task%spent = task%work
  call tell('task', task, calls)
  call tell('taskwait', taskwait, calls)

contains

  subroutine share_work
    integer :: i
    real(8) :: start
    !$omp parallel num_threads(2) private(start)
    start = begin(static, __LINE__ + 1)
    !$omp do schedule(static)
    do i = 0, 1
      call work(static, 60 - 50 * i)
    end do
    !$omp end do
    call finish(static, start)
    start = begin(dynamic, __LINE__ + 1)
    !$omp do schedule(dynamic)
    do i = 0, 2
      call work(dynamic, merge(60, 5, i == 0))
    end do
    !$omp end do
    call finish(dynamic, start)
    start = begin(sections, __LINE__ + 1)
    !$omp sections
    !$omp section
    call work(sections, 60)
    !$omp section
    call work(sections, 10)
    !$omp end sections
    call finish(sections, start)
    start = begin(single, __LINE__ + 1)
    !$omp single
    call work(single, 60)
    !$omp end single
    call finish(single, start)
    if (omp_get_thread_num() == 0) call nap(60)
    start = begin(barrier, __LINE__ + 1)
    !$omp barrier
    call finish(barrier, start)
    !$omp end parallel
  end subroutine

  subroutine exclude
    real(8) :: start
    !$omp parallel num_threads(2) private(start)
    start = begin(critical, __LINE__ + 1)
    !$omp critical
    call work(critical, 50)
    call finish(critical, start)
    !$omp end critical
    start = begin(locking, __LINE__ + 1)
    call omp_set_lock(lock)
    call work(locking, 100)
    call finish(locking, start)
    call omp_unset_lock(lock)
    !$omp end parallel
  end subroutine

  ! The worker takes the task while the primary naps. The sleep after the region is nobody's wait.
  subroutine wait_for_task
    real(8) :: start, starts(0:1)
    region%line = __LINE__ + 1
    !$omp parallel num_threads(2) private(start)
    starts(omp_get_thread_num()) = omp_get_wtime()
    if (omp_get_thread_num() == 0) then
      task%line = __LINE__ + 1
      !$omp task
      call work(task, 160)
      !$omp end task
      call work(region, 80)
      start = begin(taskwait, __LINE__ + 1)
      !$omp taskwait
      call finish(taskwait, start)
    end if
    !$omp end parallel
    region%spent = region%spent + omp_get_wtime() - starts
    call nap(40)
    if (step < calls) return
    region%work = region%work + task%work
    taskwait%work(0) = task%work(0)
  end subroutine

  real(8) function begin(row, line)
    type(truth), intent(inout) :: row
    integer, intent(in) :: line
    if (omp_get_thread_num() == 0) row%line = line
    begin = omp_get_wtime()
  end function

  subroutine finish(row, start)
    type(truth), intent(inout) :: row
    real(8), intent(in) :: start
    row%spent(omp_get_thread_num()) = row%spent(omp_get_thread_num()) + omp_get_wtime() - start
  end subroutine

  subroutine work(row, milliseconds)
    type(truth), intent(inout) :: row
    integer, intent(in) :: milliseconds
    real(8) :: start
    start = omp_get_wtime()
    call nap(milliseconds)
    row%work(omp_get_thread_num()) = row%work(omp_get_thread_num()) + omp_get_wtime() - start
  end subroutine

  subroutine nap(milliseconds)
    integer, intent(in) :: milliseconds
    if (usleep(1000 * milliseconds) /= 0) error stop 'interrupted'
  end subroutine

  subroutine tell(construct, row, count)
    character(*), intent(in) :: construct
    type(truth), intent(in) :: row
    integer, intent(in) :: count
    print '(3a,i0,a,i0,2(a,f9.6),a)', '{"construct":"', construct, '","line":', row%line, &
      ',"calls":', count, ',"work":', sum(row%work), ',"wait":', sum(row%spent - row%work), '}'
  end subroutine
end program
