/* elfutils' libdw, which is loaded on demand.  */

#ifndef GOMP_TRACE_LIBDW_H
#define GOMP_TRACE_LIBDW_H

#include <dwarf.h>
#include <elfutils/libdwfl.h>

namespace gomp::trace
{

#define GOMP_LIBDW_FUNCTIONS(X)                                                \
  X (dwarf_aggregate_size)                                                     \
  X (dwarf_attr_integrate)                                                     \
  X (dwarf_child)                                                              \
  X (dwarf_die_addr_die)                                                       \
  X (dwarf_diename)                                                            \
  X (dwarf_formref_die)                                                        \
  X (dwarf_formudata)                                                          \
  X (dwarf_getlocation_addr)                                                   \
  X (dwarf_haspc)                                                              \
  X (dwarf_linebeginstatement)                                                 \
  X (dwarf_lineendsequence)                                                    \
  X (dwarf_peel_type)                                                          \
  X (dwarf_siblingof)                                                          \
  X (dwarf_tag)                                                                \
  X (dwfl_begin)                                                               \
  X (dwfl_build_id_find_debuginfo)                                             \
  X (dwfl_dwarf_line)                                                          \
  X (dwfl_end)                                                                 \
  X (dwfl_getsrclines)                                                         \
  X (dwfl_lineinfo)                                                            \
  X (dwfl_module_addrdie)                                                      \
  X (dwfl_module_addrinfo)                                                     \
  X (dwfl_module_getdwarf)                                                     \
  X (dwfl_module_getsrc)                                                       \
  X (dwfl_module_nextcu)                                                       \
  X (dwfl_onesrcline)                                                          \
  X (dwfl_report_elf)                                                          \
  X (dwfl_report_end)

struct libdw_functions
{
/* NOLINTNEXTLINE(bugprone-macro-parentheses) */
#define GOMP_DECLARE(NAME) decltype (&::NAME) NAME;
  GOMP_LIBDW_FUNCTIONS (GOMP_DECLARE)
#undef GOMP_DECLARE
  Dwfl_Callbacks callbacks;
};

/* Only for when load_libdw has succeeded.  */
const libdw_functions &libdw ();

} // namespace gomp::trace

#endif
