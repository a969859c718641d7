#include "target/tasks/fortran-code.h"
#include "base/elf-file.h"
#include "base/loaded-object.h"
#include "base/settings.h"
#include "target/device/registry.h"

#include <atomic>

namespace gomp::target::fortran
{

static constinit std::atomic<bool> seen, has_used_nowait;

/* How many kernels have a name that C and "bind (C)" could both have given
   them, and that count as of the last look at the symbol tables.  */
static constinit std::atomic<size_t> plain_names, plain_names_inspected;

void
inspect_object (const void *address)
{
  if (const auto object = loaded_object::holding (address);
      object && (object->needs ("libgfortran") || object->mentions ("_MOD_")))
    seen = true;
}

/* The symbol is that of the procedure, a dot or a dollar, and "_omp_fn".  An
   external procedure or main program ends in an underscore, that of a module
   has "_MOD_", and an internal one is followed by a number.  */
void
inspect_kernel (std::string_view symbol)
{
  const size_t end = symbol.find_first_of ("$.");
  const std::string_view procedure = symbol.substr (0, end);
  if (end == symbol.npos || procedure.starts_with ("_Z"))
    return;
  if (procedure.ends_with ('_') || procedure.find ("_MOD_") != symbol.npos
      || symbol.find_first_of ("0123456789", end) == end + 1)
    seen = true;
  plain_names++;
}

/* C and C++ pass a region's pointers by value, and have no descriptors.  */
void
note_nowait (std::span<const map_item> items)
{
  has_used_nowait.store (true, std::memory_order_relaxed);
  if (std::ranges::any_of (items, [] (const map_item &item) {
        return item.what == role::pointer || item.what == role::descriptor;
      }))
    seen = true;
}

/* The symbol table names the source of each object file, unless it has been
   stripped, or the code comes from link-time optimization.  A library may then
   be Fortran for all we know.  A program would need libgfortran for its main.
 */
static bool
may_have_fortran_sources (const loaded_object &object)
{
  const bool is_library = *object.path ();
  const mapped_file file (is_library ? object.path ()
                                     : "/proc/thread-self/exe");
  const std::vector<elf_symbol> sources = elf_symbols (file.bytes (), STT_FILE);
  return (is_library && sources.empty ())
         || std::ranges::any_of (sources, [=] (const elf_symbol &each) {
              const std::string name
                  = normalized (std::string (each.name).c_str ());
              const size_t dot = name.rfind ('.');
              return dot == name.npos ? is_library && name == "<artificial>"
                                      : name[dot + 1] == 'f';
            });
}

[[gnu::cold]] static void
inspect_files ()
{
  const size_t count = plain_names;
  for (int type : { OFFLOAD_TARGET_TYPE_NVIDIA_PTX, OFFLOAD_TARGET_TYPE_GCN })
    for (const image_record &image : registry::images_for (type))
      if (const auto object = loaded_object::holding (image.host_table);
          !seen && object && may_have_fortran_sources (*object))
        seen = true;
  plain_names_inspected = count;
}

bool
found ()
{
  if (has_used_nowait && plain_names_inspected != plain_names)
    inspect_files ();
  return seen;
}

} // namespace gomp::target::fortran
