/* The threads of the process.  */

#ifndef GOMP_TEST_THREADS_H
#define GOMP_TEST_THREADS_H

#include "check.h"
#include <glob.h>
#include <string.h>

static inline int
count_our_threads (void)
{
  glob_t files;
  int count = 0;
  CHECK (glob ("/proc/self/task/*/comm", 0, NULL, &files) == 0);
  for (size_t i = 0; i < files.gl_pathc; i++)
    {
      char name[16] = "";
      FILE *file = fopen (files.gl_pathv[i], "r");
      count += file && fgets (name, sizeof name, file)
               && strncmp (name, "gomp-", 5) == 0;
      if (file)
        fclose (file);
    }
  globfree (&files);
  return count;
}

#endif
