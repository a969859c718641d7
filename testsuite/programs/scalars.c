/* Scalars on their way to an OpenMP kernel.  */

#define _GNU_SOURCE
#include "support/cases.h"
#include "support/openmp.h"

#define LOOP(...) PRAGMA (omp target teams distribute parallel for __VA_ARGS__)
#define ENTER(what) PRAGMA (omp target enter data map (to : what))
#define LEAVE(what) PRAGMA (omp target exit data map (delete : what))
#define FETCH(what) PRAGMA (omp target update from (what))
#define PRESENT(what) map (alloc : what)
#define COPY(...) map (__VA_ARGS__)
#define ON_DEVICE on_device ()
#include "support/scalars.inc"

CASE (kinds)
{
  uploads_of_rounds ();
  pass_mapped_or_not ();
  pass_written_or_pointed_to ();
  pass_many ();
}

CASE (need_no_upload)
{
  /* { dg-require-effective-target offload_target_nvptx } */
  /* { dg-runtimes full } */
  CHECK (uploads_of_rounds () == 0);
}

CASE (without_the_pass)
{
  /* { dg-require-effective-target offload_target_nvptx } */
  /* { dg-runtimes full } */
  /* { dg-set-target-env-var GOMP_NVPTX_SKIP arguments } */
  CHECK (uploads_of_rounds () >= ROUNDS);
}
