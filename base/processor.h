/* What depends on the host's processor, which is x86-64 or AArch64.  */

#ifndef GOMP_BASE_PROCESSOR_H
#define GOMP_BASE_PROCESSOR_H

#include <cfenv>
#include <cstdint>
#include <elf.h>

#if defined __x86_64__
#include <xmmintrin.h>
/* The symbol version of what glibc has always had on this processor.  */
#define GOMP_OLDEST_GLIBC "GLIBC_2.2.5"
#elif defined __aarch64__
#define GOMP_OLDEST_GLIBC "GLIBC_2.17"
#else
#error "gomp-offload is for x86-64 and AArch64 hosts"
#endif

namespace gomp
{

#ifdef __x86_64__

/* The dynamic relocations: of an address within the object, of a function's
   slot in the PLT, and of a symbol's in the GOT.  */
inline constexpr unsigned relative_relocation = R_X86_64_RELATIVE,
                          jump_slot_relocation = R_X86_64_JUMP_SLOT,
                          got_relocation = R_X86_64_GLOB_DAT,
                          pointer_relocation = R_X86_64_64;

/* DWARF's numbers for the stack pointer, and the registers that a call keeps.
 */
inline constexpr int stack_register = 7,
                     kept_registers[] = { 3, 6, 12, 13, 14, 15 };

/* Whether the calling thread traps on any floating-point exception.  The C
   library would ask the x87 unit, which compiled code does not use.  */
inline bool
has_fp_traps ()
{
  return _MM_GET_EXCEPTION_MASK () != _MM_MASK_MASK;
}

#else

inline constexpr unsigned relative_relocation = R_AARCH64_RELATIVE,
                          jump_slot_relocation = R_AARCH64_JUMP_SLOT,
                          got_relocation = R_AARCH64_GLOB_DAT,
                          pointer_relocation = R_AARCH64_ABS64;

inline constexpr int stack_register = 31,
                     kept_registers[]
                     = { 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29 };

inline bool
has_fp_traps ()
{
  return fegetexcept () > 0;
}

#endif

} // namespace gomp

#endif
