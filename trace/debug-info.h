/* The lines, symbols and variables of one object file, read by elfutils' libdw.
   That is loaded on demand; without it, or without its header when we were
   built, nothing is known.  */

#ifndef GOMP_TRACE_DEBUG_INFO_H
#define GOMP_TRACE_DEBUG_INFO_H

#include "base/range.h"
#include "libgomp-trace.h"

#include <array>
#include <optional>
#include <string>
#include <vector>

struct Dwfl;
struct Dwfl_Module;

namespace gomp::trace
{

/* Any thread may call this, with no lock held.  */
void load_libdw ();

/* A call that is in progress.  */
struct frame
{
  /* The call instruction that it is at, and its canonical frame address.  */
  uintptr_t code = 0, base = 0;
  /* By DWARF's numbers.  Those that a call does not keep are zero.  */
  std::array<uintptr_t, 32> registers = {};
};

/* Memory whose name is wanted, and what has been found.  */
struct sought
{
  range bytes;
  std::string name = {};
  bool is_pointee = false;
  /* The variable on the stack that holds it, if one does.  */
  range extent = {};
};

/* One thread at a time may use it.  */
class debug_info
{
public:
  explicit debug_info (const char *path);
  debug_info (const debug_info &) = delete;
  ~debug_info ();

  /* ADDRESS is as the file has it.  These are empty if it is not known.  */
  std::string line_at (uintptr_t address);
  struct symbol
  {
    std::string name;
    range extent;
    bool is_function = false;
  };
  symbol symbol_at (uintptr_t address);

  /* These tell whether a variable holds WANTED or points to it; see
     variables.cc.  The loader has added BIAS to the file's addresses.  */
  bool search_frame (const frame &, uintptr_t bias, sought &wanted);
  bool search_statics (uintptr_t bias, sought &wanted);

private:
  Dwfl *m_session = nullptr;
  Dwfl_Module *m_module = nullptr;

  struct static_variable
  {
    /* These point into the debug information.  */
    void *unit, *entry;
    uintptr_t address;
  };
  /* Listed at the first search.  */
  std::optional<std::vector<static_variable>> m_statics;
};

} // namespace gomp::trace

#endif
