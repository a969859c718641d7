/* Inlining.

   A copy of a function's body means what the call did.  Each cycle of calls has
   a function that is never inlined.  The mappings need all code that knows of
   its team to be inlined, which is how runtime/team.ptx takes the place of the
   device's libgomp.

   A function that needs the thread's stack and is not inlined gets two more
   parameters: the top of that stack, and its limit.  */

#include "plugin/nvptx/ptx/passes/passes.h"

#include <map>

namespace gomp::plugin::nvptx::ptx
{

namespace
{

/* In instructions.  */
constexpr size_t tiny_function = 40, room_for_others = 8000,
                 room_for_warps = 60'000, largest_kernel = 1 << 20;

bool
is_lock_routine (std::string_view name)
{
  return name == "GOMP_atomic_start" || name == "GOMP_atomic_end";
}

class inliner
{
public:
  inliner (function &f, const call_graph &calls, inlining policy)
      : m_function (f), m_calls (calls), m_policy (policy), m_size (f.size ())
  {
  }

  struct call_site
  {
    std::span<const operand> arguments = {};
    reg result = 0;
    unit run_by = unit::team;
    /* The function whose address is the first argument, if any.  */
    symbol body = none;
    unit body_run_by = unit::team;
    /* It keeps its parameters and its returns.  */
    bool is_root = false;
  };

  void expand (builder &, symbol callee, const call_site &);
  reg state (std::string_view name, unsigned width);

  void start_stack (builder &, unit owner);

  bool is_worth_inlining (symbol callee, const instruction &call) const;

private:
  bool expand_call (builder &, const function &caller,
                    const instruction &original, const instruction &call,
                    const call_site &outer);
  std::vector<uint32_t> import_variables (const routine &, unit run_by);
  void expand_parallel (builder &, call_site);
  void expand_body (builder &, symbol body, const call_site &, bool in_threads);
  void add_call (builder &, instruction);
  operand rounded (builder &, operand);
  bool takes_address_of_body (const instruction &) const;

  function &m_function;
  const call_graph &m_calls;
  const inlining m_policy;
  size_t m_size;
  std::unordered_map<std::string_view, reg> m_state;
  /* Calls of one function cannot overlap, so they share a large frame.  */
  std::map<std::tuple<symbol, size_t, unit>, uint32_t> m_frames;
};

/* The runtime keeps a thread's state in registers that all its copies share. */
reg
inliner::state (std::string_view name, unsigned width)
{
  reg &known = m_state[name];
  return known ? known : known = m_function.add_register (width);
}

void
inliner::start_stack (builder &out, unit owner)
{
  constexpr unsigned alignment = 16;
  const reg bottom = out.address_of (m_function.add_variable (
      { m_policy.stack_size, alignment, space::local, owner, 0, true }));
  out.assign (state (stack_registers[1], 64), bottom);
  out.add ({ opcode::add,
             u64,
             state (stack_registers[0], 64),
             { bottom, immediate (m_policy.stack_size) } });
}

/* BODY is that of a parallel region.  IN_THREADS, it has stacks of its own.  */
void
inliner::expand_body (builder &out, symbol body, const call_site &site,
                      bool in_threads)
{
  if (!in_threads || !m_calls.find (body)->uses_stack)
    return expand (out, body, site);
  const reg top = state (stack_registers[0], 64),
            limit = state (stack_registers[1], 64);
  const reg outer_top = out.copy (u64, top),
            outer_limit = out.copy (u64, limit);
  start_stack (out, unit::lane);
  expand (out, body, site);
  out.assign (top, outer_top);
  out.assign (limit, outer_limit);
}

void
inliner::add_call (builder &out, instruction call)
{
  if (const routine *callee = m_calls.find (call.operands[0].id);
      callee && callee->uses_stack)
    {
      if (call.operands.size () != callee->code.parameters.size () + 1)
        throw refusal ("calls a function with the wrong arguments");
      for (std::string_view name : stack_registers)
        call.operands.emplace_back (operand::kind::reg, state (name, 64), 0,
                                    u64);
    }
  out.add (std::move (call));
}

std::vector<uint32_t>
inliner::import_variables (const routine &callee, unit run_by)
{
  std::vector<uint32_t> imported;
  for (variable each : callee.code.variables)
    {
      /* Only the code that a function calls can be given its frame.  */
      if (each.where == space::local && each.owner == unit::team)
        each.owner = callee.forks && run_by == unit::team      ? unit::team
                     : callee.has_simt && run_by != unit::lane ? unit::thread
                                                               : unit::lane;
      auto [shared, is_new] = m_frames.try_emplace (
          { callee.code.self, imported.size (), run_by });
      if (is_new || (each.size <= small_frame && each.where == space::local))
        shared->second = m_function.add_variable (each).id;
      imported.push_back (shared->second);
    }
  return imported;
}

operand
inliner::rounded (builder &out, operand value)
{
  return value.of.kind == 'f' ? out.apply (opcode::rounded, value.of, { value })
                              : value;
}

bool
inliner::is_worth_inlining (symbol which, const instruction &call) const
{
  const routine *callee = m_calls.find (which);
  if (!callee || callee->is_service || (call.once && m_policy.wide))
    return false;
  if (is_lock_routine (m_calls.code.items[which].name))
    return m_policy.with_locks;
  const bool acts_once
      = m_policy.wide && callee->has_once && call.run_by != unit::lane;
  if (acts_once && m_size + callee->code.size () > room_for_warps)
    throw refusal ("has an inner simd loop, and calls too much code that has "
                   "atomic operations");
  const bool knows_team
      = callee->uses_team || acts_once || (m_policy.wide && callee->has_simt);
  if (callee->is_recursive)
    return knows_team
               ? throw refusal ("has OpenMP constructs in a recursive function")
               : false;
  /* Its call has been given the stack.  */
  if (callee->uses_stack && !m_policy.stack_size)
    return false;
  const bool is_needed
      = knows_team
        || (callee->largest_frame > small_frame && m_function.has_scratch);

  auto same_width = [] (type parameter, operand argument) {
    return parameter.width == argument.of.width;
  };
  if (!std::ranges::equal (callee->code.parameters,
                           std::span (call.operands).subspan (1), same_width)
      || (call.result && call.of.width != callee->code.result_type.width))
    return is_needed
               ? throw refusal ("calls a function with the wrong arguments")
               : false;

  return is_needed
         || (callee->largest_frame <= small_frame
             && callee->code.size () <= m_policy.most
             && (callee->size <= tiny_function || m_size < room_for_others));
}

/* Only one level of regions is active.  That is the outermost, unless its
   clauses give it one thread.  */
void
inliner::expand_parallel (builder &out, call_site site)
{
  const symbol active = m_calls.ours ("GOMP_parallel"),
               inactive = m_calls.ours ("__gomp_nested_parallel");
  if (site.run_by != unit::team)
    return expand (out, inactive, site);

  call_site forked = site;
  forked.body_run_by = unit::thread;
  if (site.body == none || !m_calls.find (site.body)->forks)
    return expand (out, active, forked);
  out.when (
      out.compare (condition::eq, u32, site.arguments[2], immediate (1)),
      [&] { expand (out, inactive, site); },
      [&] { expand (out, active, forked); });
}

/* CALL is the renamed copy of ORIGINAL, an instruction of CALLER.  */
bool
inliner::expand_call (builder &out, const function &caller,
                      const instruction &original, const instruction &call,
                      const call_site &outer)
{
  call_site inner
      = { std::span (call.operands).subspan (1), call.result, call.run_by };
  symbol callee = call.operands[0].id;
  if (call.operands[0].is_reg ())
    {
      /* Only our GOMP_parallel calls through a pointer.  */
      if (outer.body == none)
        throw refusal ("starts a parallel region whose body is not known");
      if (m_calls.find (outer.body)->is_recursive)
        throw refusal ("has OpenMP constructs in a recursive function");
      inner.run_by = std::max (inner.run_by, outer.body_run_by);
      expand_body (out, outer.body, inner, outer.body_run_by == unit::thread);
      return true;
    }
  if (!is_worth_inlining (callee, call))
    return false;

  if (m_calls.find (callee)->forks && !inner.arguments.empty ())
    inner.body = function_in (caller, original.operands[1].id, outer.body);
  if (callee == m_calls.ours ("GOMP_parallel"))
    expand_parallel (out, inner);
  else
    expand (out, callee, inner);
  return true;
}

/* The call graph admits the address of no function but a parallel region's
   body. That is always expanded, so the module must not name it.  */
bool
inliner::takes_address_of_body (const instruction &what) const
{
  return what.op != opcode::call
         && std::ranges::any_of (what.operands, [this] (const operand &each) {
              return each.what == operand::kind::symbol
                     && m_calls.code.items[each.id].what
                            == item::kind::function;
            });
}

void
inliner::expand (builder &out, symbol which, const call_site &site)
{
  const routine &source = *m_calls.find (which);
  const function &callee = source.code;
  m_size += callee.size ();
  if (m_size > largest_kernel)
    throw refusal ("is too large once its calls are inlined");

  std::vector<reg> registers = { 0 };
  for (auto [width, name] : callee.registers | std::views::drop (1))
    registers.push_back (name.starts_with ("%gomp_")
                             ? state (name, width)
                             : m_function.add_register (width));
  const std::vector<uint32_t> variables
      = import_variables (source, site.run_by);
  const block_id first = m_function.blocks.size (),
                 after = first + callee.blocks.size ();
  m_function.blocks.resize (after + 1);
  out.end_with (terminator::jump (first), first);

  for (block_id id : callee.block_ids ())
    {
      out.at = first + id;
      for (const instruction &original : callee.blocks[id].code)
        {
          instruction copy = original;
          copy.result = registers[copy.result];
          copy.run_by = std::max (copy.run_by, site.run_by);
          for (operand &each : copy.operands)
            if (each.is_reg () || each.what == operand::kind::variable)
              each.id = (each.is_reg () ? registers : variables)[each.id];

          if (copy.op == opcode::parameter && site.is_root)
            builder (m_function, 0).add (copy);
          else if (copy.op == opcode::parameter)
            out.assign (copy.result,
                        rounded (out, site.arguments[copy.offset]));
          else if (copy.op == opcode::set_result && !site.is_root)
            {
              if (site.result)
                out.assign (site.result, rounded (out, copy.operands[0]));
            }
          else if (takes_address_of_body (copy))
            out.add ({ opcode::mov, u64, copy.result, { immediate (0) } });
          else if (copy.op != opcode::call)
            out.add (std::move (copy));
          else if (!expand_call (out, callee, original, copy, site))
            add_call (out, std::move (copy));
        }

      terminator end = callee.blocks[id].end;
      end.predicate = registers[end.predicate];
      for (block_id &next : end.targets ())
        next += first;
      /* A callee cannot know that its caller's lanes go the same way.  */
      end.uniform &= site.is_root;
      out.end_with (end.what == terminator::kind::ret ? terminator::jump (after)
                                                      : end,
                    after);
    }
}

} // namespace

reg
read_parameter (function &f, kernel_parameter which)
{
  const type of = f.parameters[which];
  return builder (f, 0).value ({ opcode::parameter, of, 0, {}, {}, which },
                               of.width);
}

function
inline_calls (const call_graph &calls, symbol root, inlining policy,
              symbol kernel)
{
  const function &original = calls.find (root)->code;
  function made = { .self = root,
                    .is_kernel = original.is_kernel,
                    .parameters = original.parameters,
                    .result_type = original.result_type };
  made.add_block ();
  builder out (made, 0);
  inliner pass (made, calls, policy);
  const bool uses_stack = calls.find (root)->uses_stack;
  if (kernel == none)
    {
      if (uses_stack)
        for (std::string_view name : stack_registers)
          {
            out.add ({ opcode::parameter, u64, pass.state (name, 64) }).offset
                = made.parameters.size ();
            made.parameters.push_back (u64);
          }
      pass.expand (out, root, { .run_by = unit::lane, .is_root = true });
      if (made.has (opcode::omp_fork))
        throw refusal (
            "starts a parallel region in a way that is not understood");
      return made;
    }

  made.self = kernel, made.is_kernel = made.has_scratch = true;
  made.parameters = { u64, u64, u32, u32, u64, u64, u32, u64 };
  const operand arguments = read_parameter (made, arguments_parameter);
  out.assign (pass.state ("%gomp_threads", 32), immediate (1));
  if (uses_stack)
    pass.start_stack (out, unit::team);
  pass.expand (out, root, { .arguments = { &arguments, 1 } });
  return made;
}

bool
inline_more (function &f, const call_graph &calls, inlining policy)
{
  inliner pass (f, calls, policy);
  auto is_wanted = [&] (const instruction &each) {
    return each.op == opcode::call
           && pass.is_worth_inlining (each.operands[0].id, each);
  };
  if (std::ranges::none_of (f.instructions (), is_wanted))
    return false;

  leave_ssa (f);
  rewrite_each (f, [&] (builder &out, const instruction &each) {
    if (!is_wanted (each))
      return true;
    pass.expand (
        out, each.operands[0].id,
        { std::span (each.operands).subspan (1), each.result, each.run_by });
    return false;
  });
  enter_ssa (f);
  return true;
}

} // namespace gomp::plugin::nvptx::ptx
