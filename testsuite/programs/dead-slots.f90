! Local variables in the place of a stack slot that "enter data" has mapped.
! { dg-runtimes full }
! { dg-additional-options "-O0" }

module slots
  use iso_c_binding
  use omp_lib
  implicit none
contains
  subroutine enter (x)
    integer(8) :: x(4)
    !$omp target enter data map(to: x)
  end subroutine

  ! No variable has a value yet, and one still holds the address of X.
  subroutine set_scalars ()
    integer(8) :: a, b, c, d, e, f, g, h
    !$omp target map(a, b, c, d, e, f, g, h)
    a = merge(0, 1, omp_is_initial_device())
    b = a; c = a; d = a; e = a; f = a; g = a; h = a
    !$omp end target
    if (any([a, b, c, d, e, f, g, h] /= 1)) stop 1
  end subroutine

  subroutine name_absent_data (way)
    integer :: way, i
    integer(8), target :: absent(128)
    absent = 7
    do i = 1, size(absent)
      if (omp_target_is_present(c_loc(absent(i)), 0) /= 0) stop 2
    end do
    !$omp target update from(absent) if(way == 1)
    !$omp target exit data map(from: absent) if(way == 2)
    if (any(absent /= 7)) stop 3
  end subroutine

  ! Does step WAY, some DEPTH further down the stack.
  recursive subroutine deeper (depth, way, x)
    integer :: depth, way
    integer(8) :: x(4)
    character(16 * depth), volatile :: padding
    padding(1:1) = 'x'
    if (way == 0) call enter (x)
    if (way == 1 .or. way == 2) call name_absent_data (way)
    if (way == 3) call set_scalars ()
  end subroutine
end module

program dead_slots
  use slots
  integer(8) :: x(4) = 0
  integer :: way, depth
  do way = 1, 3
    do depth = 1, 24
      call deeper (16, 0, x)
      call deeper (depth, way, x)
    end do
  end do
end program
