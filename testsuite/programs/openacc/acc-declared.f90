! Allocatables that "declare create" names are on the device while they are allocated.
! { dg-runtimes full }

module fields
  implicit none
  integer, allocatable :: a(:), next(:), table(:, :), step
  !$acc declare create(a, next, table, step)
contains
  integer function from_table (i)
    !$acc routine seq
    integer, value :: i
    from_table = table(i, 2) * step
  end function

  subroutine run (n)
    use openacc
    integer :: n, i

    allocate (a(0:n), table(n, 2), step)
    table = n
    step = 2
    !$acc update device(table(:, 2), step)
    table = -1
    !$acc parallel loop
    do i = 1, n
      a(i) = merge(0, from_table (i), acc_on_device(acc_device_host))
    end do
    !$acc parallel loop present(a)
    do i = 1, n
      a(i) = a(i) + i
    end do
    if (a(n) /= 2 * n) stop 1
    !$acc update self(a(1:n))
    if (any(a(1:) /= [(2 * n + i, i = 1, n)])) stop 2
    deallocate (a, table, step)
  end subroutine

  ! This array is likely to get the memory that another has just had.
  subroutine use_other_array (n)
    use openacc
    integer :: n
    integer, allocatable :: other(:)

    allocate (other(0:n), source=7)
    if (acc_is_present(other)) stop 3
    !$acc serial copy(other)
    other(n) = other(n) + 1
    !$acc end serial
    if (other(n) /= 8) stop 4
  end subroutine

  subroutine swap
    integer, allocatable :: spare(:)
    integer :: round, i

    allocate (a(8), next(8), source=0)
    do round = 1, 5
      !$acc parallel loop present(a, next)
      do i = 1, 8
        next(i) = a(i) + 1
      end do
      call move_alloc (a, spare)
      call move_alloc (next, a)
      call move_alloc (spare, next)
    end do
    !$acc update self(a)
    if (any(a /= 5)) stop 5
  end subroutine

  subroutine discard
    allocate (a(8), source=1)
    !$acc serial copyin(a)
    a(1) = 2
    !$acc end serial
    !$acc update self(a)
  end subroutine
end module

program acc_declared
  use fields
  character(20) :: name

  call get_command_argument (1, name)
  select case (name)
  case ('reallocated')  ! { dg-case reallocated }
    call run (10)
    call use_other_array (10)
    call run (10)
    call run (300)
    call use_other_array (300)
  case ('swapped')  ! { dg-case swapped }
    call swap
  case ('discarded')  ! { dg-case discarded }
    ! { dg-shouldfail "the host's copy may be stale" }
    ! { dg-output "is not mapped" }
    call discard
  case default
    stop 9
  end select
end program
