! What the random programs in Fortran share: the data, the dice and the model.

  integer, parameter :: n = 8, arrays = 4, threads = 2, steps = 12
contains
  ! A number from 0 to below LIMIT.
  integer function roll (dice, limit)
    integer(8) :: dice
    integer :: limit
    dice = mod(dice * 48271 + 11, 2147483647_8)
    roll = int(mod(dice / 64, int(limit, 8)))
  end function

  subroutine fill (dice, data)
    integer(8) :: dice
    integer :: data(n, arrays), i, j
    do j = 1, arrays
      do i = 1, n
        data(i, j) = roll(dice, 1009)
      end do
    end do
  end subroutine

  ! Chooses step K, and does it to EXPECTED.
  subroutine choose (dice, k, dst, src, expected)
    integer(8) :: dice
    integer :: k, dst, src, expected(n, arrays)
    dst = 1 + roll(dice, arrays)
    src = 1 + mod(dst + roll(dice, arrays - 1), arrays)
    expected(:, dst) = MIX(expected(:, dst), expected(:, src), k)
  end subroutine

  subroutine compare (seed, data, expected)
    integer :: seed, data(n, arrays), expected(n, arrays)
    if (all(data == expected)) return
    print '(a,i0,a)', 'graph ', seed, ' is wrong'
    stop 1
  end subroutine

  integer function rounds (usual)
    integer :: usual
    character(16) :: text
    call get_environment_variable ('ROUNDS', text)
    rounds = usual
    if (text /= '') read (text, *) rounds
  end function
