/* The graphs of random-tasks.c, with host tasks that have events.  A program
   that can fulfil one takes other paths, so this is a program of its own.  */
/* { dg-set-target-env-var GOMP_EMULATOR_DELAY_US "300" } */
/* { dg-set-target-env-var MALLOC_PERTURB_ "165" } */
/* { dg-additional-options -Wno-unused-parameter } */
/* { dg-runtimes full } */

#define WITH_EVENTS
#include "random-tasks.c"

CASE (events) { run_graphs (18); }

CASE (events_on_two_devices)
{
  /* { dg-gpus 2 } */
  run_graphs (9);
}
