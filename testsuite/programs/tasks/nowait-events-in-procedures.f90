! Constructs behind a detached task, for which gfortran maps slots of the stack
! or drops "depend".
! { dg-set-target-env-var GOMP_EMULATOR_DELAY_US "2000" }
! { dg-runtimes full }

module steps
  use omp_lib
  implicit none
contains
  ! Only the construct's own thread can complete the task that it depends on.
  subroutine after_detached_task (x)
    integer :: x(:)
    integer(omp_event_handle_kind) :: event
    !$omp task detach(event) depend(out: x) shared(x)
    x(1) = 1
    !$omp end task
    !$omp target nowait depend(inout: x) map(x)
    x(1) = x(1) + 41
    !$omp end target
    call omp_fulfill_event (event)
    !$omp taskwait
    if (x(1) /= 42) stop 6
  end subroutine

  ! The second region has lost its dependence, but maps the same array.
  subroutine combined_after_detached_task ()
    integer, save :: x(4)
    integer :: i
    integer(omp_event_handle_kind) :: event
    !$omp task detach(event) depend(out: x) shared(x)
    x = 1
    !$omp end task
    !$omp target nowait depend(inout: x) map(x)
    x = x + 1
    !$omp end target
    !$omp target teams distribute nowait depend(inout: x) num_teams(1)
    do i = 1, 4
      x(i) = merge(0, 3 * x(i), omp_is_initial_device())
    end do
    call omp_fulfill_event (event)
    !$omp taskwait
    if (any(x /= 6)) stop 8
  end subroutine
end module

program nowait_events_in_procedures
  use steps
  integer :: x(8)
  !$omp parallel num_threads(2)
  !$omp single
  call after_detached_task (x)
  call combined_after_detached_task ()
  !$omp end single
  !$omp end parallel
end program
