/* Finding a place for the frames that are left in memory.

   A lane's are local, and a team's are in shared memory, as far as there is
   room.  The rest, those of a thread that is a warp, and any whose address
   another thread may be given, go to global memory that the launch provides.
   Each kernel thus gets just the memory that it needs.

   A function that recurses has its frames on the thread's stack, which is one
   of the kernel's variables.  */

#include "plugin/nvptx/ptx/analysis/addresses.h"
#include "plugin/nvptx/ptx/passes/passes.h"

namespace gomp::plugin::nvptx::ptx
{

/* The driver sets aside local memory for every lane that the GPU can hold, and
   a block has 48 KiB of shared memory, some of which other passes take.  */
static constexpr size_t most_local = 8 << 10, most_shared = 36 << 10;

/* Each unit's part of the global memory starts on a cache line.  */
static constexpr size_t cache_line = 128;

static size_t
aligned (size_t size, size_t alignment)
{
  return (size + alignment - 1) / alignment * alignment;
}

void
place_variables (function &f, kernel_traits &traits)
{
  std::vector<uint32_t> used;
  for (const instruction &each : f.instructions ())
    for (const operand &named : each.operands)
      if (named.what == operand::kind::variable)
        used.push_back (named.id);
  std::ranges::sort (used, {}, [&] (uint32_t each) {
    return std::pair (f.variables[each].size, each);
  });
  used.erase (std::ranges::unique (used).begin (), used.end ());

  const addresses pointers (f);
  std::vector<bool> is_in_simt (f.variables.size ());
  for (const instruction &each : f.instructions ())
    if (each.op == opcode::address
        && each.operands[0].what == operand::kind::variable
        && each.run_by == unit::lane)
      is_in_simt[each.operands[0].id] = true;

  size_t local = 0, shared = 0;
  for (uint32_t id : used)
    {
      variable &each = f.variables[id];
      const size_t room = aligned (each.size, 16) + each.alignment;
      /* The lanes of a warp share frames in which they keep addresses, so those
         must agree.  In a SIMT region that is so only of local memory.  */
      const bool is_wide = traits.how == mapping::warp;
      if (is_wide && each.is_stack)
        throw refusal ("has an inner simd loop, and also recursion or an array "
                       "of variable length");
      traits.has_stacks |= each.is_stack;
      if (each.owner == unit::lane
          && ((is_wide && is_in_simt[id])
              || (!pointers.published[id] && local + room <= most_local)))
        each.where = space::local, local += room;
      else if (each.owner == unit::team && shared + room <= most_shared)
        each.where = space::shared, shared += room;
      else
        {
          if (is_wide && each.owner == unit::lane)
            each.owner = unit::thread;
          size_t &total = each.owner == unit::team     ? traits.team_bytes
                          : each.owner == unit::thread ? traits.thread_bytes
                                                       : traits.lane_bytes;
          each.where = space::global;
          each.offset = total;
          total += aligned (
              std::max<size_t> (each.size, 1)
                  + (each.alignment > cache_line ? each.alignment : 0),
              cache_line);
        }
    }
}

/* A block's memory has the team's part, then each thread's, then each lane's.
 */
void
address_scratch (function &f, const kernel_traits &traits)
{
  leave_ssa (f);
  if (traits.team_bytes + traits.thread_bytes + traits.lane_bytes == 0)
    return;

  const ptrdiff_t old_size = f.blocks[0].code.size ();
  const reg scratch = read_parameter (f, scratch_parameter);
  builder entry (f, 0);
  auto special = [&] (std::string_view name) {
    return entry.convert (u64, u32, entry.special (name));
  };
  auto plus = [&] (operand base, operand count, operand size) {
    return entry.apply (
        opcode::add, u64,
        { entry.apply (opcode::mul, u64, { count, size }), base });
  };
  const reg columns = special ("%ntid.x"), rows = special ("%ntid.y"),
            row = special ("%tid.y");
  const operand thread_bytes = immediate (traits.thread_bytes),
                lane_bytes = immediate (traits.lane_bytes);
  const reg before_lanes
      = plus (immediate (traits.team_bytes), rows, thread_bytes);
  const reg block_bytes
      = plus (before_lanes, plus (immediate (0), columns, rows), lane_bytes);
  const reg team = plus (scratch, special ("%ctaid.x"), block_bytes);
  const reg bases[]
      = { team,
          plus (plus (team, immediate (1), immediate (traits.team_bytes)), row,
                thread_bytes),
          plus (plus (team, before_lanes, immediate (1)),
                plus (special ("%tid.x"), row, columns), lane_bytes) };

  std::vector<reg> address (f.variables.size ());
  for (size_t i = 0; i < address.size (); i++)
    if (const variable &each = f.variables[i]; each.where == space::global)
      {
        const reg past
            = entry.apply (opcode::add, u64,
                           { bases[size_t (each.owner)],
                             immediate (each.offset + each.alignment - 1) });
        address[i]
            = entry.apply (opcode::bit_and, u64,
                           { past, immediate (-int64_t (each.alignment)) });
      }

  /* The entry block's own uses must come after all that.  */
  std::ranges::rotate (f.blocks[0].code, f.blocks[0].code.begin () + old_size);
  auto is_in_scratch = [&] (const instruction &each) {
    return each.op == opcode::address
           && each.operands[0].what == operand::kind::variable
           && address[each.operands[0].id];
  };

  for (instruction &each : f.instructions ())
    if (is_in_scratch (each))
      each
          = { opcode::mov, u64, each.result, { address[each.operands[0].id] } };
}

void
check_stack (builder &out, const module &code, reg top, reg limit)
{
  const operand report
      = { operand::kind::symbol, code.find_visible ("__gomp_stack_overflow") };
  out.when (out.compare (condition::lt, s64,
                         out.apply (opcode::sub, u64, { top, limit }),
                         immediate (0)),
            [&] { out.add ({ .op = opcode::call, .operands = { report } }); });
}

void
push_frames (function &f, const module &code)
{
  leave_ssa (f);
  const int64_t first_hidden = f.parameters.size () - 2;
  std::vector<instruction> entry = std::exchange (f.blocks[0].code, {});
  const terminator start = f.blocks[0].end;
  builder out (f, 0);
  const reg given
      = out.value ({ opcode::parameter, u64, 0, {}, {}, first_hidden }, 64),
      limit
      = out.value ({ opcode::parameter, u64, 0, {}, {}, first_hidden + 1 }, 64);
  const block_id rest = f.add_block (start);
  for (instruction &each : entry)
    f.blocks[each.op == opcode::parameter && each.offset != first_hidden ? 0
                                                                         : rest]
        .code.push_back (std::move (each));

  reg top = given;
  const block_id push = f.add_block ();
  out.end_with (terminator::jump (push), push);
  std::vector<reg> address (f.variables.size ());
  for (block_id id = 1; id < push; id++)
    for (instruction &each : f.blocks[id].code)
      if (each.op == opcode::address
          && each.operands[0].what == operand::kind::variable)
        {
          const variable &frame = f.variables[each.operands[0].id];
          reg &known = address[each.operands[0].id];
          if (!known)
            known = top = out.apply (
                opcode::bit_and, u64,
                { out.apply (opcode::sub, u64, { top, immediate (frame.size) }),
                  immediate (-int64_t (std::max (frame.alignment, 16u))) });
          each = { opcode::mov, u64, each.result, { known } };
        }
  for (instruction &each : f.blocks[rest].code)
    if (each.op == opcode::parameter)
      each = { opcode::mov, u64, each.result, { top } };
  if (top != given)
    check_stack (out, code, top, limit);
  out.end_with (terminator::jump (rest), rest);
  enter_ssa (f);
}

} // namespace gomp::plugin::nvptx::ptx
