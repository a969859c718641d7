/* A thread that a signal has interrupted, and running it one instruction at a
   time.  Only x86-64 lets a process do that to itself.  */

#ifndef GOMP_CHECK_STEPPING_H
#define GOMP_CHECK_STEPPING_H

#include "base/range.h"

#include <csignal>
#include <ucontext.h>

namespace gomp::check
{

struct interrupted
{
  ucontext_t &context;

  /* Linux keeps only the first word of the set there.  */
  unsigned long &
  blocked_signals () const
  {
    return context.uc_sigmask.__val[0];
  }

#ifdef __x86_64__
  static constexpr bool can_step = true;
  static constexpr greg_t trap_flag = 0x100, write_fault = 2;

  uintptr_t
  code () const
  {
    return context.uc_mcontext.gregs[REG_RIP];
  }
  uintptr_t
  stack () const
  {
    return context.uc_mcontext.gregs[REG_RSP];
  }
  bool
  was_writing () const
  {
    return context.uc_mcontext.gregs[REG_ERR] & write_fault;
  }

  bool
  is_at_system_call () const
  {
    const auto *bytes
        = static_cast<const unsigned char *> (as_pointer (code ()));
    return bytes[0] == 0x0f && bytes[1] == 0x05;
  }

  /* How many bytes its instruction reads, but at most 4.  */
  size_t
  access_size () const
  {
    constexpr unsigned char half_word = 0x66, escape = 0x0f, vex = 0xc4,
                            evex = 0x62;
    const auto *next
        = static_cast<const unsigned char *> (as_pointer (code ()));
    const bool is_half = *next == half_word;
    next += is_half;
    /* A REX prefix.  */
    next += *next >> 4 == 4;
    /* movzx and movsx.  */
    if (*next == escape)
      return (next[1] & 0xf6) == 0xb6 ? 1 + next[1] % 2 : 4;
    /* Prefixes apart, an even opcode works on a byte.  */
    if (*next % 2 == 0 && *next != vex && *next != evex && *next != 0xf2)
      return 1;
    return is_half ? 2 : 4;
  }

  /* While this is ON, each instruction is followed by SIGTRAP.  */
  void
  set_stepping (bool on) const
  {
    greg_t &flags = context.uc_mcontext.gregs[REG_EFL];
    flags = on ? flags | trap_flag : flags & ~trap_flag;
  }

  /* Likewise for the caller.  */
  static void
  start_stepping ()
  {
    __builtin_ia32_writeeflags_u64 (__builtin_ia32_readeflags_u64 ()
                                    | trap_flag);
  }
#else
  static constexpr bool can_step = false;
  uintptr_t
  code () const
  {
    return 0;
  }
  uintptr_t
  stack () const
  {
    return 0;
  }
  bool
  was_writing () const
  {
    return true;
  }
  bool
  is_at_system_call () const
  {
    return true;
  }
  size_t
  access_size () const
  {
    return 1;
  }
  void
  set_stepping (bool) const
  {
  }
  static void
  start_stepping ()
  {
  }
#endif
};

} // namespace gomp::check

#endif
