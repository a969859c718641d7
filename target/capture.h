/* Keeping a construct's map list for later, when the function that made it may
   have returned.  */

#ifndef GOMP_TARGET_CAPTURE_H
#define GOMP_TARGET_CAPTURE_H

#include "target/execution.h"

namespace gomp::target
{

enum class keeping
{
  /* The present values of firstprivate data.  */
  private_data,
  /* Those of gfortran's temporaries as well.  */
  temporaries,
  /* Or none of those, as a data directive's mappings outlast the copies.  */
  no_temporaries
};

/* Copies MAPS into MEMORY.  */
map_list capture (device &, const map_list &maps, keeping,
                  std::pmr::memory_resource &memory);

/* Whether one of those temporaries may be a variable of the program's, which
   must not be read before the construct's dependences are met.  */
bool may_capture_variable (device &, const map_list &maps);

} // namespace gomp::target

#endif
