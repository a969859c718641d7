! OpenMP in Fortran: allocatable arrays, sections and a reduction.

program arrays
  use omp_lib
  implicit none
  integer, allocatable :: grid(:, :)
  integer :: i, j, total

  allocate (grid(0:19, 12), source=-1)
  total = 0

  !$omp target data map(to: grid)
  !$omp target teams distribute parallel do collapse(2) num_teams(4)
  do j = 1, 12
    do i = 0, 19
      grid(i, j) = merge(0, i + 100 * j, omp_is_initial_device())
    end do
  end do

  !$omp target update from(grid(:, 3:4))
  if (any(grid(:, 3) /= [(i + 300, i = 0, 19)])) stop 1
  if (any(grid(:, 2) /= -1) .or. any(grid(:, 5) /= -1)) stop 2

  !$omp target teams distribute parallel do num_teams(4) reduction(+: total)
  do j = 1, 12
    total = total + sum(grid(:, j))
  end do
  !$omp end target data

  if (total /= 12 * 190 + 20 * 7800) stop 3
end program
