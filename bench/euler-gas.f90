! The physics of euler.f90, which its kernels call.  A state holds the density,
! the two components of momentum, and the energy.
module gas
  implicit none
  real(8), parameter :: adiabatic_index = 1.4d0

contains

  pure real(8) function pressure (state)
    !$omp declare target
    real(8), intent(in) :: state(:)
    pressure = (adiabatic_index - 1) * (state(4) - (state(2)**2 + state(3)**2) / (2 * state(1)))
  end function

  ! The speed of the fastest wave along AXIS.
  pure real(8) function wave_speed (state, axis)
    !$omp declare target
    real(8), intent(in) :: state(:)
    integer, intent(in) :: axis
    wave_speed = abs (state(1 + axis)) / state(1) &
      + sqrt (adiabatic_index * pressure (state) / state(1))
  end function

  pure subroutine physical_flux (state, axis, flux)
    !$omp declare target
    real(8), intent(in) :: state(:)
    integer, intent(in) :: axis
    real(8), intent(out) :: flux(:)
    real(8) :: velocity, p
    velocity = state(1 + axis) / state(1)
    p = pressure (state)
    flux = state * velocity
    flux(1 + axis) = flux(1 + axis) + p
    flux(4) = flux(4) + p * velocity
  end subroutine

  ! Rusanov's flux through the face between two cells.
  pure subroutine face_flux (left, right, axis, flux)
    !$omp declare target
    real(8), intent(in) :: left(:), right(:)
    integer, intent(in) :: axis
    real(8), intent(out) :: flux(:)
    real(8) :: from_left(4), from_right(4), speed
    call physical_flux (left, axis, from_left)
    call physical_flux (right, axis, from_right)
    speed = max (wave_speed (left, axis), wave_speed (right, axis))
    flux = (from_left + from_right - speed * (right - left)) / 2
  end subroutine
end module
