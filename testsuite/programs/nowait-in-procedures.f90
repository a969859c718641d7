! Deferred constructs in procedures that return before they have run.  gfortran
! maps slots of the stack for them, which the next call uses again.
! { dg-runtimes full }

module steps
  use omp_lib
  implicit none
contains
  subroutine explicit_shape (x, n)
    integer :: n, x(n)
    !$omp target nowait map(tofrom: x)
    x = x + merge(0, n, omp_is_initial_device())
    !$omp end target
  end subroutine

  subroutine assumed_shape (x)
    integer :: x(:)
    !$omp target nowait
    x = x + merge(0, size(x), omp_is_initial_device())
    !$omp end target
  end subroutine

  subroutine in_turn (x, n, token)
    integer :: n, x(n), token
    !$omp target nowait depend(inout: token)
    x = 2 * x + n
    !$omp end target
  end subroutine

  subroutine stage (x, token)
    integer :: x(4), token
    !$omp target enter data map(to: x) nowait depend(inout: token)
  end subroutine

  subroutine all_of_them ()
    integer :: a(4, 4), k, token
    integer(8) :: late

    a = 0
    do k = 1, 4
      call explicit_shape (a(:k, k), k)
    end do
    !$omp taskwait
    do k = 1, 4
      call assumed_shape (a(:k, k))
    end do
    !$omp taskwait
    do k = 1, 4
      if (any(a(:k, k) /= 2 * k) .or. any(a(k + 1:, k) /= 0)) stop 1
    end do

    a = 0
    do k = 4, 1, -1
      call in_turn (a(:, 1), k, token)
    end do
    call stage (a(:, 1), token)
    !$omp taskwait
    a(:, 1) = 0
    !$omp target exit data map(from: a(:, 1))
    if (any(a(:, 1) /= [49, 24, 11, 4])) stop 2

    ! This looks like a bound, but must be read when its turn comes.
    late = 7
    !$omp task shared(late) depend(out: late)
    late = late + 1
    !$omp end task
    !$omp target nowait defaultmap(to: scalar) map(from: k) depend(in: late)
    k = int(late)
    !$omp end target
    !$omp taskwait
    if (k /= 8) stop 3
  end subroutine
end module

program nowait_in_procedures
  use steps
  call all_of_them ()
  !$omp parallel num_threads(2)
  !$omp single
  call all_of_them ()
  !$omp end single
  !$omp end parallel
end program
