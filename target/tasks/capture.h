/* Keeping a construct's map list for later, when the function that made it may
   have returned.  */

#ifndef GOMP_TARGET_TASKS_CAPTURE_H
#define GOMP_TARGET_TASKS_CAPTURE_H

#include "target/openmp/execution.h"

namespace gomp::target
{

enum class keeping
{
  /* The present values of firstprivate data.  */
  private_data,
  /* The values of gfortran's temporaries as well.  */
  temporaries,
  /* Drop the temporaries.  A data directive's mappings would outlive the
     copies.  */
  no_temporaries
};

/* Copies MAPS, whose ITEMS are given, into MEMORY.  A variable that DEPEND
   names is no temporary.  */
map_list capture (device &, const map_list &maps,
                  std::span<const map_item> items, keeping, void **depend,
                  std::pmr::memory_resource &memory);

/* How long a construct needs host memory that its caller may change or free,
   despite capture.  */
enum class host_use
{
  none,
  /* It reads pointers or small variables when it starts.  */
  until_start,
  until_end
};

/* In C and C++ only the callers' frames vanish unasked, and the closure of a
   lambda, which GCC maps like any input.  They are needed until the end by a
   construct that reads a large array; by a region that writes what no clause
   names, such as the indices of a simd loop; and by a directive that writes or
   unmaps at all.  */
host_use use_of_stack (device &, const construct &, std::span<const map_item>);

/* gfortran also frees automatic arrays and temporaries on the heap, and maps
   descriptors that a mere pointer assignment changes.  So for a Fortran region
   all memory counts, and it is needed until the end unless it is present.  */
host_use use_of_memory (device &, std::span<const map_item>, void **depend);

/* Whether ITEMS need a descriptor or a pointer that lies in a frame.  */
bool has_stack_descriptors (device &, std::span<const map_item> items,
                            void **depend);

/* A list of dependences on the variables that ITEMS copy, and on those that are
   present if EVEN_PRESENT.  It is null if there are none.  */
void **depend_on_data (device &, std::span<const map_item> items,
                       bool even_present, std::pmr::memory_resource &);

} // namespace gomp::target

#endif
