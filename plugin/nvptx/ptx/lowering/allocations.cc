/* A team's or a thread's own allocation as a variable.

   Some predefined allocators give memory that no other team may use, and an
   "allocate" clause gives a private variable.  If the size is constant, and
   every path frees the block before it ends or allocates again, then one
   variable can be that block each time.  A kernel with any other use of the
   allocators keeps the device's libgomp.  */

#include "plugin/nvptx/ptx/passes/passes.h"

#include <bit>

namespace gomp::plugin::nvptx::ptx
{

namespace
{

/* The values of omp_allocator_handle_t.  */
constexpr int64_t low_lat_allocator = 5, thread_allocator = 8;

std::optional<int64_t>
constant_in (const function &f, operand holder)
{
  const std::optional<operand> found = origin_of (f, holder.id);
  return found && found->what == operand::kind::integer
             ? std::optional (found->bits)
             : std::nullopt;
}

bool
is_freed_in_turn (const function &f, const site &made, const site &freed)
{
  if (made.block == freed.block)
    return made.what < freed.what;
  for (block_id next : f.blocks[made.block].end.targets ())
    if (next != freed.block)
      {
        const block_set holding = f.reached_from (next, freed.block);
        for (block_id id : f.block_ids ())
          if (holding[id]
              && (id == made.block
                  || f.blocks[id].end.what == terminator::kind::ret))
            return false;
      }
  return f.blocks[made.block].end.count () > 0;
}

} // namespace

void
find_allocations (function &f, const module &code)
{
  for (instruction &each : f.instructions ())
    {
      if (each.op != opcode::call || each.operands[0].is_reg ())
        continue;
      const std::string_view name = code.items[each.operands[0].id].name;
      const bool is_scoped = name == "GOMP_alloc",
                 clears = name == "omp_calloc";
      const size_t count = each.operands.size ();
      if ((name == "omp_free" || name == "GOMP_free") && count == 3)
        each = { .op = opcode::omp_release,
                 .operands = { each.operands[1] },
                 .run_by = each.run_by };
      if (!each.result
          || (name == "omp_alloc" ? count != 3
                                  : !(is_scoped || clears) || count != 4))
        continue;

      constexpr int64_t largest = 1 << 24;
      const int64_t allocator
          = constant_in (f, each.operands[count - 1]).value_or (-1);
      const int64_t size
          = constant_in (f, each.operands[count - 2]).value_or (0);
      const int64_t first
          = count == 4 ? constant_in (f, each.operands[1]).value_or (0) : 1;
      if (allocator < (is_scoped ? 0 : low_lat_allocator)
          || allocator > thread_allocator || size <= 0 || size > largest
          || first <= 0 || first > largest / (clears ? size : 1))
        continue;
      each = { .op = opcode::omp_allocate,
               .of = u64,
               .result = each.result,
               .operands
               = { immediate (clears ? first * size : size),
                   immediate (is_scoped ? first : 1), immediate (clears),
                   immediate (is_scoped || allocator == thread_allocator) },
               .run_by = each.run_by };
    }
}

bool
make_allocations_static (function &f, bool wide)
{
  if (!f.has (opcode::omp_allocate) && !f.has (opcode::omp_release))
    return false;
  const definitions made (f);
  const uses users (f);
  for (const instruction &each : f.instructions ())
    if (each.op == opcode::omp_release
            ? !made.made_by (each.operands[0], opcode::omp_allocate)
            : each.op == opcode::omp_allocate
                  && ((each.run_by != unit::team && !each.operands[3].bits)
                      || std::ranges::none_of (
                          users[each.result], [&] (const site &user) {
                            return user.what && user->op == opcode::omp_release
                                   && is_freed_in_turn (f, made[each.result],
                                                        user);
                          })))
      throw refusal ("uses an OpenMP allocator for memory that outlives its "
                     "scope, or that threads share");

  leave_ssa (f);
  rewrite_each (f, [&] (builder &out, const instruction &each) {
    if (each.op != opcode::omp_allocate)
      return each.op != opcode::omp_release;
    constexpr int64_t word = 8;
    const int64_t size = (each.operands[0].bits + word - 1) & -word;
    const unsigned alignment
        = std::bit_ceil (uint64_t (std::max (each.operands[1].bits, 2 * word)));
    const unit owner
        = each.run_by == unit::thread && !wide ? unit::lane : each.run_by;
    out.assign (each.result,
                out.address_of (f.add_variable (
                    { size_t (size), alignment, space::local, owner })));
    if (each.operands[2].bits)
      {
        const reg left = out.copy (u64, immediate (size));
        out.repeat ([&] {
          out.add ({ opcode::sub, u64, left, { left, immediate (word) } });
          out.store (u64, space::generic,
                     out.apply (opcode::add, u64, { each.result, left }),
                     immediate (0));
          return out.compare (condition::ne, u64, left, immediate (0));
        });
      }
    return false;
  });
  enter_ssa (f);
  return true;
}

} // namespace gomp::plugin::nvptx::ptx
