! Derived types and array descriptors, in OpenMP.
! { dg-runtimes full }

#include "support/deep-copies.inc"
