/* How large a launch is.  A team or gang is a work-group, and a thread or
   worker is a wavefront.  */

#ifndef GOMP_PLUGIN_GCN_GEOMETRY_H
#define GOMP_PLUGIN_GCN_GEOMETRY_H

#include "plugin/backend.h"
#include "plugin/gcn/image/call-graph.h"
#include "plugin/gcn/image/isa.h"

namespace gomp::plugin::gcn
{

inline constexpr unsigned wavefront_lanes = 64;

/* What a kernel asks of a compute unit.  */
struct kernel_needs
{
  /* Zero if it is not known.  */
  unsigned vector_registers;
  unsigned lds_bytes;
  bool calls_host;
  code_needs code;
  /* Its loops are divided among a constant number of OpenACC workers.  */
  bool fixed_workers = false;
};

/* One thread's stack, which grows upwards.  It has a red zone, unless that has
   no bytes; stack-guard.h says why.  */
struct stack_layout
{
  size_t bytes;
  size_t zone_offset = 0, zone_bytes = 0;
};

/* Sizes the launches of one GPU.  The defaults are those of GCC's own plugin,
   for which programs have been tuned.  */
class planner
{
public:
  planner (const processor &, unsigned compute_units, size_t memory,
           const settings &);

  /* Zero leaves a count to us, and -1 means that only the device knows it.  */
  result<geometry> openmp (int teams, int threads, const kernel_needs &) const;
  result<geometry> openacc (openacc_dims, const kernel_needs &) const;

  /* Whether a team may have fewer waves than its thread_limit asks for.  */
  bool may_cut_teams (const kernel_needs &) const;

  /* One thread, whatever the environment says.  */
  result<geometry> alone (const kernel_needs &) const;

  /* A launch's scratch is each team's arena, then each thread's stack.  */
  size_t
  arena_bytes (model kind) const
  {
    return kind == model::openmp ? m_arena_bytes : 0;
  }
  stack_layout stack (const geometry &, const kernel_needs &) const;
  bool shrink_stacks (model, geometry &, const kernel_needs &) const;

  /* Each team's local data share.  What the kernel leaves is for omp_alloc.  */
  unsigned lds_bytes (unsigned teams, const kernel_needs &) const;

private:
  geometry fit (geometry wanted, const kernel_needs &) const;
  void shrink (geometry &, unsigned geometry::*count,
               const kernel_needs &) const;
  result<geometry> with_scratch (model, geometry, const kernel_needs &) const;

  const processor &m_processor;
  const unsigned m_compute_units;
  const size_t m_memory, m_arena_bytes;
  /* Zero unless the user has chosen it.  */
  const size_t m_stack_bytes;
  const std::optional<size_t> m_lds_bytes;
  /* If not zero, these override the program.  */
  const unsigned m_forced_teams, m_forced_threads;
};

} // namespace gomp::plugin::gcn

#endif
