#include "trace/debug-info.h"

#if __has_include(<elfutils/libdwfl.h>)

#include "trace/libdw.h"

#include <atomic>
#include <dlfcn.h>

namespace gomp::trace
{

static constinit std::atomic<const libdw_functions *> loaded_libdw;

const libdw_functions &
libdw ()
{
  return *loaded_libdw;
}

void
load_libdw ()
{
  void *handle = loaded_libdw ? nullptr : dlopen ("libdw.so.1", RTLD_LAZY);
  if (!handle)
    return;
  libdw_functions found = {};
#define GOMP_FIND(NAME)                                                        \
  found.NAME = reinterpret_cast<decltype (&::NAME)> (dlsym (handle, #NAME));   \
  if (!found.NAME)                                                             \
    return;
  GOMP_LIBDW_FUNCTIONS (GOMP_FIND)
#undef GOMP_FIND

  /* Unlike the standard search, this one never asks a server.  */
  found.callbacks.find_debuginfo = found.dwfl_build_id_find_debuginfo;
  const libdw_functions *none = nullptr, *kept = new libdw_functions (found);
  if (!loaded_libdw.compare_exchange_strong (none, kept))
    delete kept;
}

debug_info::debug_info (const char *path)
{
  const libdw_functions *libdw = loaded_libdw;
  m_session = libdw ? libdw->dwfl_begin (&libdw->callbacks) : nullptr;
  if (!m_session)
    return;
  m_module = libdw->dwfl_report_elf (m_session, path, path, -1, 0, true);
  libdw->dwfl_report_end (m_session, nullptr, nullptr);
}

debug_info::~debug_info ()
{
  if (m_session)
    loaded_libdw.load ()->dwfl_end (m_session);
}

/* The first row of the line table that begins a statement at ADDRESS, or
   null.  */
static Dwfl_Line *
first_statement_at (Dwfl_Module *module, uintptr_t address)
{
  Dwarf_Addr bias = 0;
  Dwarf_Die *unit = libdw ().dwfl_module_addrdie (module, address, &bias);
  size_t count = 0;
  if (!unit || libdw ().dwfl_getsrclines (unit, &count) != 0)
    return nullptr;
  for (size_t i = 0; i < count; i++)
    {
      Dwfl_Line *entry = libdw ().dwfl_onesrcline (unit, i);
      Dwarf_Addr place = 0;
      libdw ().dwfl_lineinfo (entry, &place, nullptr, nullptr, nullptr,
                              nullptr);
      if (place != address)
        continue;
      Dwarf_Line *row = libdw ().dwfl_dwarf_line (entry, &bias);
      bool begins = false, ends = false;
      libdw ().dwarf_linebeginstatement (row, &begins);
      libdw ().dwarf_lineendsequence (row, &ends);
      if (begins && !ends)
        return entry;
    }
  return nullptr;
}

/* Several rows may have one address, and the last is that of the instruction.
   At the start of a region, the first is that of the directive, while the last
   may lie in an inlined function.  */
std::string
debug_info::line_at (uintptr_t address)
{
  const libdw_functions *libdw = loaded_libdw;
  const symbol function = symbol_at (address);
  Dwfl_Line *entry = nullptr;
  if (function.extent.start == address
      && function.name.find ("._omp_fn.") != std::string::npos)
    entry = first_statement_at (m_module, address);
  if (!entry && m_module)
    entry = libdw->dwfl_module_getsrc (m_module, address);
  int line = 0;
  const char *file = entry ? libdw->dwfl_lineinfo (entry, nullptr, &line,
                                                   nullptr, nullptr, nullptr)
                           : nullptr;
  return file ? file + (":" + std::to_string (line)) : "";
}

debug_info::symbol
debug_info::symbol_at (uintptr_t address)
{
  GElf_Off offset = 0;
  GElf_Sym entry = {};
  const char *name
      = m_module
            ? libdw ().dwfl_module_addrinfo (m_module, address, &offset, &entry,
                                             nullptr, nullptr, nullptr)
            : nullptr;
  if (!name || offset >= entry.st_size)
    return {};
  return { name, range::of (address - offset, entry.st_size),
           GELF_ST_TYPE (entry.st_info) == STT_FUNC };
}

} // namespace gomp::trace

#else

namespace gomp::trace
{

void
load_libdw ()
{
}

debug_info::debug_info (const char *) {}

debug_info::~debug_info () = default;

std::string
debug_info::line_at (uintptr_t)
{
  return {};
}

debug_info::symbol
debug_info::symbol_at (uintptr_t)
{
  return {};
}

bool
debug_info::search_frame (const frame &, uintptr_t, sought &)
{
  return false;
}

bool
debug_info::search_statics (uintptr_t, sought &)
{
  return false;
}

} // namespace gomp::trace

#endif
