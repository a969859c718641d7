! What generated programs in Fortran share.  prelude.h is its counterpart.

! These fold X into the variable V, and keep V within its bound.
#define MIX(v, x) v = iand (v * 5 + (x), 1048575) - 524288
#define MIX_WIDE(v, x) v = iand (v * 5 + (x), 17592186044415_8) - 8796093022208_8

#define ARRAYS input, reals, out, out_real, out_byte, tally, counts, sums, float_sums, scale, cells
#define SHAPES(inputs, outputs, tallies) integer, value :: scale, cells; \
  integer :: input(0:inputs), counts(0:tallies); integer(1) :: out_byte(0:outputs); \
  integer(8) :: out(0:outputs), tally(0:tallies); real :: float_sums(0:tallies); \
  real(8) :: reals(0:inputs), out_real(0:outputs), sums(0:tallies)
#define EXPLICIT_SHAPE SHAPES(255, cells - 1, 31)
#define ASSUMED_SHAPE SHAPES( , , )

module prelude
#ifdef _OPENACC
  use openacc
#else
  use omp_lib
#endif
  implicit none

  ! In driver.c.
  interface
    integer(8) function opaque (number) bind(c)
      integer(8), value :: number
    end function
    subroutine record (number) bind(c)
      integer(8), value :: number
    end subroutine
    subroutine record_stretches (reach, n, most) bind(c)
      integer :: reach(*)
      integer, value :: n, most
    end subroutine
  end interface

  type mixed
    integer(1) :: tag
    integer(8) :: wide
    real :: number
    integer :: parts(3)
  end type

contains

  integer function offloads () bind(c)
    logical :: on_host
#ifdef _OPENACC
    !$acc parallel num_gangs(1) copyout(on_host)
    on_host = acc_on_device (acc_device_host)
    !$acc end parallel
#else
    !$omp target map(from: on_host)
    on_host = omp_is_initial_device ()
    !$omp end target
#endif
    offloads = merge (0, 1, on_host)
  end function

  type(mixed) function turned (x)
    !$omp declare target
    !$acc routine seq
    !GCC$ attributes noinline :: turned
    type(mixed), intent(in) :: x
    turned = mixed (x%tag, -x%wide, x%number, x%parts(3:1:-1))
  end function

  ! Each level reads and writes its caller's frame.
  recursive integer function descend (levels, above) result (below)
    !$omp declare target
    !$acc routine seq
    integer, value :: levels
    integer :: above, here
    here = above / 2 + levels
    above = above - 3
    below = here
    if (levels == 0) return
    below = descend (levels - 1, here)
    below = below - here
  end function

  subroutine add_neighbours (row)
    !$omp declare target
    !$acc routine seq
    !GCC$ attributes noinline :: add_neighbours
    integer :: row(:), i
    do i = 2, size (row)
      row(i) = row(i) + row(i - 1)
    end do
  end subroutine

#ifdef _OPENMP
  integer function automatic_sum (n, first)
    !$omp declare target
    integer, value :: n, first
    integer :: row(n)
    row = first
    call add_neighbours (row)
    automatic_sum = row(n)
  end function

  ! All threads of a team call this.
  subroutine shared_sum (input, n, total)
    !$omp declare target
    integer :: input(0:), n, total, i
    !$omp do reduction(+: total)
    do i = 0, n - 1
      total = total + input(i)
    end do
    !$omp single
    total = 2 * total
    !$omp end single
  end subroutine
#endif

  integer function lane_sum (input, n) result (total)
    !$omp declare target
    !$acc routine vector
    integer :: input(0:), i
    integer, value :: n
    total = 0
    !$omp simd reduction(+: total)
    !$acc loop vector reduction(+: total)
    do i = 0, n - 1
      total = total + input(i)
    end do
  end function

  integer function forking_sum (input, n) result (total)
    !$omp declare target
    !$acc routine worker
    integer :: input(0:), i
    integer, value :: n
    total = 0
    !$omp parallel do reduction(+: total)
    !$acc loop worker vector reduction(+: total)
    do i = 0, n - 1
      total = total + input(i)
    end do
  end function
end module
