/* OpenMP's device memory routines.  They need a claim.  */

#ifndef GOMP_TARGET_MEMORY_ROUTINES_H
#define GOMP_TARGET_MEMORY_ROUTINES_H

#include <cstddef>

namespace gomp::target
{

void *target_alloc (size_t size, int number);
void target_free (void *block, int number);
int target_is_present (const void *host, int number);
int target_is_accessible (const void *host, size_t size, int number);
void *get_mapped_ptr (const void *host, int number);
int target_associate_ptr (const void *host, const void *on_device, size_t size,
                          size_t offset, int number);
int target_disassociate_ptr (const void *host, int number);
int pause_device (int kind, int number);

} // namespace gomp::target

#endif
