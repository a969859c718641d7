/* Passing a parallel region's shared data in registers.

   GCC makes a record for each parallel construct, fills it just before the
   construct, and gives its address to the region's body alone.  If the body
   uses that address only to access fields, a field that it does not write keeps
   its value throughout, and can be read once.  The others move to a variable of
   their own, and back after the join, so that the rest of the frame is no
   longer shared.  */

#include "plugin/nvptx/ptx/analysis/addresses.h"
#include "plugin/nvptx/ptx/passes/passes.h"

#include <map>
#include <set>

namespace gomp::plugin::nvptx::ptx
{

namespace
{

struct field
{
  int64_t offset;
  unsigned size;

  auto operator<=> (const field &) const = default;
  bool
  overlaps (const field &other) const
  {
    return offset < other.offset + other.size && other.offset < offset + size;
  }
  type
  bits () const
  {
    return { 'u', uint8_t (size * 8) };
  }
};

using field_accesses = std::vector<std::pair<instruction *, field>>;

/* The accesses through RECORD, or nothing if it has any other use.  */
std::optional<field_accesses>
accesses_through (function &f, reg record)
{
  const definitions made (f);
  const uses users (f);
  field_accesses found;
  std::vector<std::pair<reg, int64_t>> left = { { record, 0 } };
  while (!left.empty ())
    {
      const auto [base, offset] = left.back ();
      left.pop_back ();
      for (const site &user : users[base])
        {
          auto is_base = [base] (operand each) { return each.is (base); };
          if (!user.what || !is_base (user->operands[0])
              || std::ranges::count_if (user->operands, is_base) > 1)
            return std::nullopt;
          if (user->accesses_memory () && offset + user->offset >= 0)
            found.push_back (
                { user.what, { offset + user->offset, user->of.bytes () } });
          else if (std::optional<int64_t> more
                   = user->op == opcode::add ? made.constant (user->operands[1])
                                             : std::nullopt)
            left.emplace_back (user->result, offset + *more);
          else
            return std::nullopt;
        }
    }
  return found;
}

/* MARKER is the omp_data that ends the block HOME.  */
void
split_record (function &f, block_id home, const parallel_region &region)
{
  instruction &marker = f.blocks[home].code.back ();
  marker.op = opcode::mov;
  const reg record = marker.operands[0].id;
  const std::optional<field_accesses> accesses
      = accesses_through (f, marker.result);
  if (!accesses)
    return;

  std::map<field, reg> values;
  std::vector<field> written;
  for (auto [access, place] : *accesses)
    if (values[place] = f.add_register (std::max (place.size, 2u) * 8);
        access->op != opcode::ld)
      written.push_back (place);
  std::set<field> moved;
  for (auto [place, value] : values)
    if (std::ranges::any_of (
            written, [&] (field other) { return other.overlaps (place); }))
      moved.insert (place);

  const reg copy = f.add_register (64);
  int64_t extent = 0;
  for (auto [access, place] : *accesses)
    if (moved.contains (place))
      {
        access->operands[0] = copy,
        access->offset = place.offset - (moved.begin ()->offset & -8);
        extent = std::max (extent, access->offset + place.size);
      }
    else
      {
        const type from = access->of.as (access->of.kind == 's' ? 's' : 'u');
        *access = { .op = opcode::cvt,
                    .of = { from.kind, uint8_t (f.width (access->result)) },
                    .result = access->result,
                    .operands = { values[place] },
                    .from = from };
      }

  builder before (f, home);
  for (auto [place, value] : values)
    before.add (
        { opcode::ld, place.bits (), value, { record }, {}, place.offset });
  if (moved.empty ())
    return;

  const operand variable
      = f.add_variable ({ size_t (extent), 8, space::local, unit::team });
  builder (f, 0).add ({ opcode::address, u64, copy, { variable } });
  const block_id next = f.blocks[region.join].end.next[0];
  std::vector<instruction> rest = std::exchange (f.blocks[next].code, {});
  builder after (f, next);
  for (field place : moved)
    {
      const int64_t offset = place.offset - (moved.begin ()->offset & -8);
      before.store (place.bits (), space::generic, copy, values[place], offset);
      after.store (place.bits (), space::generic, record,
                   after.load (place.bits (), space::generic, copy, offset),
                   place.offset);
    }
  std::ranges::move (rest, std::back_inserter (f.blocks[next].code));
}

/* Gives the loads from FIRST on in the block HOME, which are of a record, the
   values that this block stored there.  A store goes if no other load needs it,
   since nothing reaches a record through a pointer.  That matters where the
   frame also has an array, and so stays in memory.  */
void
forward_stores (function &f, block_id home, size_t first)
{
  const addresses pointers (f);
  auto place_of = [&] (const instruction &each, opcode op) {
    const pointer found = each.op == op ? pointers.target (each) : pointer ();
    return std::pair (found.offset ? found.variable : none,
                      field{ found.offset.value_or (0), each.of.bytes () });
  };

  std::vector<instruction> &code = f.blocks[home].code;
  std::vector<instruction *> forwarded;
  for (instruction &load : std::span (code).subspan (first))
    if (const auto [frame, wanted] = place_of (load, opcode::ld); frame != none)
      for (instruction &store :
           std::span (code).first (first) | std::views::reverse)
        if (const auto [other, given] = place_of (store, opcode::st);
            other == frame && given.overlaps (wanted))
          {
            if (given == wanted && store.operands[1].is_reg ())
              {
                load = { .op = opcode::cvt,
                         .of = { 'u', uint8_t (f.width (load.result)) },
                         .result = load.result,
                         .operands = { store.operands[1] },
                         .from = wanted.bits () };
                forwarded.push_back (&store);
              }
            break;
          }

  std::vector<std::pair<uint32_t, field>> loaded;
  for (const instruction &each : f.instructions ())
    if (const auto place = place_of (each, opcode::ld); place.first != none)
      loaded.push_back (place);
  for (instruction *store : forwarded)
    if (const auto place = place_of (*store, opcode::st);
        std::ranges::none_of (loaded, [&] (const auto &other) {
          return other.first == place.first
                 && other.second.overlaps (place.second);
        }))
      *store = {};
  f.erase_cleared ();
}

} // namespace

bool
split_shared_data (function &f)
{
  if (!f.has (opcode::omp_data))
    return false;
  const dominator_tree tree (successors_of (f), 0);
  const std::vector<parallel_region> regions = parallel_regions (f);
  for (const parallel_region &region : regions)
    if (const block_id home = tree.parent[region.fork];
        !f.blocks[home].code.empty ()
        && f.blocks[home].code.back ().op == opcode::omp_data)
      {
        const size_t first = f.blocks[home].code.size ();
        split_record (f, home, region);
        forward_stores (f, home, first);
      }
  return !regions.empty ();
}

} // namespace gomp::plugin::nvptx::ptx
