/* AddressSanitizer keeps local variables off the stack, and reports a late
   write to one.  */
/* { dg-additional-options -fsanitize=address } */
/* { dg-set-target-env-var ASAN_OPTIONS "verify_asan_link_order=0:detect_leaks=0:protect_shadow_gap=0:detect_stack_use_after_return=1" } */
/* { dg-set-target-env-var GOMP_EMULATOR_DELAY_US 20000 } */
/* { dg-require-effective-target offload_target_nvptx } */

#include "../support/frames.h"

int
main (void)
{
  cell_value = 5;
  fill_grid ();
  wait_in_another_frame ();
  CHECK (grid[7][7] == 5);
}
