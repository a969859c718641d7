/* Copies in host memory that bypass the caches.  */

#ifndef GOMP_PLUGIN_QUEUE_STREAMING_COPY_H
#define GOMP_PLUGIN_QUEUE_STREAMING_COPY_H

#include <cstddef>

namespace gomp::plugin
{

/* Like memcpy, for a part of a copy that is too large for the caches.  It does
   not read the destination first, which the C library avoids only for a whole
   copy of that size.  */
void copy_past_caches (void *destination, const void *source, size_t size);

} // namespace gomp::plugin

#endif
