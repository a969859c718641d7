! Derived types and array descriptors, in OpenACC.
! { dg-runtimes full }
! { dg-set-target-env-var GOMP_EMULATOR_DELAY_US "500" }

#include "../support/deep-copies.inc"
