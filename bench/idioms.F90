! Five rows of idioms.c as Fortran codes write them: assumed-shape arrays in module procedures.
! Build with -fopenmp or -fopenacc.  The answers are those of idioms.def.
!
! Usage: idioms [ROW-PREFIX]
module idioms
  use iso_fortran_env, only: real64, int64
  implicit none
  integer, parameter :: n = 2**24, side = 4096, cube = 256, levels = 16
contains
  subroutine stencil_2d (a, b, c)
    real(real64) :: a(:, :), b(:, :), c(:, :)
    integer :: i, j
    !$omp target teams distribute parallel do collapse(2)
    !$acc parallel loop collapse(2) present(a, b, c)
    do j = 2, size (a, 2) - 1
      do i = 2, size (a, 1) - 1
        c(i, j) = a(i - 1, j) + a(i + 1, j) + a(i, j - 1) + a(i, j + 1) - b(i, j)
      end do
    end do
  end subroutine

  subroutine stencil_3d (a, c)
    real(real64) :: a(:, :, :), c(:, :, :)
    integer :: i, j, k
    !$omp target teams distribute parallel do simd collapse(3)
    !$acc parallel loop collapse(3) present(a, c)
    do k = 2, size (a, 3) - 1
      do j = 2, size (a, 2) - 1
        do i = 2, size (a, 1) - 1
          c(i, j, k) = a(i - 1, j, k) + a(i + 1, j, k) + a(i, j - 1, k) + a(i, j + 1, k) + a(i, j, k - 1) + a(i, j, k + 1)
        end do
      end do
    end do
  end subroutine

  real(real64) function three_sums (a, b)
    real(real64) :: a(:, :), b(:, :), volume, mass, energy
    integer :: i, j
    volume = 0; mass = 0; energy = 0
    !$omp target teams distribute parallel do collapse(2) reduction(+: volume, mass, energy)
    !$acc parallel loop collapse(2) reduction(+: volume, mass, energy) present(a, b)
    do j = 1, size (a, 2)
      do i = 1, size (a, 1)
        volume = volume + a(i, j)
        mass = mass + a(i, j) * b(i, j)
        energy = energy + a(i, j) * b(i, j)**2
      end do
    end do
    three_sums = volume + 2 * mass + 3 * energy
  end function

  subroutine functions (a, b, c)
    real(real64) :: a(:), b(:), c(:)
    integer :: i
    !$omp target teams distribute parallel do
    !$acc parallel loop present(a, b, c)
    do i = 1, size (a)
      c(i) = exp (-a(i)) * cos (b(i)) + log (1 + a(i)) + b(i)**1.4_real64
    end do
  end subroutine

  subroutine relax (column)
    !$omp declare target
    !$acc routine seq
    real(real64) :: column(levels)
    integer :: k
    do k = 2, levels
      column(k) = column(k) + 0.5_real64 * column(k - 1)
    end do
    do k = levels - 1, 1, -1
      column(k) = column(k) + 0.25_real64 * column(k + 1)
    end do
  end subroutine

  subroutine private_column (a, c)
    real(real64) :: a(:, :), c(:, :), column(levels)
    integer :: i
    !$omp target teams distribute parallel do private(column)
    !$acc parallel loop gang vector private(column) present(a, c)
    do i = 1, size (a, 1)
      column = a(i, :)
      call relax (column)
      c(i, :) = column
    end do
  end subroutine
end module

program main
  use idioms
  implicit none
  real(real64), allocatable, target :: a(:), b(:), c(:)
  real(real64) :: scalar
  integer :: i
  character(64) :: only
  call get_command_argument (1, only)
  if (.not. offloads ()) error stop 'no device'
  allocate (a(n), b(n), c(n))
  do i = 1, n
    a(i) = (mod (i - 1, 1021) + 1) / 1024.0_real64
    b(i) = (mod (i - 1, 509) + 1) / 512.0_real64
  end do
  !$omp target enter data map(to: a, b) map(alloc: c)
  !$acc enter data copyin(a, b) create(c)
  call row ('stencil_2d', 100433396.625_real64)
  call row ('stencil_3d', 196260068.45703125_real64)
  call row ('three_sums', 25007435.157368217_real64)
  call row ('functions', 89461787.91266194_real64)
  call row ('private_column', 82658571.407733932_real64)
contains
  logical function offloads ()
#ifdef _OPENACC
    use openacc, only: acc_on_device, acc_device_host
    logical :: on_host
    !$acc parallel num_gangs(1) copyout(on_host)
    on_host = acc_on_device (acc_device_host)
    !$acc end parallel
#else
    use omp_lib, only: omp_is_initial_device
    logical :: on_host
    !$omp target map(from: on_host)
    on_host = omp_is_initial_device ()
    !$omp end target
#endif
    offloads = .not. on_host
  end function

  subroutine run (name)
    character(*) :: name
    real(real64), pointer :: a2(:, :), b2(:, :), c2(:, :), a3(:, :, :), c3(:, :, :)
    a2(1:side, 1:side) => a; b2(1:side, 1:side) => b; c2(1:side, 1:side) => c
    a3(1:cube, 1:cube, 1:cube) => a; c3(1:cube, 1:cube, 1:cube) => c
    select case (name)
    case ('stencil_2d'); call stencil_2d (a2, b2, c2)
    case ('stencil_3d'); call stencil_3d (a3, c3)
    case ('three_sums'); scalar = three_sums (a2, b2)
    case ('functions'); call functions (a, b, c)
    case ('private_column')
      a2(1:n / levels, 1:levels) => a; c2(1:n / levels, 1:levels) => c
      call private_column (a2, c2)
    end select
  end subroutine

  ! Checks one run from zeroed output, then prints the mean of 0.1 s of runs.
  subroutine row (name, answer)
    character(*) :: name
    real(real64) :: answer
    integer(int64) :: start, finish, rate
    integer :: runs
    if (index (name, trim (only)) /= 1) return
    c = 0; scalar = 0
    !$omp target update to(c)
    !$acc update device(c)
    call run (name)
    !$omp target update from(c)
    !$acc update self(c)
    do i = 1, n
      scalar = scalar + c(i) * (mod (i - 1, 7) + 1)
    end do
    if (.not. abs (scalar / answer - 1) < 1e-9) error stop name // ' WRONG'
    call system_clock (start, rate)
    do runs = 1, huge (runs) - 1
      call run (name)
      call system_clock (finish)
      if (finish - start > rate / 10) exit
    end do
    print '(a, t27, f13.2, a)', name, 1d6 * real (finish - start, real64) / real (rate, real64) / runs, ' us'
  end subroutine
end program
