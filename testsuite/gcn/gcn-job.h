/* What the GCN kernel of a job can do beyond job.h.  This file is C.  */

#ifndef GOMP_TESTSUITE_GCN_JOB_H
#define GOMP_TESTSUITE_GCN_JOB_H

#include "testsuite/conformance/job.h"

/* Between steps 2 and 3, the kernel writes LINES lines that hold the digits 0
   to 9 in turn, each as one record.  Then it traps if TRAPS is set, and calls
   exit (CODE) if EXITS is.  */
struct gcn_job
{
  struct job common;
  unsigned lines, traps, exits, code;
};

/* The OpenMP image's one variable starts with this in each byte.  */
enum
{
  GCN_JOB_VARIABLE_SIZE = 64,
  GCN_JOB_VARIABLE_FILL = 0x5a
};

#endif
