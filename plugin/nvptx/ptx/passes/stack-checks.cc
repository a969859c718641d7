/* Stacks that suffice, for the kernels that stay as GCC made them.

   Their frames are on a stack in global memory for each warp, and in a SIMT
   region on one of 128 bytes for each lane.  Nothing stops a frame from running
   into its neighbour.  So the longest chain of frames is added up, the launch
   provides that much, and each SIMT stack is enlarged to hold its callees.

   Recursion, calls through pointers, tasks and arrays of variable length have
   no such bound.  Then each move of the stack pointer in the program's own code
   is checked.  That changes nothing in a run that does not overflow.  */

#include "plugin/nvptx/ptx/ir/text.h"
#include "plugin/nvptx/ptx/passes/passes.h"

namespace gomp::plugin::nvptx::ptx
{

namespace
{

constexpr unsigned most_warps = 32;

struct stack_need
{
  /* On the warp's stack, and on the native one beyond its default size.  */
  size_t bytes = 0, native = 0;
  bool recurses = false, is_unbounded = false, is_known = false;
};

/* What a function needs, with all that it names.  */
class stack_meter
{
public:
  /* Given a meter WITH_LIBRARIES, this one counts only the program's code.  */
  explicit stack_meter (const module &code,
                        stack_meter *with_libraries = nullptr)
      : m_code (code), m_whole (with_libraries)
  {
  }

  stack_need measure (symbol, unsigned depth = 0);

  /* The functions that it has come to.  */
  std::unordered_map<symbol, function> parsed;

private:
  stack_need own_frame (symbol);

  const module &m_code;
  stack_meter *const m_whole;
  std::unordered_map<symbol, stack_need> m_needs;
};

/* In a function with -msoft-stack, only a SIMT stack is in local memory.  */
bool
is_simt_stack (const instruction &what)
{
  return what.op == opcode::address
         && what.operands[0].what == operand::kind::variable
         && what.where == space::local;
}

/* How many bytes the SIMT regions of F need besides those that they have.  */
size_t
simt_shortage (function f, stack_meter &whole)
{
  constexpr size_t usual_room = 128, room_for_unknown = 4 << 10;
  if (!f.register_named ("%sspslot")
      || std::ranges::none_of (f.instructions (), is_simt_stack))
    return 0;
  const reg stack = f.register_named ("%stack");
  strip_uniform_simt (f);
  stack_need most;
  for (const instruction &each : f.instructions ())
    if (each.run_by != unit::lane)
      continue;
    else if (each.op == opcode::call && !each.operands[0].is_reg ())
      {
        const stack_need callee = whole.measure (each.operands[0].id);
        most.bytes = std::max (most.bytes, callee.bytes);
        most.is_unbounded |= callee.is_unbounded;
      }
    else
      most.is_unbounded
          |= each.op == opcode::call
             || (each.result == stack && each.operands[0].is (stack));
  const size_t wanted = most.bytes + most.is_unbounded * room_for_unknown;
  return wanted > usual_room ? (wanted + 15) & -size_t{ 16 } : 0;
}

/* libgomp calls F through a pointer, so the driver does not count its local
   memory. The default native stack has room for a SIMT stack of the usual size.
 */
size_t
extra_local_bytes (const function &f)
{
  constexpr size_t usual_bytes = 256;
  size_t bytes = 0;
  for (const variable &each : f.variables)
    bytes += each.where == space::local ? each.size : 0;
  return bytes > usual_bytes ? bytes : 0;
}

/* A function that cannot be read is left as it is.  */
stack_need
stack_meter::own_frame (symbol which)
try
  {
    const function &f = parsed[which] = parse_function (m_code, which);
    function simple = f;
    strip_uniform_simt (simple);
    make_frames_static (simple, m_code);

    stack_need own
        = { .is_unbounded = simple.register_named (stack_registers[0]) != 0 };
    for (const variable &each : simple.variables)
      if (each.owner == unit::team && each.size > 0)
        own.bytes += each.size + each.alignment;
    for (const instruction &each : f.instructions ())
      own.is_unbounded |= each.op == opcode::call && each.operands[0].is_reg ();
    if (m_whole)
      own.native = simt_shortage (f, *m_whole) + extra_local_bytes (f);
    return own;
  }
catch (const malformed &)
  {
    return {};
  }

stack_need
stack_meter::measure (symbol which, unsigned depth)
{
  constexpr unsigned greatest_depth = 64;
  which = m_code.through_alias (which);
  const item &named = m_code.items[which];
  const bool is_own = m_code.pieces[named.piece].has_kernel,
             is_data = named.what == item::kind::variable;
  /* A task runs on top of whichever frames are waiting for it.  */
  if (named.name == "GOMP_task" || named.name.starts_with ("GOMP_taskloop"))
    return { .is_unbounded = true };
  if (!named.defined || (m_whole && !is_own)
      || named.name.starts_with ("$offload_"))
    return {};
  auto [entry, is_new] = m_needs.try_emplace (which);
  stack_need &need = entry->second;
  if (need.is_known)
    return need;
  if (!is_new || depth == greatest_depth)
    return { 0, 0, is_own && !is_data, is_own && !is_data };

  stack_need all = is_data ? stack_need () : own_frame (which);
  all.is_unbounded &= is_own;
  size_t deepest = 0, deepest_native = 0;
  /* The first mention of its own name is its header.  */
  bool has_passed_header = false;
  m_code.for_each_reference (which, [&] (symbol each) {
    if (m_code.items[each].name == named.name
        && !std::exchange (has_passed_header, true))
      return;
    const stack_need callee = measure (each, depth + 1);
    deepest = std::max (deepest, callee.bytes);
    deepest_native = std::max (deepest_native, callee.native);
    all.recurses |= callee.recurses;
    all.is_unbounded |= callee.is_unbounded;
  });
  all.bytes += deepest;
  all.native += deepest_native;
  all.is_known = true;
  return need = all;
}

/* The address in shared memory of this warp's first limit.  */
reg
limit_slot (builder &out, const module &code)
{
  const reg table
      = out.copy (u64, { operand::kind::symbol,
                         code.find_visible ("__gomp_stack_limits") });
  const reg warp = out.convert (u64, u32, out.special ("%tid.y"));
  return out.apply (
      opcode::add, u64,
      { table, out.apply (opcode::mul, u64, { warp, immediate (8) }) });
}

/* Makes the SIMT stack of F longer by MORE, and tells whether F has changed. */
bool
secure_function (function &f, const module &code, size_t more, bool with_checks)
{
  const reg stack = f.register_named ("%stack");
  if (!f.register_named ("%sspslot") || !(more || with_checks))
    return false;
  for (variable &each : f.variables)
    each.size += each.where == space::local ? more : 0;

  rewrite_each (f, [&] (builder &out, const instruction &each) {
    out.add (each);
    if (is_simt_stack (each))
      {
        if (with_checks)
          out.store (u64, space::shared, limit_slot (out, code), each.result,
                     most_warps * 8);
        out.add ({ opcode::add,
                   u64,
                   each.result,
                   { each.result, immediate (more) } });
      }
    else if (with_checks && each.result == stack)
      {
        const reg which
            = out.apply (opcode::selp, u64,
                         { immediate (most_warps * 8), immediate (0),
                           out.compute ("isspacep.local", pred, { stack }) });
        check_stack (out, code, stack,
                     out.load (u64, space::shared,
                               out.apply (opcode::add, u64,
                                          { limit_slot (out, code), which })));
      }
    return false;
  });
  return true;
}

} // namespace

bool
secure_stacks (const module &code, symbol kernel, function_edits &edits,
               kernel_traits &traits)
{
  stack_meter whole (code), own (code, &whole);
  const stack_need need = own.measure (kernel);
  traits.soft_stack = need.bytes;
  traits.native_stack = need.native;
  traits.recurses = need.recurses;
  traits.has_stacks = need.is_unbounded;

  bool has_checks = false;
  for (auto &[which, f] : own.parsed)
    if (secure_function (f, code, simt_shortage (f, whole), need.is_unbounded))
      {
        has_checks |= need.is_unbounded;
        if (need.is_unbounded || !edits.contains (which))
          edits[which] = std::move (f);
      }
  return has_checks;
}

/* The stack of the warp number N is the Nth, counting over the whole grid.  A
   kernel of another shape has no limit.  */
void
set_stack_limit (const module &code, symbol kernel, function_edits &edits)
{
  function f = parse_function (code, kernel);
  builder out (f, 0);
  operand limit = immediate (0);
  if (f.parameters == std::vector{ u64, u64, u64 })
    {
      const reg before
          = out.apply (opcode::mul, u32,
                       { out.special ("%ctaid.x"), out.special ("%ntid.y") });
      const reg warp = out.convert (
          u64, u32,
          out.apply (opcode::add, u32, { before, out.special ("%tid.y") }));
      const reg stacks
          = out.value ({ opcode::parameter, u64, 0, {}, {}, 1 }, 64),
          size = out.value ({ opcode::parameter, u64, 0, {}, {}, 2 }, 64);
      limit = out.apply (
          opcode::add, u64,
          { out.apply (opcode::add, u64, { stacks, immediate (library_stack) }),
            out.apply (opcode::mul, u64, { warp, size }) });
    }
  const reg slot = limit_slot (out, code);
  out.store (u64, space::shared, slot, out.copy (u64, limit));
  out.store (u64, space::shared, slot, out.copy (u64, immediate (0)),
             most_warps * 8);
  edits[kernel] = std::move (f);
}

} // namespace gomp::plugin::nvptx::ptx
