/* A loaded kernel.  */

#ifndef GOMP_PLUGIN_GCN_KERNEL_H
#define GOMP_PLUGIN_GCN_KERNEL_H

#include "plugin/gcn/geometry.h"
#include "plugin/gcn/heap.h"
#include "plugin/gcn/image/team-counts.h"

namespace gomp::plugin::gcn
{

/* It does not change once its image is loaded.  */
struct hsa_kernel final : kernel
{
  hsa_kernel (const planner &plan, const char *symbol)
      : plan (plan), symbol (symbol)
  {
  }

  const char *
  name () const override
  {
    return symbol;
  }

  result<geometry>
  plan_openmp (int teams, int threads, const gomp_offload_words *) override
  {
    geometry size = GOMP_TRY (runs_alone ? plan.alone (needs)
                                         : plan.openmp (teams, threads, needs));
    size.has_own_counts = counts;
    return size;
  }

  result<geometry>
  plan_openacc (openacc_dims dims, const gomp_offload_words *) override
  {
    for (unsigned i = 0; i < GOMP_DIM_MAX; i++)
      if (built_in[i] > 0)
        dims[i] = built_in[i];
    return plan.openacc (dims, needs);
  }

  bool
  shrink_stacks (model kind, geometry &size) const override
  {
    return plan.shrink_stacks (kind, size, needs);
  }

  std::array<reserve *, 2>
  reserves (const geometry &, bool) const override
  {
    return { needs.code.uses_heap && heap->can_grow () ? heap : nullptr };
  }

  const planner &plan;
  const char *const symbol;
  /* The address of its descriptor, or zero for a reverse-offload region.  */
  uint64_t object = 0;
  uint32_t private_bytes = 0;
  kernel_needs needs = {};
  /* The OpenACC dimensions that the compiler has fixed, where positive.  */
  std::array<int, GOMP_DIM_MAX> built_in = {};
  /* Whether it runs the constructors or the destructors.  */
  bool runs_alone = false;
  /* Its image's, for malloc.  */
  image_heap *heap = nullptr;
  /* Its image's too, with one for each launcher; or null.  */
  team_counts *counts = nullptr;
};

} // namespace gomp::plugin::gcn

#endif
