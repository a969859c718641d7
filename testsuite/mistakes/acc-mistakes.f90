! OpenACC programs with at most one mistake each.  The argument chooses one.
module fields
  real(8), allocatable :: rho(:,:), flux(:,:)
end module

program mistakes
  use fields
  implicit none
  type list
    integer, pointer :: item(:)
  end type
  type(list) :: chain
  character(16) :: which
  integer :: i, j, total

  call get_command_argument (1, which)
  allocate (rho(64,64), flux(64,64), chain%item(3))
  rho = 1
  flux = 0
  select case (which)
  case ('absent')
    !$acc parallel loop copyin(rho) present(flux)
    do i = 1, 64
      flux(i,1) = rho(i,1)
    end do
  case ('shallow')
    !$acc serial copyin(chain) copyout(total)
    total = chain%item(1)
    !$acc end serial
  case ('serial')
    !$acc kernels
    do j = 2, 64
      do i = 1, 64
        flux(i,j) = flux(i,j-1) + rho(i,j)
      end do
    end do
    !$acc end kernels
  case ('unwritten')
    !$acc parallel loop create(rho) copy(flux)
    do i = 1, 64
      flux(i,1) = rho(i,1)
    end do
  case ('stale')
    !$acc enter data copyin(rho)
    rho(5,1) = 2
    !$acc parallel loop present(rho) copy(flux)
    do i = 1, 64
      flux(i,1) = rho(i,1)
    end do
  case ('early', 'awaited')
    !$acc parallel loop copy(flux) async(1)
    do i = 1, 64
      flux(i,1) = i
    end do
    if (which == 'awaited') then
      !$acc wait(1)
    end if
    print '(f4.1)', flux(2,1)
    !$acc wait
  case ('handshake')
    total = 0
    !$acc data copyin(total) copy(flux)
    !$acc serial present(total) async(1)
    i = 0
    do while (i == 0)
      !$acc atomic read
      i = total
    end do
    flux(2,1) = i
    !$acc end serial
    !$acc serial copyin(rho) async(2) present(total)
    j = int (rho(1,1)) + 2
    !$acc atomic write
    total = j
    !$acc end serial
    !$acc wait
    !$acc end data
    print '(f4.1)', flux(2,1)
  case ('refilled')
    !$acc enter data copyin(rho) async(1)
    rho(5,1) = 2
    !$acc wait
  case ('firstprivate')
    block
      real(8) :: weights(3)
      !$acc data copy(flux)
      do j = 1, 3
        weights = j
        !$acc parallel loop firstprivate(weights) async(1)
        do i = 1, 64
          flux(i,1) = flux(i,1) + weights(2)
        end do
      end do
      !$acc wait
      !$acc end data
    end block
    print '(f4.1)', flux(2,1)
  case ('scalars')
    ! GCC copies STEP to the device and back, though no clause says so.
    !$acc data copy(flux)
    do j = 1, 3
      block
        real(8) :: step
        step = j
        !$acc parallel loop async(1)
        do i = 1, 64
          flux(i,1) = flux(i,1) + step
        end do
      end block
    end do
    !$acc wait
    !$acc end data
    print '(f4.1)', flux(2,1)
  case ('unused', 'used')
    ! GCC loads FACTOR at the start, and hands it to all lanes.
    block
      real(8) :: factor
      logical :: scales
      scales = which == 'used'
      factor = 1
      !$acc enter data copyin(factor)
      factor = 2
      !$acc parallel loop gang worker vector copyout(flux)
      do i = 1, 64
        flux(i,1) = 6
        if (scales) flux(i,1) = i * factor
      end do
      !$acc exit data delete(factor)
    end block
    print '(f4.1)', flux(2,1)
  end select
end program
