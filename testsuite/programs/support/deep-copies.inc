! The body of deep-copies.F90 and acc-deep-copies.F90.  Before GCC 15, OpenMP
! cannot map allocatable components.

#ifdef _OPENACC
#define DYNAMIC allocatable
#else
#define DYNAMIC pointer
#endif

module deep
  implicit none
  type patch
    integer :: tag
    integer, DYNAMIC :: u(:), v(:)
    integer, pointer :: p(:) => null ()
  end type
  type grid
    type(patch), DYNAMIC :: patches(:)
  end type
  integer, parameter :: table(3) = [2, 3, 5]

contains

  ! The bounds and the sum of H%V, as the device sees them.
  function summary (h) result (r)
    type(patch) :: h
    integer :: r(3), i
    !$acc serial present(h) copyout(r)
    !$omp target map(from: r)
    r(1) = lbound (h%v, 1)
    r(2) = ubound (h%v, 1)
    r(3) = 0
    do i = r(1), r(2)
      r(3) = r(3) + h%v(i)
    end do
    !$omp end target
    !$acc end serial
  end function

  subroutine twice (n, u, v)
    integer :: n, i, u(n), v(n)
    !$acc parallel loop present(u, v) num_gangs(1)
    !$omp target map(alloc: u, v)
    do i = 1, n
      v(i) = 2 * u(i)
    end do
    !$omp end target
  end subroutine

  subroutine component_follows_its_parent
    type(patch) :: h
    integer :: n
    !$acc enter data create(h)
    !$omp target enter data map(alloc: h)
    do n = 27, 2, -5
      allocate (h%v(3:n))
      h%v = 2
      !$acc enter data copyin(h%v)
      !$omp target enter data map(to: h%v)
      if (any (summary (h) /= [lbound (h%v), ubound (h%v), sum (h%v)])) stop 1
      !$acc exit data delete(h%v)
      !$omp target exit data map(delete: h%v)
      deallocate (h%v)
    end do
    !$acc exit data delete(h)
    !$omp target exit data map(release: h)
  end subroutine

  ! The second has the address of the first, and other bounds.
  subroutine bare_attach
#ifdef _OPENACC
    type(patch) :: h
    integer, target :: a(10)
    integer :: first, r(2)
    a = 4
    !$acc data copyin(h, a)
    do first = 0, 5, 5
      h%p(first:) => a
      !$acc enter data attach(h%p)
      !$acc serial present(h) copyout(r)
      r(1) = lbound (h%p, 1)
      r(2) = h%p(r(1) + 9)
      !$acc end serial
      if (any (r /= [first, 4])) stop 2
    end do
    !$acc end data
#endif
  end subroutine

  ! gfortran 16 and 17 crash on these directives of OpenMP.
  subroutine elements_in_any_order
#if defined _OPENACC || __GNUC__ < 16
    type(grid) :: g
    integer :: i, j
    allocate (g%patches(3))
    do i = 1, 3
      allocate (g%patches(i)%u(8), g%patches(i)%v(8))
      g%patches(i)%u = i
      g%patches(i)%v = 0
      !$acc enter data create(g%patches(i)%v) copyin(g%patches(i)%u)
      !$omp target enter data map(alloc: g%patches(i)%v) map(to: g%patches(i)%u)
    end do
    do i = 3, 1, -1
      call twice (8, g%patches(i)%u, g%patches(i)%v)
      !$acc exit data copyout(g%patches(i)%v) delete(g%patches(i)%u)
      !$omp target exit data map(from: g%patches(i)%v) map(delete: g%patches(i)%u)
      if (any (g%patches(i)%v /= 2 * i)) stop 3
    end do

    ! The elements are named before the array, and the later one first.
    i = 3
    j = 1
    !$acc serial copy(g%patches(i)%v, g%patches(j)%u, g%patches)
    !$omp target data map(g%patches)
    !$omp target map(g%patches(i)%v, g%patches(j)%u)
    g%patches(i)%v(2) = g%patches(j)%u(5) + 40
    !$omp end target
    !$omp end target data
    !$acc end serial
    if (g%patches(3)%v(2) /= 41) stop 4

#ifndef _OPENACC
    !$omp target map(g%patches(i)%v, g%patches(i)%u)
    g%patches(i)%v(2) = g%patches(i)%u(5) + 50
    !$omp end target
    if (g%patches(3)%v(2) /= 53) stop 4
#endif
#endif
  end subroutine

  subroutine members_come_one_by_one
    type(patch) :: h
    integer :: round
    allocate (h%u(4), h%v(2:5))
    h%tag = 100
    h%u = 1
    !$acc enter data copyin(h%u)
    !$omp target enter data map(to: h%u)
    !$acc enter data create(h%v)
    !$omp target enter data map(alloc: h%v)
    !$acc enter data copyin(h%tag)
    !$omp target enter data map(to: h%tag)
    do round = 1, 2
      !$acc serial present(h%tag, h%u, h%v) async(1)
      !$omp target map(h%tag, h%u, h%v)
      h%v(5) = h%u(4) + h%tag
      h%tag = h%tag + 10
      !$omp end target
      !$acc end serial
    end do
    !$acc wait
    if (h%tag /= 100) stop 5
    !$acc exit data copyout(h%v, h%tag) delete(h%u)
    !$omp target exit data map(from: h%v, h%tag) map(delete: h%u)
    if (h%v(5) /= 111 .or. h%tag /= 120) stop 6
  end subroutine

  subroutine pointers_are_swapped
    integer, pointer :: old(:), new(:), other(:)
    integer :: round
    allocate (old(4), new(4))
    old = 1
    !$acc enter data copyin(old) create(new)
    !$omp target enter data map(to: old) map(alloc: new)
    do round = 1, 4
      !$acc serial present(old, new)
      !$omp target
      new(2) = 3 * old(2)
      !$omp end target
      !$acc end serial
      other => old
      old => new
      new => other
    end do
    !$acc exit data copyout(old) delete(new)
    !$omp target exit data map(from: old) map(delete: new)
    if (old(2) /= 81) stop 7
  end subroutine

  ! Each call has the address of X in the same slot of the stack.
  subroutine enter_and_add (x, entering)
    integer :: x(:)
    logical :: entering
    if (entering) then
      !$acc enter data copyin(x)
      !$omp target enter data map(to: x)
    end if
    !$acc serial present(x)
    !$omp target map(alloc: x)
    x(1) = x(1) + 1
    !$omp end target
    !$acc end serial
  end subroutine

  subroutine dummy_arguments_differ
    integer :: a(4), b(4)
    a = 10
    b = 20
    call enter_and_add (a, .true.)
    call enter_and_add (b, .true.)
    call enter_and_add (a, .false.)
    !$acc exit data copyout(a, b)
    !$omp target exit data map(from: a, b)
    if (a(1) /= 12 .or. b(1) /= 21) stop 8
  end subroutine

  ! These regions reach their data through the slots that "enter data" mapped.
  subroutine slots_serve_later_regions
    integer, allocatable :: total
    type(patch), allocatable :: all(:)
    allocate (total, all(2))
    total = 2
    !$acc enter data copyin(total)
    !$acc serial default(present)
    total = total + 1
    !$acc end serial
    !$acc exit data copyout(total)
    all%tag = 1
    associate (second => all(2))
      !$omp target enter data map(to: second)
      !$omp target
      second%tag = second%tag + 5
      !$omp end target
      !$omp target exit data map(from: second)
    end associate
    if (total /= 3 .or. all(2)%tag /= 6) stop 26
  end subroutine

  ! The halo of a rank at the edge, and a parameter as an argument.
  subroutine empty_and_constant (first, last, constant)
    integer :: first, last, constant(3), r
    integer, allocatable :: a(:), none(:)
    allocate (a(8), none(0))
    a = 1
    !$acc enter data copyin(a(first:last), none)
    !$omp target enter data map(to: a(first:last), none)
    !$acc update self(a(first:last), none)
    !$omp target update from(a(first:last), none)
    !$acc serial present(none) copyout(r)
    !$omp target map(from: r)
    r = size (none) + a(8) + constant(3) + table(a(1))
    !$omp end target
    !$acc end serial
    !$acc exit data delete(a(first:last), none)
    !$omp target exit data map(release: a(first:last), none)
    if (r /= 8) stop 9
  end subroutine

  ! TWICE names its arrays again, and they are the device's by then.
  subroutine device_addresses_are_mapped_again
    integer, target :: u(4), v(4)
    u = [1, 2, 3, 4]
    !$acc data copyin(u) copyout(v)
    !$omp target data map(to: u) map(from: v)
    !$acc host_data use_device(u, v)
    !$omp target data use_device_addr(u, v)
    call twice (4, u, v)
    !$omp end target data
    !$acc end host_data
    !$omp end target data
    !$acc end data
    if (any (v /= 2 * u)) stop 20
  end subroutine

  ! No clause of the region names X, or H.
  subroutine only_a_part_is_mapped
    integer, allocatable :: x(:, :)
    type(patch) :: h
    integer :: j
    allocate (x(4, 3), h%u(2))
    x = 1
    do j = 1, 3
      !$acc data copy(x(:, j))
      !$omp target data map(x(:, j))
      !$acc serial
      !$omp target
      x(2, j) = 10 * j
      !$omp end target
      !$acc end serial
      if (x(2, j) /= 1) stop 21
      !$omp end target data
      !$acc end data
    end do
    if (sum (x) /= 69) stop 22

    !$acc data copy(x)
    !$omp target data map(x)
    call clear (x(4, :))
    !$omp end target data
    !$acc end data
    if (sum (x) /= 66) stop 23

    !$acc data copyout(h%u)
    !$omp target data map(from: h%u)
    !$acc serial
    !$omp target
    h%u(1:2) = 8
    !$omp end target
    !$acc end serial
    !$omp end target data
    !$acc end data
    if (any (h%u /= 8)) stop 24
  end subroutine

  ! gfortran gives a row a size that reaches beyond its array.
  subroutine clear (row)
    integer :: row(:), i
    !$acc serial present(row)
    !$omp target
    do i = 1, size (row)
      row(i) = 0
    end do
    !$omp end target
    !$acc end serial
  end subroutine

  ! All the columns are reached through one descriptor.
  subroutine each_thread_maps_a_column
    integer, allocatable :: x(:, :)
    integer :: i, j
    allocate (x(4, 24))
    !$omp parallel do num_threads(3)
    do j = 1, 24
      !$acc serial copyout(x(:, j))
      !$omp target map(from: x(:, j))
      do i = 1, 4
        x(i, j) = j
      end do
      !$omp end target
      !$acc end serial
    end do
    if (any (x /= spread ([(j, j = 1, 24)], 1, 4))) stop 25
  end subroutine

#ifdef _OPENACC
  ! Likewise, but the descriptor stays on the device.
  subroutine each_queue_fills_a_column
    integer, allocatable :: x(:, :)
    integer :: i, j
    allocate (x(4, 4))
    do j = 1, 4
      !$acc enter data create(x(:, j))
    end do
    do j = 1, 4
      !$acc serial present(x(:, j)) async(j)
      do i = 1, 4
        x(i, j) = j
      end do
      !$acc end serial
    end do
    !$acc wait
    do j = 1, 4
      !$acc exit data copyout(x(:, j))
    end do
    if (any (x /= spread ([(j, j = 1, 4)], 1, 4))) stop 27
  end subroutine

  ! Only the first queue sends the descriptors after a swap.
  subroutine two_queues_follow_a_swap
    integer, pointer :: old(:), new(:), other(:)
    integer :: step, half
    allocate (old(2), new(2), source=0)
    !$acc enter data copyin(old, new)
    do step = 1, 6
      do half = 1, 2
        !$acc serial present(old, new) async(half)
        new(half) = old(half) + 1
        !$acc end serial
      end do
      !$acc wait
      other => old; old => new; new => other
    end do
    !$acc exit data copyout(old, new)
    if (any (old /= 6) .or. any (new /= 5)) stop 28
  end subroutine
#endif
end module

program main
  use deep
  call component_follows_its_parent
  call bare_attach
  call elements_in_any_order
  call members_come_one_by_one
  call pointers_are_swapped
  call empty_and_constant (5, 4, table)
  call empty_and_constant (5, 2, table)
  call slots_serve_later_regions
  call dummy_arguments_differ
  call device_addresses_are_mapped_again
  call only_a_part_is_mapped
  call each_thread_maps_a_column
#ifdef _OPENACC
  call each_queue_fills_a_column
  call two_queues_follow_a_swap
#endif
end program
