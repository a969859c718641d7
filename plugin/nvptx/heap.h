/* The size of the heap behind malloc in device code.

   The driver's 8 MiB leave each lane of a large GPU a few bytes, and gfortran
   takes automatic arrays and temporaries from there.  But the heap is memory
   that nothing else can have, and cannot grow once it is in use.  So it is
   enlarged only for an image whose own code allocates, just before that is
   loaded.  */

#ifndef GOMP_PLUGIN_NVPTX_HEAP_H
#define GOMP_PLUGIN_NVPTX_HEAP_H

#include "plugin/nvptx/descriptor.h"

namespace gomp::plugin::nvptx
{

/* Sizes the current context's heap for IMAGE, unless someone has chosen a size,
   or it is too late.  */
void provide_heap (const image_header &image, size_t free_memory);

} // namespace gomp::plugin::nvptx

#endif
