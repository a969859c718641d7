! Random graphs of deferred constructs and host tasks, as in random-tasks.c.
! gfortran drops "depend" from the combined ones, and maps slots of its stack.
! Only libgomp-target makes up for that in a parallel region.
! { dg-runtimes full }
! { dg-set-target-env-var GOMP_EMULATOR_DELAY_US "300" }

#define MIX(dst, src, k) mod(3 * (dst) + (src) + (k), 1009)
#define ON_DEVICE(k) merge(0, k, omp_is_initial_device())

module model
  implicit none
#include "../support/random-steps.inc"
end module

module graphs
  use model
  use omp_lib
  implicit none
  integer, parameter :: on_host = 0, entered = 1, is_declared = 2
  integer, target :: plain(n, arrays, threads), declared(n, arrays, threads)
  !$omp declare target (declared)
  ! Some regions map one column of this, to use up the device's memory.
  integer(1), allocatable :: ballast(:, :)
contains
  ! These mix SRC and K into DST, after the tasks that R and W name.

  subroutine explicit_shape (dst, src, k, r, w, device)
    integer :: dst(n), src(n), k, r, w, device
    call with_load (dst, src, k, r, w, device, ballast(:, 1 + mod(k, 8)), size(ballast, 1))
  end subroutine

  subroutine with_load (dst, src, k, r, w, device, load, weight)
    integer :: dst(n), src(n), k, r, w, device, weight
    integer(1) :: load(weight)
    !$omp target map(to: src) map(alloc: load) device(device) nowait &
    !$omp& depend(in: r) depend(inout: w)
    dst = MIX(dst, src, ON_DEVICE(k))
    !$omp end target
  end subroutine

  subroutine assumed_shape (dst, src, k, r, w, device)
    integer :: dst(:), src(:), k, r, w, device, i
    !$omp target map(to: src) device(device) nowait depend(in: r) depend(inout: w)
    do i = 1, n
      dst(i) = MIX(dst(i), src(i), ON_DEVICE(k))
    end do
    !$omp end target
  end subroutine

  subroutine two_teams (dst, src, k, r, w, device)
    integer :: dst(:), src(n), k, r, w, device, i
    !$omp target teams distribute num_teams(2) thread_limit(1) map(to: src) &
    !$omp& device(device) nowait depend(in: r) depend(inout: w)
    do i = 1, n
      dst(i) = MIX(dst(i), src(i), ON_DEVICE(k))
    end do
  end subroutine

  subroutine with_simd (dst, src, k, r, w, device)
    integer :: dst(2, n / 2), src(2, n / 2), k, r, w, device, i, j
    !$omp target parallel do simd collapse(2) num_threads(2) map(to: src) &
    !$omp& device(device) nowait depend(in: r) depend(inout: w)
    do j = 1, n / 2
      do i = 1, 2
        dst(i, j) = MIX(dst(i, j), src(i, j), ON_DEVICE(k))
      end do
    end do
  end subroutine

  subroutine undeferred (dst, src, k, r, w, device)
    integer :: dst(n), src(n), k, r, w, device, i
    !$omp target parallel do num_threads(2) map(to: src) device(device) &
    !$omp& depend(in: r) depend(inout: w)
    do i = 1, n
      dst(i) = MIX(dst(i), src(i), ON_DEVICE(k))
    end do
  end subroutine

  subroutine mix_declared (t, dst, src, k, r, w, device)
    integer :: t, dst, src, k, r, w, device, i
    !$omp target teams distribute num_teams(2) thread_limit(1) device(device) &
    !$omp& nowait depend(in: r) depend(inout: w)
    do i = 1, n
      declared(i, dst, t) = MIX(declared(i, dst, t), declared(i, src, t), ON_DEVICE(k))
    end do
  end subroutine

  ! The updates do nothing if the data is on the host.
  subroutine mix_on_host (dst, src, k, r, w, device)
    integer, target :: dst(n), src(n)
    integer :: k, r, w, device
    integer, pointer :: to(:), from(:)
    to => dst
    from => src
    !$omp target update from(dst, src) device(device) nowait depend(inout: r, w)
    !$omp task firstprivate(to, from, k) depend(in: r) depend(inout: w)
    to = MIX(to, from, k)
    !$omp end task
    !$omp target update to(dst) device(device) nowait depend(inout: w)
  end subroutine

  subroutine wait_in_another_frame ()
    integer, volatile :: words(512)
    words = -7
    !$omp taskwait
    if (any(words /= -7)) stop 2
  end subroutine

  subroutine run_graph (seed, t, dice, home, data)
    integer :: seed, t, home, data(n, arrays)
    integer(8) :: dice
    integer :: expected(n, arrays), token(arrays), tokens, device, k, dst, src

    tokens = merge(1, arrays, roll(dice, 3) == 0)
    device = roll(dice, omp_get_num_devices())
    call fill (dice, expected)
    data = expected
    !$omp target enter data map(always, to: data) device(device) if(home /= on_host)

    do k = 1, steps
      call choose (dice, k, dst, src, expected)
      if (home == on_host) device = roll(dice, omp_get_num_devices())
#define TOKENS token(min(src, tokens)), token(min(dst, tokens))
#define STEP(form) call form (data(:, dst), data(:, src), k, TOKENS, device)
      select case (roll(dice, merge(9, 6, home == is_declared)))
      case (0); STEP(mix_on_host)
      case (1); STEP(explicit_shape)
      case (2); STEP(assumed_shape)
      case (3); STEP(two_teams)
      case (4); STEP(with_simd)
      case (5); STEP(undeferred)
      case default; call mix_declared (t, dst, src, k, TOKENS, device)
      end select
    end do
    call wait_in_another_frame ()

    !$omp target exit data map(always, from: data) device(device) if(home /= on_host)
    call compare (seed, data, expected)
  end subroutine

  subroutine run_seed (seed, t)
    integer :: seed, t, home
    integer(8) :: dice
    dice = 1000 * seed
    home = roll(dice, 3)
    if (home == is_declared) then
      call run_graph (seed, t, dice, home, declared(:, :, t))
    else
      call run_graph (seed, t, dice, home, plain(:, :, t))
    end if
  end subroutine
end module

! { dg-case one_device }
! { dg-case tight_memory }
! { dg-set-target-env-var GOMP_EMULATOR_MEMORY_MIB "128" }
! { dg-set-target-env-var GOMP_OFFLOAD_HEAP_SIZE "8M" }
! { dg-case two_devices }
! { dg-gpus 2 }
program random_tasks
  use graphs
  implicit none
  integer :: round
  character(32) :: name

  call get_command_argument (1, name)
  allocate (ballast(merge(32 * 2**20, 1, name == 'tight_memory'), 8))
  ! Half are outside parallel, where most is deferred.
  do round = 1, rounds(20)
    if (mod(round, 2) == 0) then
      call run_seed (threads * round, 1)
    else
      !$omp parallel num_threads(threads)
      if (any([mod(round, 4) == 1, omp_get_thread_num() == 0])) &
        call run_seed (threads * round + omp_get_thread_num(), 1 + omp_get_thread_num())
      !$omp end parallel
    end if
  end do
end program
