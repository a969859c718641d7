/* Frames to registers.

   A variable can live in registers if its address goes nowhere but into
   accesses at constant offsets, and only its owner as a whole writes it.  Then
   no other thread or lane can see a store to it, except through fork-join.cc,
   which passes on the registers.  */

#include "plugin/nvptx/ptx/analysis/addresses.h"
#include "plugin/nvptx/ptx/passes/passes.h"

#include <map>

namespace gomp::plugin::nvptx::ptx
{

namespace
{

constexpr size_t most_cells = 256;

/* The bytes between two neighbouring ends of accesses share a register.  */
struct cells
{
  bool suits = true;
  std::map<int64_t, reg> by_start;

  auto
  within (int64_t start, unsigned size)
  {
    return std::ranges::subrange (by_start.find (start),
                                  by_start.find (start + size));
  }
};

type
unsigned_bytes (size_t bytes)
{
  return { 'u', uint8_t (bytes * 8) };
}

/* A cell's register has zeros above its bytes.  */
void
store_cells (builder &out, const instruction &store, int64_t start,
             cells &frame)
{
  const type whole = store.of.as ('u');
  const type held = unsigned_bytes (std::max (whole.bytes (), 4u));
  reg source
      = store.operands[1].is_reg ()
            ? store.operands[1].id
            : out.copy (whole.width < 32 ? u32 : store.of, store.operands[1]);
  source = out.convert (held, whole, source);

  const auto range = frame.within (start, whole.bytes ());
  for (auto cell = range.begin (); cell != range.end (); cell++)
    {
      const size_t size = std::next (cell)->first - cell->first;
      const reg part = out.apply (
          opcode::shr, held, { source, immediate ((cell->first - start) * 8) });
      out.assign (cell->second,
                  out.convert (unsigned_bytes (std::max<size_t> (size, 4)),
                               unsigned_bytes (size), part));
    }
}

void
load_cells (builder &out, const instruction &load, int64_t start, cells &frame)
{
  const type held = unsigned_bytes (std::max (load.of.bytes (), 4u));
  reg sum = 0;
  for (auto [offset, cell] : frame.within (start, load.of.bytes ()))
    {
      const reg part
          = out.convert (held, unsigned_bytes (out.f.width (cell) / 8), cell);
      sum = !sum
                ? part
                : out.apply (
                      opcode::add, held,
                      { sum, out.apply (
                                 opcode::shl, held,
                                 { part, immediate ((offset - start) * 8) }) });
    }
  const type from = load.of.as (load.of.kind == 's' ? 's' : 'u');
  out.assign (load.result,
              out.convert ({ from.kind, uint8_t (out.f.width (load.result)) },
                           from, sum));
}

std::vector<cells>
find_cells (function &f, const addresses &pointers)
{
  std::vector<cells> frames (f.variables.size ());
  for (const instruction &each : f.instructions ())
    if (const pointer place
        = each.accesses_memory () || each.op == opcode::omp_combine
              ? pointers.target (each)
              : pointer ();
        place.variable != none)
      {
        cells &frame = frames[place.variable];
        const int64_t start = place.offset.value_or (-1),
                      size = each.of.bytes ();
        frame.suits
            &= start >= 0
               && start <= int64_t (f.variables[place.variable].size) - size
               && start % size == 0 && each.op != opcode::omp_combine
               && (each.op == opcode::ld
                   || each.run_by <= f.variables[place.variable].owner);
        if (!frame.suits)
          continue;
        /* Each larger access around this one is cut into aligned parts too.  */
        for (int64_t part = size; part <= 8; part *= 2)
          for (int64_t end : { start & -part, (start & -part) + part })
            frame.by_start.try_emplace (end);
      }

  for (size_t i = 0; i < frames.size (); i++)
    {
      auto &[suits, by_start] = frames[i];
      suits &= !pointers.escapes[i] && f.variables[i].where == space::local
               && !by_start.empty () && by_start.size () <= most_cells;
      for (auto cell = by_start.begin ();
           suits && std::next (cell) != by_start.end (); cell++)
        cell->second = f.add_register (
            std::next (cell)->first - cell->first > 4 ? 64 : 32);
    }
  return frames;
}

} // namespace

bool
promote_variables (function &f)
{
  if (f.variables.empty ())
    return false;
  const addresses pointers (f);
  std::vector<cells> frames = find_cells (f, pointers);
  if (std::ranges::none_of (frames, &cells::suits))
    return false;

  auto frame_of = [&] (const instruction &each) {
    const uint32_t which
        = each.accesses_memory () ? pointers.target (each).variable : none;
    return which != none && frames[which].suits ? &frames[which] : nullptr;
  };
  leave_ssa (f);
  rewrite_each (f, [&] (builder &out, const instruction &each) {
    const bool is_replaced = each.is_atomic () && frame_of (each);
    if (is_replaced)
      update_in_place (out, each);
    return !is_replaced;
  });
  rewrite_each (f, [&] (builder &out, const instruction &each) {
    cells *frame = frame_of (each);
    if (frame)
      (each.op == opcode::ld ? load_cells : store_cells) (
          out, each, pointers.target (each).offset.value_or (0), *frame);
    return !frame;
  });
  enter_ssa (f);
  return true;
}

} // namespace gomp::plugin::nvptx::ptx
