/* The hash table through which device code finds an indirect function.

   libgomp 14 builds it in team 0 of the first kernel, while the other teams may
   already be reading it.  An image has no kernel that would only build it, so
   we make it on the host; the device then finds it there and leaves it alone.
 */

#ifndef GOMP_PLUGIN_GCN_INDIRECT_H
#define GOMP_PLUGIN_GCN_INDIRECT_H

#include <cstdint>
#include <span>
#include <vector>

namespace gomp::plugin::gcn
{

/* The table's words, for a LIST of (host, device) addresses that the device has
   at LIST_ADDRESS.  */
std::vector<uint64_t> make_indirect_table (std::span<const uint64_t> list,
                                           uint64_t list_address);

} // namespace gomp::plugin::gcn

#endif
