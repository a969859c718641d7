! A flame front on a square plate, in OpenACC.  Heat and fuel diffuse on a queue
! each, the reaction joins them, and reductions watch the totals.  The same
! routines, run on the host, give the answer to check against.
module flame
  implicit none
  integer, parameter :: n = 1024, steps = 40, steps_per_survey = 4

contains

  ! Arrhenius's law.
  pure real(8) function burn_rate (heat, fuel)
    !$acc routine seq
    real(8), intent(in) :: heat, fuel
    burn_rate = 20 * fuel * exp (-4 / heat)
  end function

  ! One step of the reaction in one cell, by the midpoint rule.
  pure subroutine burn (heat, fuel)
    !$acc routine seq
    real(8), intent(inout) :: heat, fuel
    real(8), parameter :: step = 0.05d0
    real(8) :: burnt
    burnt = step / 2 * burn_rate (heat, fuel)
    burnt = step * burn_rate (heat + burnt, fuel - burnt)
    heat = heat + burnt
    fuel = fuel - burnt
  end subroutine

  subroutine diffuse (old, new, rate, queue, offload)
    real(8), intent(in) :: old(0:n + 1, 0:n + 1)
    real(8), intent(out) :: new(n, n)
    real(8), value :: rate
    integer, intent(in) :: queue
    logical, intent(in) :: offload
    integer :: i, j

    !$acc parallel loop collapse(2) present(old, new) async(queue) if(offload)
    do j = 1, n
      do i = 1, n
        new(i, j) = old(i, j) + rate * (old(i - 1, j) + old(i + 1, j) + old(i, j - 1) &
                                        + old(i, j + 1) - 4 * old(i, j))
      end do
    end do
  end subroutine

  subroutine react (spread_heat, spread_fuel, heat, fuel, offload)
    real(8), intent(in) :: spread_heat(n, n), spread_fuel(n, n)
    real(8), intent(inout) :: heat(0:n + 1, 0:n + 1), fuel(0:n + 1, 0:n + 1)
    logical, intent(in) :: offload
    real(8) :: h, f
    integer :: i, j

    !$acc wait(2) async(1)
    !$acc parallel loop gang present(spread_heat, spread_fuel, heat, fuel) async(1) if(offload)
    do j = 1, n
      !$acc loop vector private(h, f)
      do i = 1, n
        h = spread_heat(i, j)
        f = spread_fuel(i, j)
        call burn (h, f)
        heat(i, j) = h
        fuel(i, j) = f
      end do
    end do
    !$acc wait(1) async(2)
  end subroutine

  ! Gives the fuel that is left, the rate at which it burns, and the most heat.
  function survey (heat, fuel, offload)
    real(8), intent(in) :: heat(0:n + 1, 0:n + 1), fuel(0:n + 1, 0:n + 1)
    logical, intent(in) :: offload
    real(8) :: survey(3), left, burning, hottest
    integer :: i, j

    left = 0
    burning = 0
    hottest = 0
    !$acc parallel loop collapse(2) reduction(+: left, burning) reduction(max: hottest) &
    !$acc   present(heat, fuel) async(1) if(offload)
    do j = 1, n
      do i = 1, n
        left = left + fuel(i, j)
        burning = burning + burn_rate (heat(i, j), fuel(i, j))
        hottest = max (hottest, heat(i, j))
      end do
    end do
    !$acc wait(1)
    survey = [left, burning, hottest]
  end function

  ! Gives the heat after the last step, the surveys, and the time that they took.
  subroutine simulate (offload, heat, surveys, seconds)
    logical, intent(in) :: offload
    real(8), allocatable, intent(out) :: heat(:, :)
    real(8), intent(out) :: surveys(3, steps / steps_per_survey), seconds
    real(8), allocatable :: fuel(:, :), spread_heat(:, :), spread_fuel(:, :)
    integer(8) :: start, finish, rate
    integer :: i, j, step

    allocate (heat(0:n + 1, 0:n + 1), fuel(0:n + 1, 0:n + 1))
    allocate (spread_heat(n, n), spread_fuel(n, n))
    do j = 0, n + 1
      do i = 0, n + 1
        heat(i, j) = merge (1.2d0, 0.3d0, (i - 300)**2 + (j - 500)**2 < 200**2)
        fuel(i, j) = 0.8d0 + mod (i * 7 + j * 13, 64) / 320d0
      end do
    end do

    !$acc data copy(heat) copyin(fuel) create(spread_heat, spread_fuel) if(offload)
    call system_clock (start, rate)
    do step = 1, steps
      call diffuse (heat, spread_heat, 0.2d0, 1, offload)
      call diffuse (fuel, spread_fuel, 0.1d0, 2, offload)
      call react (spread_heat, spread_fuel, heat, fuel, offload)
      if (mod (step, steps_per_survey) == 0) &
        surveys(:, step / steps_per_survey) = survey (heat, fuel, offload)
    end do
    !$acc wait
    call system_clock (finish)
    !$acc end data
    seconds = real (finish - start, 8) / real (rate, 8)
  end subroutine
end module

program combustion
  use openacc, only: acc_on_device, acc_device_host
  use flame
  implicit none
  real(8), allocatable :: computed(:, :), expected(:, :)
  real(8), dimension(3, steps / steps_per_survey) :: computed_surveys, expected_surveys
  real(8) :: seconds, unused
  logical :: on_host

  !$acc parallel num_gangs(1) copyout(on_host)
  on_host = acc_on_device (acc_device_host)
  !$acc end parallel
  if (on_host) error stop "no device"

  call simulate (.true., computed, computed_surveys, seconds)
  call simulate (.false., expected, expected_surveys, unused)
  if (.not. all (abs (computed - expected) < 1d-10)) error stop "wrong heat"
  if (.not. all (abs (computed_surveys / expected_surveys - 1) < 1d-9)) error stop "wrong totals"
  print '(a, t28, f12.2, a)', "combustion", seconds * 1d3, " ms"
end program
