! Deferred constructs in procedures that return before they have run.  gfortran
! maps slots of the stack for them, which the next call uses again.
! It also drops "depend" from combined constructs.
! { dg-set-target-env-var GOMP_EMULATOR_DELAY_US "2000" }

module steps
  use omp_lib
  implicit none
  integer :: hidden(8)
  !$omp declare target (hidden)
contains
  ! No map tells that these regions share data.
  subroutine combined (token)
    integer :: token, i, k
    integer, save :: seen(8)
    !$omp target teams distribute nowait depend(out: token) num_teams(1)
    do i = 1, 8
      hidden(i) = i
      do k = 1, 500
        hidden(i) = mod(hidden(i) * 31 + k, 1009)
      end do
      hidden(i) = token + i
    end do
    !$omp target teams distribute nowait depend(inout: token) num_teams(1)
    do i = 1, 8
      hidden(i) = 2 * hidden(i)
    end do
    !$omp target nowait depend(inout: token)
    hidden = hidden + merge(0, 1, omp_is_initial_device())
    !$omp end target
    !$omp target teams distribute depend(in: token) map(from: seen) num_teams(1)
    do i = 1, 8
      seen(i) = hidden(i)
    end do
    if (any(seen /= [(2 * (token + i) + 1, i = 1, 8)])) stop 4
    !$omp taskwait
  end subroutine

  ! The indices of a simd loop are mapped both ways.
  subroutine simd_indices (x, n)
    integer :: n, x(n, n), i, j
    !$omp target teams distribute parallel do simd collapse(2) nowait num_teams(1)
    do j = 1, n
      do i = 1, n
        x(i, j) = i + j
      end do
    end do
  end subroutine

  subroutine wait_in_another_frame ()
    integer, volatile :: words(512)
    words = -7
    !$omp taskwait
    if (any(words /= -7)) stop 5
  end subroutine

  ! The first task stands for a receive, which ends only after the send.
  subroutine beside_a_blocked_task ()
    integer, save :: halo, sent, interior(4)
    integer :: seen, i
    sent = 0
    !$omp task depend(out: halo) private(seen)
    do
      !$omp atomic read
      seen = sent
      if (seen /= 0) exit
    end do
    halo = 7
    !$omp end task
    !$omp task depend(out: interior)
    interior = 2
    !$omp end task
    !$omp target teams distribute depend(inout: interior) num_teams(1)
    do i = 1, 4
      interior(i) = merge(0, interior(i) + 1, omp_is_initial_device())
    end do
    !$omp atomic write
    sent = 1
    !$omp taskwait
    if (halo /= 7 .or. any(interior /= 3)) stop 9
  end subroutine

  ! Likewise, and a directive sends on what is received.
  subroutine behind_a_blocked_task ()
    integer, save :: halo(2), sent
    integer :: seen
    sent = 0
    !$omp target enter data map(alloc: halo)
    !$omp task depend(out: halo) private(seen)
    do
      !$omp atomic read
      seen = sent
      if (seen /= 0) exit
    end do
    halo = 7
    !$omp end task
    !$omp target update to(halo) nowait depend(in: halo)
    !$omp atomic write
    sent = 1
    !$omp target map(from: seen)
    seen = merge(0, sum(halo), omp_is_initial_device())
    !$omp end target
    if (seen /= 14) stop 17
  end subroutine

  ! libgomp's table of dependences grows, and is then almost empty.
  subroutine after_many_tasks ()
    integer, save :: cells(60), total
    integer :: i, round
    do round = 1, 3
      do i = 1, 60
        !$omp task depend(out: cells(i)) firstprivate(i, round)
        cells(i) = round
        !$omp end task
      end do
      !$omp taskwait
      !$omp target nowait map(from: total)
      total = merge(0, sum(cells), omp_is_initial_device())
      !$omp end target
      !$omp taskwait
      if (total /= 60 * round) stop 18
    end do
  end subroutine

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
    integer, save :: grid(4, 4)

    do token = 1, 3
      call combined (token)
    end do
    call simd_indices (grid, 4)
    call wait_in_another_frame ()
    if (grid(3, 4) /= 7) stop 7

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

! Memory off the stack that changes or vanishes with no statement to say so.
module behind_the_back
  use omp_lib
  implicit none
  integer, parameter :: n = 8
  integer, pointer :: old(:), new(:)
  integer, allocatable :: sums(:), spare(:)
  integer :: factors(3), tokens(n)
  integer :: released = 0
  !$omp declare target (released)
contains
  subroutine swapped_pointers ()
    integer, pointer :: other(:)
    integer :: i, k
    allocate (old(n), new(n), source=0)
    !$omp target data map(old, new)
    do k = 1, 5
      !$omp target nowait depend(inout: old, new)
      do i = 1, n
        new(i) = old(i) + merge(0, 1, omp_is_initial_device())
      end do
      !$omp end target
      other => old; old => new; new => other
    end do
    !$omp taskwait
    !$omp end target data
    if (any(old /= 5) .or. any(new /= 4)) stop 11
  end subroutine

  ! These regions are independent, but share a descriptor.
  subroutine retargeted_pointer ()
    integer, target, save :: columns(n, 4)
    integer :: k
    columns = 0
    !$omp target data map(columns)
    do k = 1, 4
      new => columns(:, k)
      !$omp target nowait depend(out: tokens(k))
      new = merge(0, k, omp_is_initial_device())
      !$omp end target
    end do
    !$omp taskwait
    !$omp end target data
    if (any(columns /= spread([1, 2, 3, 4], 1, n))) stop 12
  end subroutine

  subroutine add_to_sums (amount)
    integer :: amount, i
    !$omp target nowait depend(inout: tokens)
    do i = 1, n
      sums(i) = sums(i) + merge(0, amount, omp_is_initial_device())
    end do
    !$omp end target
  end subroutine

  ! The regions are still pending when their descriptor changes.
  subroutine moved_allocation ()
    integer :: k
    allocate (sums(n), source=0)
    !$omp target data map(sums)
    do k = 1, 4
      call add_to_sums (k)
    end do
    call move_alloc (sums, spare)
    !$omp taskwait
    call move_alloc (spare, sums)
    !$omp end target data
    if (any(sums /= 10)) stop 13
    deallocate (sums)
  end subroutine

  subroutine with_automatic_array (length)
    integer :: length, scratch(length)
    !$omp target nowait depend(inout: tokens)
    scratch = merge(0, 100, omp_is_initial_device())
    sums(:) = sums + scratch
    !$omp end target
  end subroutine

  subroutine changing_inputs ()
    integer :: k
    allocate (sums(n), source=0)
    !$omp target data map(sums)
    do k = 1, 4
      factors = k
      !$omp target nowait map(to: factors) depend(inout: tokens)
      sums(:) = sums + factors(2)
      !$omp end target
    end do
    call with_automatic_array (n)
    allocate (spare(n), source=-7)
    !$omp taskwait
    !$omp end target data
    if (any(sums /= 110) .or. any(spare /= -7)) stop 14
    deallocate (sums, spare)
  end subroutine

  subroutine increment (x, length, in_steps)
    integer :: length, x(length)
    logical :: in_steps
    !$omp target enter data map(to: x) nowait depend(inout: tokens) if(in_steps)
    !$omp target nowait depend(inout: tokens)
    x = x + merge(0, 1, omp_is_initial_device())
    !$omp end target
    !$omp target exit data map(from: x) nowait depend(inout: tokens) if(in_steps)
  end subroutine

  ! A row is passed in a temporary, which is copied back and freed on return.
  subroutine temporary_arguments ()
    integer, allocatable :: table(:, :)
    integer :: k
    allocate (table(4, n), source=1)
    do k = 1, 4
      call increment (table(k, :), size(table, 2), k > 2)
    end do
    !$omp taskwait
    if (any(table /= 2)) stop 15
  end subroutine

  subroutine all_changes ()
    call swapped_pointers ()
    call retargeted_pointer ()
    call moved_allocation ()
    call changing_inputs ()
    call temporary_arguments ()
  end subroutine

  subroutine add_one (x)
    integer :: x(:), i
    !$omp target nowait
    do i = 1, n
      x(i) = x(i) + merge(0, 1, omp_is_initial_device())
    end do
    !$omp end target
  end subroutine

  ! The first region ends only once the calls behind it have returned.
  subroutine ahead_of_the_device ()
    integer :: k, seen
    allocate (sums(n), source=0)
    !$omp target data map(sums)
    !$omp target nowait private(seen)
    do
      !$omp atomic read
      seen = released
      if (seen /= 0) exit
    end do
    !$omp end target
    do k = 1, 4
      call add_to_sums (1)
      call add_one (sums)
    end do
    released = 1
    !$omp target update to(released)
    !$omp taskwait
    !$omp end target data
    if (any(sums /= 8)) stop 16
  end subroutine
end module

program nowait_in_procedures
  use steps
  use behind_the_back
  character(32) :: name
  call get_command_argument (1, name)

  ! { dg-case present_data_is_deferred }
  ! { dg-runtimes full }
  if (name == 'present_data_is_deferred') call ahead_of_the_device ()

  ! { dg-case changing_memory }
  if (name == 'changing_memory') call all_changes ()

  ! { dg-case ordered }
  if (name == 'ordered' .or. name == 'twice_on_one_stack') call all_of_them ()
  !$omp parallel num_threads(2)
  if (omp_get_thread_num () == 1) then
    if (name == 'changing_memory') call all_changes ()
    if (name == 'ordered') call all_of_them ()
  end if
  !$omp end parallel

  ! libgomp keeps the slots of the stack that "enter data" has mapped, and they
  ! may be in the way of the second call's.
  ! { dg-case twice_on_one_stack }
  ! { dg-runtimes full }
  !$omp parallel num_threads(2)
  if (omp_get_thread_num () == 0 .and. name == 'twice_on_one_stack') then
    call all_of_them ()
    call all_changes ()
  end if
  !$omp end parallel

  ! { dg-case unrelated_task }
  ! { dg-runtimes full }
  !$omp parallel num_threads(1)
  if (name == 'unrelated_task') call beside_a_blocked_task ()
  if (name == 'unrelated_task') call behind_a_blocked_task ()

  ! { dg-case many_tasks }
  ! { dg-set-target-env-var MALLOC_PERTURB_ "165" }
  if (name == 'many_tasks') call after_many_tasks ()
  !$omp end parallel
end program
