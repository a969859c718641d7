! libgfortran's constructor takes from the heap.  The rest of it must still be
! large, or else give way to the program's data.
! { dg-require-effective-target offload_target_amdgcn }
! { dg-set-target-env-var GOMP_EMULATOR_MEMORY_MIB "16384" }
! { dg-runtimes full }
! { dg-additional-options "-foffload-options=-lgfortran -foffload-options=-lm" }

program gcn_heap
  use iso_c_binding
  use omp_lib
  use openacc
  implicit none
  integer(c_size_t), parameter :: mib = 2**20
  integer(c_size_t) :: free
  character(32) :: name
  call get_command_argument (1, name)
  if (.not. can_allocate (0_c_size_t)) stop 1

  ! { dg-case is_large }
  if (name == 'is_large') then
    if (.not. can_allocate (200 * mib)) stop 2
  end if

  ! { dg-case gives_way }
  if (name == 'gives_way') then
    free = acc_get_property (0, acc_device_radeon, acc_property_free_memory)
    if (.not. can_allocate (200 * mib)) stop 5
    if (.not. c_associated (omp_target_alloc (free - 8 * mib, 0))) stop 3
    if (.not. can_allocate (90 * mib)) stop 4
  end if
contains
  logical function can_allocate (bytes) result (right)
    integer(c_size_t), value :: bytes
    !$omp target map(from: right)
    block
      character, allocatable, volatile :: text(:)
      right = .not. omp_is_initial_device ()
      if (bytes > 0) then
        allocate (text(bytes))
        text(1) = 'a'
        text(bytes) = 'z'
        if (text(1) /= 'a') print *, text(1)
        deallocate (text)
      end if
    end block
    !$omp end target
  end function
end program
