! Random work on async queues, from procedures that return at once, against the
! same steps in order.  ROUNDS in the environment sets the number of programs.
! { dg-set-target-env-var GOMP_EMULATOR_DELAY_US "300" }
! { dg-additional-options -frecursive }

#define MIX(dst, src, k) mod(3 * (dst) + (src) + (k), 1009)
#define ON_DEVICE(k) merge(k, 0, acc_on_device(acc_device_not_host))

module model
  implicit none
#include "../support/random-steps.inc"
end module

module queues
  use iso_c_binding
  use model
  use openacc, only: acc_device_not_host, acc_on_device
  implicit none
  ! Some regions map this, to use up the device's memory.
  integer(1), allocatable :: ballast(:, :)

  ! A libgomp that was built without gfortran has only the routines for C.
  interface
    integer(c_int) function acc_get_num_devices (kind) bind(c)
      import
      integer(c_int), value :: kind
    end function
    subroutine acc_set_device_num (number, kind) bind(c)
      import
      integer(c_int), value :: number, kind
    end subroutine
    integer(c_int) function pthread_create (thread, attributes, start, argument) bind(c)
      import
      integer(c_long) :: thread
      type(c_ptr), value :: attributes
      type(c_funptr), value :: start
      integer(c_int) :: argument
    end function
    integer(c_int) function pthread_join (thread, result) bind(c)
      import
      integer(c_long), value :: thread
      type(c_ptr), value :: result
    end function
  end interface
contains
  subroutine explicit_shape (dst, src, k, queue, load)
    integer :: dst(n), src(n), k, queue, i
    integer(1) :: load(:)
    !$acc parallel loop num_gangs(2) present(dst, src) create(load) async(queue)
    do i = 1, n
      dst(i) = MIX(dst(i), src(i), ON_DEVICE(k))
    end do
  end subroutine

  subroutine assumed_shape (dst, src, k, queue)
    integer :: dst(:), src(:), k, queue, i
    !$acc parallel loop num_gangs(2) async(queue)
    do i = 1, n
      dst(i) = MIX(dst(i), src(i), ON_DEVICE(k))
    end do
  end subroutine

  subroutine mix_on_host (dst, src, k, queue)
    integer :: dst(n), src(n), k, queue
    !$acc update self(dst, src) async(queue)
    !$acc wait(queue)
    dst = MIX(dst, src, k)
    !$acc update device(dst) async(queue)
  end subroutine

  subroutine wait_in_another_frame ()
    integer, volatile :: words(512)
    words = -7
    !$acc wait
    if (any(words /= -7)) stop 2
  end subroutine

  ! Each step waits for the queues that used its arrays last.  Thread T has three.
  subroutine run_seed (seed, t, data)
    integer :: seed, t, data(n, arrays), expected(n, arrays), last(arrays)
    integer :: k, dst, src, queue
    integer(8) :: dice

    dice = 1000 * seed
    call fill (dice, expected)
    data = expected
    last = 3 * t
    call acc_set_device_num (roll(dice, acc_get_num_devices(acc_device_not_host)), &
                             acc_device_not_host)
    !$acc enter data copyin(data) async(3 * t)
    do k = 1, steps
      call choose (dice, k, dst, src, expected)
      queue = 3 * t + roll(dice, 3)
      !$acc wait(last(dst), last(src)) async(queue)
      last([dst, src]) = queue
      select case (roll(dice, 5))
      case (0); call mix_on_host (data(:, dst), data(:, src), k, queue)
      case (1, 2); call explicit_shape (data(:, dst), data(:, src), k, queue, ballast(:, t))
      case default; call assumed_shape (data(:, dst), data(:, src), k, queue)
      end select
    end do
    !$acc wait(3 * t + 1, 3 * t + 2) async(3 * t)
    !$acc exit data copyout(data) async(3 * t)
    call wait_in_another_frame ()
    call compare (seed, data, expected)
  end subroutine

  subroutine run_thread (t) bind(c)
    integer(c_int) :: t
    integer, save :: data(n, arrays, threads)
    integer :: round
    do round = 1, rounds(20) / t
      call run_seed (threads * round + t, t, data(:, :, t))
    end do
  end subroutine
end module

! { dg-case one_device }
! { dg-case tight_memory }
! { dg-set-target-env-var GOMP_EMULATOR_MEMORY_MIB "128" }
! { dg-set-target-env-var GOMP_OFFLOAD_HEAP_SIZE "8M" }
! { dg-case two_devices }
! { dg-gpus 2 }
program random_queues
  use queues
  implicit none
  integer(c_long) :: second
  character(32) :: name

  call get_command_argument (1, name)
  allocate (ballast(merge(32 * 2**20, 1, name == 'tight_memory'), threads))
  if (pthread_create (second, c_null_ptr, c_funloc(run_thread), 2) /= 0) stop 3
  call run_thread (1)
  if (pthread_join (second, c_null_ptr) /= 0) stop 4
end program
