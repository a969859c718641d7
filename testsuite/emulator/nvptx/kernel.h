/* Runs a few lines of PTX on the emulator.  */

#pragma once

#include "emulator/nvptx/driver/driver.h"
#include "testsuite/host/testing.h"

namespace test
{

using namespace emulator::nvptx;

using words = std::vector<unsigned>;

/* BODY has the registers %r0 to %r7, %d0 to %d7 of 64 bits, and %p0 to %p3.
   %id numbers the threads of the grid, %out points to a word of zero for each,
   and %mine to the thread's own.  */
struct kernel
{
  std::string body;
  std::string declarations = {};
  unsigned blocks = 1, threads = 32, shared_bytes = 0;

  /* A module whose entry is named "probe".  */
  std::string text () const;
  CUfunction load () const;

  /* The words at %out, after a run that must succeed.  */
  words run () const;
  words run (CUfunction) const;

  /* Runs it in a child process, where it must fail with EXPECTED.  Gives what
     the emulator printed.  */
  std::string fault (CUresult expected) const;

private:
  CUresult launch (CUfunction, words &out) const;
};

/* Makes the first GPU's context the calling thread's.  */
void open_gpu ();

/* The words that VALUE gives for the indices below COUNT.  */
words tabulate (unsigned count,
                const std::function<unsigned (unsigned)> &value);

} // namespace test
