! What Fortran prints on the device, and its ways of stopping there.  Each case
! runs the program again, with its output in a file.
! { dg-additional-options "-foffload-options=-lgfortran -foffload-options=-lm" }
! { dg-exclusive "NVIDIA's driver can lose one of two faults" }
! { dg-case order }
! { dg-case within_print }
! { dg-case stop_code }
! { dg-case stop_quietly }
! { dg-case error_stop }

program output
  use omp_lib
  implicit none
  character(16) :: which

  ! Before GCC 15, NVIDIA's Fortran library has no PRINT.
  interface
    integer(c_int) function puts(text) bind(c)
      use iso_c_binding
      !$omp declare target
      character(kind=c_char) :: text(*)
    end function
  end interface

  call get_command_argument(1, which)
  if (command_argument_count() == 2) then
    print '(a)', 'before'
    if (which == 'within_print') then
      print '(a)', speak('order')
    else
      which = speak(which)
      print '(a)', trim(which)
    end if
  else if (which == 'order' .or. which == 'within_print') then
    call expect('before,device,after,', 0)
  else if (which == 'stop_code') then
    call expect('before,STOP 3,', 3)
  else if (which == 'stop_quietly') then
    call expect('before,', 0)
  else
    call expect('before,ERROR STOP too hot,', 1)
  end if

contains

  character(5) function speak(how)
    character(*) :: how
    integer :: way
    way = findloc(['stop_code   ', 'stop_quietly', 'error_stop  '], how, 1)
    !$omp target
    if (.not. omp_is_initial_device()) then
      if (way == 1) stop 3
      if (way == 2) stop
      if (way == 3) error stop 'too hot'
      if (puts('device' // achar(0)) < 0) stop 9
    end if
    !$omp end target
    speak = 'after'
  end function

  ! While a PRINT statement is under way, the earlier lines cannot be flushed.
  subroutine expect(lines, status)
    character(*) :: lines
    integer :: status, verdict
    ! A kit may bring the C library that this program needs.
    character(*), parameter :: loader = '${GOMP_TEST_LIBC:+"$GOMP_TEST_LIBC"/ld-*.so.2 ' &
      // '--library-path "$GOMP_TEST_LIBC:$LD_LIBRARY_PATH"}'
    character(999) :: self
    character :: digit
    character(:), allocatable :: filter
    filter = 'tr "\n" ,'
    if (which == 'within_print') filter = 'grep -c . | sed s/3/' // lines // '/'
    call get_command_argument(0, self)
    write (digit, '(i1)') status
    call execute_command_line('f=$(mktemp); ' // loader &
      // ' "' // trim(self) // '" ' // trim(which) &
      // ' child >>$f 2>&1; s=$?; t=$(<$f ' // filter // '); cat $f; rm $f; ' &
      // 'test "$s$t" = "' // digit // lines // '"', exitstat=verdict)
    if (verdict /= 0) stop 1
  end subroutine
end program
