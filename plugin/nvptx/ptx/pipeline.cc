#include "plugin/nvptx/ptx/pipeline.h"

#include "plugin/nvptx/ptx/analysis/addresses.h"
#include "plugin/nvptx/ptx/analysis/waiting.h"
#include "plugin/nvptx/ptx/ir/text.h"
#include "plugin/nvptx/ptx/libm/elementary.h"
#include "plugin/nvptx/ptx/passes/passes.h"

namespace gomp::plugin::nvptx::ptx
{

namespace
{

/* One function on its way through the passes.  To try a mapping, copy it.  */
class pipeline
{
public:
  pipeline (const call_graph &calls, const options &chosen, function code,
            bool wide)
      : f (std::move (code)), m_calls (&calls), m_options (&chosen),
        m_wide (wide)
  {
  }

  void optimize ();
  void choose_mapping (launch_limits, kernel_traits &);
  void finish_inlining ();
  void read_arguments (launch_limits, kernel_traits &);
  void drop_broadcasts ();
  void describe_launch (kernel_traits &);
  void find_openacc_locks (kernel_traits &);
  void lower_kernel (const routine &, kernel_traits &);
  void lower_function (const routine &, bool by_lanes);
  void share_blocks (kernel_traits &);
  function finish_kernel (kernel_traits &);
  function finish ();

  function f;

private:
  bool run (pass, const auto &body, auto &&...arguments);
  void clean ();
  void read_clauses (launch_limits &, kernel_traits &);
  bool flatten (launch_limits, kernel_traits &);
  void map_to_blocks (launch_limits, kernel_traits &, bool by_lanes);
  bool settle_turns ();
  bool narrow ();
  bool has_idle_teams (const schedule &);
  bool spins ();
  bool takes_locks ();
  bool calls_lock (const instruction &) const;
  bool threads_contend ();
  bool may_wait_for_heap (const routine &);

  const call_graph *m_calls;
  const options *m_options;
  bool m_wide;
};

/* Runs BODY (F, ARGUMENTS...) unless the pass WHICH is switched off.  */
bool
pipeline::run (pass which, const auto &body, auto &&...arguments)
{
  if (!m_options->runs (which))
    return false;
  bool changed = true;
  if constexpr (std::is_void_v<decltype (body (f, arguments...))>)
    body (f, arguments...);
  else
    changed = body (f, arguments...);

  if (changed)
    verify (f, name_of (which));
  m_options->show (which, [this] {
    return print_function (m_calls->code, f, [this] (symbol each) {
      return std::string (m_calls->code.items[each].name);
    });
  });
  return changed;
}

/* A frame that is promoted may have held the address of another.  */
void
pipeline::clean ()
{
  constexpr int most_rounds = 4;
  for (int round = 1;; round++)
    {
      run (pass::simplify, simplify);
      run (pass::dead_code, remove_dead_code);
      if (round == most_rounds || !run (pass::promote, promote_variables))
        break;
    }
}

/* What serves every mapping.  */
void
pipeline::optimize ()
{
  enter_ssa (f);

  run (pass::pairs, forward_pairs);
  run (pass::promote, promote_variables);
  run (pass::invariant_loads, mark_invariant_loads);
  clean ();
  if (run (pass::shared_data, split_shared_data))
    clean ();
  if (run (pass::frame_pointers, resolve_frame_pointers))
    clean ();
  if (run (pass::allocations, make_allocations_static, m_wide))
    clean ();
  const bool swaps = run (pass::swap_loops, replace_swap_loops);
  if (run (pass::lock_regions, replace_lock_regions, *m_calls) || swaps)
    clean ();
  run (pass::team_locks, give_teams_locks, m_calls->code);
}

/* The most threads that CLAUSE can ask for.  With an "if" clause it is a choice
   between 1 and what num_threads says.  */
unsigned
most_asked (const definitions &made, operand clause, int depth = 0)
{
  constexpr unsigned most_threads = 1024;
  if (std::optional<int64_t> count = made.constant (clause))
    return std::min<uint64_t> (uint32_t (*count), most_threads);
  const instruction &choice = *made[clause.id].what;
  if (choice.op == opcode::compute && choice.spelling.starts_with ("set."))
    return 1;
  if (depth == 2
      || (choice.op != opcode::phi && choice.op != opcode::selp
          && choice.op != opcode::neg))
    return most_threads;

  unsigned most = 0;
  for (operand each :
       std::span (choice.operands)
           .first (choice.op == opcode::selp ? 2 : choice.operands.size ()))
    most = std::max (most, most_asked (made, each, depth + 1));
  return most;
}

void
pipeline::read_clauses (launch_limits &limits, kernel_traits &traits)
{
  const definitions made (f);
  traits.has_teams = f.has (opcode::omp_teams);
  limits.teams &= traits.has_teams;
  for (const instruction &each : f.instructions ())
    if (each.op == opcode::omp_teams)
      {
        limits.teams |= made.constant (each.operands[1]) != 0;
        limits.threads |= made.constant (each.operands[2]) != 0;
      }
    else if (each.op == opcode::omp_fork)
      traits.threads_asked = std::max (traits.threads_asked,
                                       most_asked (made, each.operands[0]));
}

bool
pipeline::settle_turns ()
{
  clean ();
  constexpr int most_loops = 4;
  for (int i = 0; i < most_loops && run (pass::empty_rows, skip_empty_rows);
       i++)
    clean ();
  if (steps_through_rows (f) && run (pass::empty_rows, leave_rows_early))
    clean ();
  return !steps_through_rows (f);
}

/* Tells whether a thread is now one lane.  */
bool
pipeline::narrow ()
{
  m_wide = m_wide && !run (pass::simd_width, narrow_simd)
           && !run (pass::serial_simd, serialize_simd);
  return !m_wide;
}

/* A team's reduction variables may be in memory, for its threads' sake.  A team
   with no iterations starts no threads, so the proof may ignore those.  */
bool
pipeline::has_idle_teams (const schedule &loop)
{
  if (is_idle_without_iterations (f, loop, nullptr))
    return true;
  pipeline alone = *this;
  make_variables_private (alone.f);
  alone.clean ();
  return is_idle_without_iterations (alone.f, team_schedule (alone.f), nullptr);
}

/* Tries the flat mapping.  After a failure this copy is of no more use.  */
bool
pipeline::flatten (launch_limits limits, kernel_traits &traits)
{
  if (f.has (opcode::omp_max_threads) || f.has (opcode::omp_thread_limit))
    return false;
  if (traits.has_teams)
    {
      run_one_team (f);
      clean ();
    }
  else if (limits.threads || !threads_as_teams (f))
    return false;

  const schedule loop = team_schedule (f);
  if (f.has (opcode::omp_teams) || loop.is_read
      || (loop.carries_state && m_options->forced != mapping::flat)
      || !has_idle_teams (loop) || !take_turns (f, loop, nullptr))
    return false;
  run (pass::simplify, simplify);
  if (!dissolve_regions (f) || !settle_turns () || !narrow ())
    return false;
  make_variables_private (f);
  clean ();

  traits.how = mapping::flat;
  traits.allows = { !traits.has_teams, traits.has_teams, true };
  return true;
}

void
pipeline::map_to_blocks (launch_limits limits, kernel_traits &traits,
                         bool by_lanes)
{
  const schedule teams = team_schedule (f);
  traits.how = !by_lanes ? mapping::warp : mapping::block;
  traits.few_teams = teams.is_read || teams.carries_state;
  traits.few_threads
      = f.has (opcode::omp_max_threads) || f.has (opcode::omp_thread_limit);
  traits.forks = f.has (opcode::omp_fork);

  /* A region keeps its place among the others as those are changed.  */
  bool has_real_threads = false;
  const bool is_read = traits.few_threads;
  for (size_t i = 0; i < parallel_regions (f).size (); i++)
    {
      const parallel_region region = parallel_regions (f)[i];
      const schedule loop = thread_schedule (f, region);
      const bool is_modest = loop.is_read || loop.carries_state;
      const bool is_free
          = !limits.threads
            && definitions (f).constant (
                   f.blocks[region.fork].code.back ().operands[0])
                   == 0;
      traits.few_threads |= is_modest;
      traits.few_teams |= loop.carries_state;
      if (by_lanes && is_free && !is_modest && !is_read
          && is_idle_without_iterations (f, loop, &region))
        if (pipeline trial = *this;
            trial.run (pass::virtual_threads, take_turns, loop, &region)
            && trial.settle_turns ())
          {
            *this = std::move (trial);
            traits.allows.threads = false;
            continue;
          }
      has_real_threads
          |= !std::ranges::any_of (f.block_ids (), [&] (block_id id) {
               return region.body.contains (id)
                      && f.blocks[id].has (opcode::omp_turn);
             });
    }

  if (has_real_threads && run (pass::empty_rows, leave_rows_early))
    clean ();

  /* If each thread takes a lock, more threads only take longer.  The same goes
     for teams.  */
  if (traits.takes_locks && (has_real_threads || !traits.forks)
      && threads_contend ())
    traits.few_teams = traits.few_threads = true;
  traits.few_teams |= std::ranges::any_of (
      f.instructions (),
      [start = m_calls->code.find_visible ("GOMP_atomic_start")] (
          const instruction &each) { return each.calls (start); });
  if (traits.few_threads && traits.forks && by_lanes)
    traits.remark
        = std::string ("It ")
          + (traits.takes_locks ? "takes a lock"
                                : "reads its thread's number, or keeps private "
                                  "state in a loop")
          + ", so its teams are small.  Give it a thread_limit, such as 128.";
}

bool
pipeline::calls_lock (const instruction &what) const
{
  const routine *callee
      = what.op == opcode::call ? m_calls->find (what.operands[0].id) : nullptr;
  return callee && callee->swaps && !callee->is_service;
}

bool
pipeline::spins ()
{
  return std::ranges::any_of (
      polling_reads (f, control_flow (f), definitions (f)),
      [] (const site &each) { return each->op == opcode::atom; });
}

/* GCC's reductions of 16 bytes take a lock in each gang.  If a vector spans
   several warps, they take it in each lane too.  */
void
pipeline::find_openacc_locks (kernel_traits &traits)
{
  traits.takes_locks = spins ();
  traits.lanes_wait
      = m_options->architecture >= 70
        && (traits.takes_locks
            || std::ranges::any_of (f.instructions (),
                                    [this] (const instruction &each) {
                                      return calls_lock (each);
                                    }));
}

bool
pipeline::takes_locks ()
{
  return spins ()
         || std::ranges::any_of (
             f.instructions (), [this] (const instruction &each) {
               return (each.op == opcode::atom && each.update == opcode::selp)
                      || calls_lock (each);
             });
}

/* Otherwise the threads of a team swap only into its frame, as at the end of a
   reduction, and each team then does so into the result.  */
bool
pipeline::threads_contend ()
{
  const addresses pointers (f);
  auto contends = [&] (const instruction &each) {
    return each.run_by != unit::team
           && (each.op == opcode::atom
                   ? each.where != space::shared && pointers.is_global (each)
                   : calls_lock (each));
  };
  return !f.has (opcode::omp_fork)
         || std::ranges::any_of (f.instructions (), contends);
}

void
pipeline::choose_mapping (launch_limits limits, kernel_traits &traits)
{
  read_clauses (limits, traits);
  traits.takes_locks = takes_locks ();
  /* Before sm_70, a lock among the lanes of one warp would hang.  */
  if (m_options->architecture < 70 || m_options->forced == mapping::warp)
    return map_to_blocks (limits, traits, false);

  if (pipeline trial = *this; !limits.teams
                              && m_options->forced != mapping::block
                              && trial.run (pass::flat_teams, [&] (function &) {
                                   return trial.flatten (limits, traits);
                                 }))
    {
      *this = std::move (trial);
      return;
    }

  pipeline trial = *this;
  kernel_traits by_lanes = traits;
  trial.map_to_blocks (limits, by_lanes, true);
  if (!trial.narrow ())
    return map_to_blocks (limits, traits, false);
  if (m_wide)
    trial.clean ();
  *this = std::move (trial);
  traits = by_lanes;
}

/* The choice of a mapping has no need to see into larger functions.  */
void
pipeline::finish_inlining ()
{
  constexpr size_t small_function = 500;
  if (run (pass::inlining, inline_more, *m_calls,
           inlining{ small_function, m_wide }))
    optimize ();
  else if (run (pass::lock_regions, replace_lock_regions, *m_calls))
    clean ();
  inline_more (f, *m_calls, { 0, m_wide, true });
  if (run (pass::divisions, share_divisions))
    run (pass::simplify, simplify);
}

void
pipeline::drop_broadcasts ()
{
  if (!run (pass::broadcasts, remove_broadcasts))
    return;
  clean ();
  run (pass::invariant_loads, mark_invariant_loads);
}

/* The checker is to see each access.  */
void
pipeline::read_arguments (launch_limits limits, kernel_traits &traits)
{
  if (!limits.array_only && !m_options->checks
      && run (pass::arguments, pass_words, traits))
    clean ();
}

/* What lets the host shorten a launch and its wait.  */
void
pipeline::describe_launch (kernel_traits &traits)
{
  if (traits.how == mapping::flat && m_options->runs (pass::trip_count))
    traits.iterations = trip_count (f, traits.words);
  traits.never_waits = m_options->runs (pass::signal) && !polls (f, *m_calls);
}

/* Such a wait needs the lanes to be independent.  */
bool
pipeline::may_wait_for_heap (const routine &facts)
{
  return facts.uses_heap && admits_blocks (*m_options) && !m_wide
         && !takes_locks () && !polls (f, *m_calls);
}

void
pipeline::lower_kernel (const routine &facts, kernel_traits &traits)
{
  const bool waits_for_heap = may_wait_for_heap (facts);
  traits.uses_heap = facts.uses_heap && !waits_for_heap;
  traits.lanes_wait
      = m_wide && m_options->architecture >= 70 && locks_in_simd (f, *m_calls);
  expand_private_atomics (f);
  const bool with_fences = order_memory (f);
  run (pass::hoist, hoist_loads);
  const bool may_wait = (f.has (opcode::red) || f.has (opcode::omp_schedule))
                        && polls (f, *m_calls);
  if (may_wait && f.has (opcode::omp_schedule))
    throw refusal ("waits for other threads, and has work that goes to "
                   "whichever comes first");
  if (!may_wait)
    run (pass::combine, combine_updates, m_wide);
  if (!m_wide)
    run (pass::spin_locks, test_locks_first);
  run (pass::frames, place_variables, traits);
  if (traits.has_stacks && traits.lane_bytes >= usual_stack_size / 4)
    traits.remark = "Each thread has a stack for recursion or for arrays of "
                    "variable length, so few run at once.  Set "
                    "GOMP_OFFLOAD_STACK_SIZE to what one needs.";
  run (pass::address_spaces, infer_address_spaces);

  run (pass::divisions, narrow_divisions);
  address_scratch (f, traits);
  run (pass::teams, lower_teams);
  run (pass::fork_join, lower_parallel_regions, traits.how, with_fences);
  const bool may_send = may_send_result (f, traits);
  lower_combining (f, m_wide);
  run (pass::atomics, lower_atomics, m_wide, m_options->architecture);
  traits.sends_result = may_send && run (pass::results, send_result);
  if (facts.uses_heap && admits_blocks (*m_options))
    run (pass::admission, admit_blocks, *m_calls, waits_for_heap);
}

void
pipeline::lower_function (const routine &facts, bool by_lanes)
{
  const bool waits_for_heap = f.is_kernel && may_wait_for_heap (facts);
  if (by_lanes)
    run (pass::spin_locks, test_locks_first);
  if (by_lanes || f.has (opcode::call))
    join_vector_loops (f);
  expand_private_atomics (f);
  order_memory (f);
  if (facts.uses_stack)
    run (pass::frames, push_frames, m_calls->code);
  run (pass::address_spaces, infer_address_spaces);

  run (pass::divisions, narrow_divisions);
  run (pass::atomics, lower_atomics, false, m_options->architecture);
  if (f.is_kernel && facts.uses_heap && admits_blocks (*m_options))
    run (pass::admission, admit_blocks, *m_calls, waits_for_heap);
}

void
pipeline::share_blocks (kernel_traits &traits)
{
  traits.packs_gangs = run (pass::gangs, pack_gangs, *m_calls);
}

function
pipeline::finish_kernel (kernel_traits &traits)
{
  if (!traits.allows.array_only)
    run (pass::arguments, accept_data_in_words, traits);
  return finish ();
}

function
pipeline::finish ()
{
  tidy_blocks (f);
  if (std::ranges::any_of (f.instructions (), [] (const instruction &each) {
        return each.op >= opcode::omp_teams;
      }))
    throw malformed ("an OpenMP construct is left in the code");
  return std::move (f);
}

inlining
first_inlining (const options &chosen, bool wide)
{
  constexpr size_t short_function = 60;
  return { chosen.runs (pass::inlining) ? short_function : 0, wide, false,
           chosen.stack_size };
}

} // namespace

bool
admits_blocks (const options &chosen)
{
  return chosen.runs (pass::heap) && chosen.runs (pass::admission)
         && chosen.architecture >= 70;
}

std::string
prepare (function &f, const module &code)
{
  define_elementary (f, code.items[f.self].name);
  mask_atomic_arguments (f, code);
  std::string obstacle = strip_uniform_simt (f);
  make_frames_static (f, code);
  remove_guards (f);
  merge_fork_sites (f);
  find_allocations (f, code);
  return obstacle;
}

function
build_openmp_kernel (const call_graph &calls, const options &chosen,
                     symbol kernel, symbol region, launch_limits limits,
                     kernel_traits &traits)
{
  const routine &facts = *calls.find (region);
  const bool wide = facts.has_simt || chosen.architecture < 70
                    || chosen.forced == mapping::warp;

  pipeline work (
      calls, chosen,
      inline_calls (calls, region, first_inlining (chosen, wide), kernel),
      wide);
  work.optimize ();
  work.choose_mapping (limits, traits);
  work.finish_inlining ();
  work.read_arguments (limits, traits);
  work.describe_launch (traits);
  work.lower_kernel (facts, traits);
  return work.finish_kernel (traits);
}

function
build_openacc_kernel (const call_graph &calls, const options &chosen,
                      symbol kernel, bool gang_is_warp, launch_limits limits,
                      kernel_traits &traits)
{
  pipeline work (calls, chosen,
                 inline_calls (calls, kernel, first_inlining (chosen, false)),
                 false);
  work.optimize ();
  work.finish_inlining ();
  if (gang_is_warp)
    work.drop_broadcasts ();
  work.read_arguments (limits, traits);
  work.describe_launch (traits);
  work.find_openacc_locks (traits);
  work.lower_function (*calls.find (kernel), traits.lanes_wait);
  if (gang_is_warp)
    work.share_blocks (traits);
  traits.has_atomics
      = std::ranges::any_of (work.f.instructions (), &instruction::is_atomic);
  return work.finish_kernel (traits);
}

function
build_function (const call_graph &calls, const options &chosen, symbol which,
                bool by_lanes)
{
  pipeline work (calls, chosen,
                 inline_calls (calls, which, first_inlining (chosen, false)),
                 false);
  work.optimize ();
  work.finish_inlining ();
  work.lower_function (*calls.find (which), by_lanes);
  return work.finish ();
}

} // namespace gomp::plugin::nvptx::ptx
