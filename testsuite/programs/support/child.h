/* Running a function in a child process, to see how it ends.  */

#ifndef GOMP_TEST_CHILD_H
#define GOMP_TEST_CHILD_H

#include "check.h"
#include <sys/wait.h>
#include <unistd.h>

/* Gives the exit status of a process that calls RUN and then exit (0).  The
   caller has not used a device yet.  */
static inline int
status_of (void (*run) (void))
{
  pid_t child = fork ();
  CHECK (child >= 0);
  if (child == 0)
    {
      run ();
      exit (0);
    }
  int status;
  CHECK (waitpid (child, &status, 0) == child && WIFEXITED (status));
  return WEXITSTATUS (status);
}

#endif
