#include "plugin/common/team-quarantine.h"

#include "libgomp-plugin.h"
#include "plugin/common/process.h"

#include <array>
#include <atomic>
#include <cstdlib>
#include <cstring>
#include <link.h>
#include <malloc.h>
#include <mutex>
#include <span>
#include <sys/mman.h>
#include <unistd.h>
#include <utility>

namespace gomp::plugin
{

/* A team is aligned to a cache line, starts with its number of threads, and
   has a few hundred bytes for each.  A wrong guess only delays a free.  */
static bool
may_be_team (void *block)
{
  if (!block || reinterpret_cast<uintptr_t> (block) % 64 != 0)
    return false;
  size_t size = malloc_usable_size (block);
  if (size < 1024)
    return false;
  unsigned threads = 0;
  memcpy (&threads, block, sizeof threads);
  return threads > 1 && size > threads * 128ul && size < 4096 + threads * 512ul;
}

/* Whether this thread has a team of one, and the blocks that it holds back.  */
static thread_local bool exposed;
static thread_local std::array<void *, 4> held;
static thread_local size_t next_held;

static void
free_late (void *block)
{
  if (exposed && may_be_team (block))
    block = std::exchange (held[next_held++ % held.size ()], block);
  free (block);
}

/* Stores free_late in the SLOT of OBJECT, which may have been made read-only.
 */
static void
redirect (const dl_phdr_info &object, uintptr_t slot)
{
  const uintptr_t page_size = sysconf (_SC_PAGESIZE), page = slot & -page_size;
  bool read_only = false;
  for (const ElfW (Phdr) & segment :
       std::span (object.dlpi_phdr, object.dlpi_phnum))
    if (uintptr_t start = object.dlpi_addr + segment.p_vaddr;
        segment.p_type == PT_GNU_RELRO)
      read_only = slot >= start && page + page_size <= start + segment.p_memsz;

  auto protect = [&] (int access) {
    return mprotect (reinterpret_cast<void *> (page), page_size, access) == 0;
  };
  if (read_only && !protect (PROT_READ | PROT_WRITE))
    return;
  std::atomic_ref (*reinterpret_cast<void (**) (void *)> (slot)) = free_late;
  if (read_only)
    protect (PROT_READ);
}

/* Redirects each slot through which OBJECT calls free.  The dynamic linker has
   made the addresses in its DYNAMIC section absolute.  */
static void
redirect_free (const dl_phdr_info &object, const ElfW (Dyn) * dynamic)
{
  auto value = [dynamic] (ElfW (Sxword) tag) -> uintptr_t {
    for (const ElfW (Dyn) *entry = dynamic; entry->d_tag != DT_NULL; entry++)
      if (entry->d_tag == tag)
        return entry->d_un.d_val;
    return 0;
  };
  const auto *symbols
      = reinterpret_cast<const ElfW (Sym) *> (value (DT_SYMTAB));
  const auto *names = reinterpret_cast<const char *> (value (DT_STRTAB));

  for (auto [table, size] :
       { std::pair (DT_JMPREL, DT_PLTRELSZ), std::pair (DT_RELA, DT_RELASZ) })
    for (const ElfW (Rela) & use :
         std::span (reinterpret_cast<const ElfW (Rela) *> (value (table)),
                    value (size) / sizeof (ElfW (Rela))))
      if (strcmp (names + symbols[ELF64_R_SYM (use.r_info)].st_name, "free")
          == 0)
        redirect (object, object.dlpi_addr + use.r_offset);
}

static int
visit_object (dl_phdr_info *object, size_t, void *)
{
  const auto wanted = reinterpret_cast<uintptr_t> (&GOMP_PLUGIN_malloc);
  const ElfW (Dyn) *dynamic = nullptr;
  bool is_libgomp = false;
  for (const ElfW (Phdr) & segment :
       std::span (object->dlpi_phdr, object->dlpi_phnum))
    {
      uintptr_t start = object->dlpi_addr + segment.p_vaddr;
      if (segment.p_type == PT_DYNAMIC && (segment.p_flags & PF_W))
        dynamic = reinterpret_cast<const ElfW (Dyn) *> (start);
      is_libgomp
          |= segment.p_type == PT_LOAD && wanted - start < segment.p_memsz;
    }
  if (is_libgomp && dynamic)
    redirect_free (*object, dynamic);
  return is_libgomp;
}

void
quarantine_teams_if_needed ()
{
  if (exposed || !outside_parallel_regions ())
    return;
  exposed = true;
  static constinit std::once_flag once;
  std::call_once (once, [] { dl_iterate_phdr (visit_object, nullptr); });
}

} // namespace gomp::plugin
