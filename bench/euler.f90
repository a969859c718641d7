! A blast wave in an ideal gas, by finite volumes on a periodic grid.  The kernels
! take assumed-shape arrays and call the routines of euler-gas.f90.  The same
! routines, run on the host, give the answer to check against.
module volumes
  use gas
  implicit none

contains

  real(8) function stable_step (cells, offload)
    real(8), intent(in) :: cells(:, :, :)
    logical, intent(in) :: offload
    real(8) :: fastest, state(4)
    integer :: i, j

    fastest = 0
    !$omp target teams distribute parallel do collapse(2) private(state) &
    !$omp   reduction(max: fastest) if(target: offload)
    do j = 1, size (cells, 2)
      do i = 1, size (cells, 1)
        state = cells(i, j, :)
        fastest = max (fastest, wave_speed (state, 1) + wave_speed (state, 2))
      end do
    end do
    stable_step = 0.8d0 / fastest
  end function

  ! Each cell gets the fluxes through its east and north faces.
  subroutine find_fluxes (cells, east, north, offload)
    real(8), intent(in) :: cells(:, :, :)
    real(8), intent(out) :: east(:, :, :), north(:, :, :)
    logical, intent(in) :: offload
    real(8) :: here(4), next(4), flux(4)
    integer :: i, j

    !$omp target teams distribute parallel do collapse(2) private(here, next, flux) &
    !$omp   if(target: offload)
    do j = 1, size (cells, 2)
      do i = 1, size (cells, 1)
        here = cells(i, j, :)
        next = cells(merge (1, i + 1, i == size (cells, 1)), j, :)
        call face_flux (here, next, 1, flux)
        east(i, j, :) = flux
        next = cells(i, merge (1, j + 1, j == size (cells, 2)), :)
        call face_flux (here, next, 2, flux)
        north(i, j, :) = flux
      end do
    end do
  end subroutine

  subroutine apply_fluxes (cells, east, north, step, offload)
    real(8), intent(inout) :: cells(:, :, :)
    real(8), intent(in) :: east(:, :, :), north(:, :, :), step
    logical, intent(in) :: offload
    integer :: i, j, k, west, south

    !$omp target teams distribute parallel do simd collapse(3) private(west, south) &
    !$omp   if(target: offload)
    do k = 1, size (cells, 3)
      do j = 1, size (cells, 2)
        do i = 1, size (cells, 1)
          west = merge (size (cells, 1), i - 1, i == 1)
          south = merge (size (cells, 2), j - 1, j == 1)
          cells(i, j, k) = cells(i, j, k) &
            - step * (east(i, j, k) - east(west, j, k) + north(i, j, k) - north(i, south, k))
        end do
      end do
    end do
  end subroutine

  ! Gives the state after the last step, and the time that the steps took.
  subroutine simulate (offload, cells, seconds)
    use omp_lib, only: omp_get_wtime
    logical, intent(in) :: offload
    real(8), allocatable, intent(out) :: cells(:, :, :)
    real(8), intent(out) :: seconds
    integer, parameter :: n = 1024, steps = 30
    real(8), allocatable :: east(:, :, :), north(:, :, :)
    real(8) :: step
    integer :: i, j, done

    allocate (cells(n, n, 4), east(n, n, 4), north(n, n, 4))
    do j = 1, n
      do i = 1, n
        cells(i, j, :) = [1 + mod (i * 7 + j * 13, 64) / 640d0, 0.1d0, -0.2d0, &
                          merge (25d0, 2.5d0, (i - 40)**2 + (j - 500)**2 < 100**2)]
      end do
    end do

    !$omp target data map(tofrom: cells) map(alloc: east, north) if(offload)
    seconds = omp_get_wtime ()
    do done = 1, steps
      step = stable_step (cells, offload)
      call find_fluxes (cells, east, north, offload)
      call apply_fluxes (cells, east, north, step, offload)
    end do
    seconds = omp_get_wtime () - seconds
    !$omp end target data
  end subroutine
end module

program euler
  use omp_lib, only: omp_is_initial_device
  use volumes
  implicit none
  real(8), allocatable :: computed(:, :, :), expected(:, :, :)
  real(8) :: seconds, unused
  logical :: on_host

  !$omp target map(from: on_host)
  on_host = omp_is_initial_device ()
  !$omp end target
  if (on_host) error stop "no device"

  call simulate (.true., computed, seconds)
  call simulate (.false., expected, unused)
  if (.not. all (abs (computed - expected) < 1d-10)) error stop "wrong state"
  print '(a, t28, f12.2, a)', "euler", seconds * 1d3, " ms"
end program
