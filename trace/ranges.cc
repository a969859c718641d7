/* NVTX has no library.  Each of its users loads the profiler's, and offers that
   tables of slots, which it fills with its functions.  */

#include "trace/ranges.h"

#include "base/profilers.h"

#include <cstdint>
#include <dlfcn.h>
#include <span>

namespace gomp::trace
{

namespace
{

/* The slots of NVTX 3's modules, of which the first is the core.  No module or
   slot has the number zero.  */
constexpr unsigned nvtx_slot_counts[] = { 0, 16, 9, 15, 7, 16, 7 },
                   most_nvtx_slots = 16;
constexpr unsigned nvtx_core = 1, nvtx_push = 9, nvtx_pop = 11;
void *nvtx_slots[std::size (nvtx_slot_counts)][most_nvtx_slots];

int
nvtx_module (unsigned module, void ****table, unsigned *count)
{
  static void **tables[std::size (nvtx_slot_counts)][most_nvtx_slots + 1];
  if (module == 0 || module >= std::size (nvtx_slot_counts))
    return false;
  for (unsigned i = 1; i < nvtx_slot_counts[module]; i++)
    tables[module][i] = &nvtx_slots[module][i];
  if (table)
    *table = tables[module];
  if (count)
    *count = nvtx_slot_counts[module];
  return true;
}

const void *
nvtx_export_table (uint32_t id)
{
  static constexpr struct
  {
    size_t size = sizeof (*this);
    decltype (&nvtx_module) get = nvtx_module;
  } callbacks;
  static constexpr struct
  {
    size_t size = sizeof (*this);
    uint32_t version = 3, reserved = 0;
    void (*set_tools_version) (uint32_t) = [] (uint32_t) {};
  } version;
  return id == 1   ? static_cast<const void *> (&callbacks)
         : id == 3 ? &version
                   : nullptr;
}

template <typename Function>
void
convert (Function &to, void *from)
{
  to = reinterpret_cast<Function> (from);
}

} // namespace

ranges::ranges ()
{
  int (*inject) (decltype (&nvtx_export_table)) = nullptr;
  if (void *library = nvtx_tool () ? dlopen (nvtx_tool (), RTLD_LAZY) : nullptr)
    convert (inject, dlsym (library, "InitializeInjectionNvtx2"));
  if (inject && inject (nvtx_export_table))
    {
      convert (m_push[0], nvtx_slots[nvtx_core][nvtx_push]);
      convert (m_pop[0], nvtx_slots[nvtx_core][nvtx_pop]);
    }

  /* rocprofv3 listens to the first two, and earlier profilers to the last.  */
  constexpr const char *names[]
      = { "librocprofiler-sdk-roctx.so.1", "librocprofiler-sdk-roctx.so.0",
          "libroctx64.so.4" };
  for (const char *name : std::span (names).subspan (
           secure_getenv ("ROCP_TOOL_LIBRARIES") ? 0 : 2))
    if (void *library
        = !m_push[1] && has_roctx_tool () ? dlopen (name, RTLD_LAZY) : nullptr)
      {
        convert (m_push[1], dlsym (library, "roctxRangePushA"));
        convert (m_pop[1], dlsym (library, "roctxRangePop"));
      }
}

void
ranges::push (const std::string &name) const
{
  for (auto each : m_push)
    if (each)
      each (name.c_str ());
}

void
ranges::pop () const
{
  for (auto each : m_pop)
    if (each)
      each ();
}

} // namespace gomp::trace
