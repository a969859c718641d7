/* The passes over one function.  The top of each one's file says why it keeps
   the meaning of every program.  One that returns a bool tells whether it has
   changed anything.  */

#ifndef GOMP_PLUGIN_NVPTX_PTX_PASSES_H
#define GOMP_PLUGIN_NVPTX_PTX_PASSES_H

#include "plugin/nvptx/ptx/analysis/call-graph.h"
#include "plugin/nvptx/ptx/analysis/schedules.h"
#include "plugin/nvptx/ptx/analysis/value-numbers.h"
#include "plugin/nvptx/ptx/ir/builder.h"
#include "plugin/nvptx/ptx/kernel-traits.h"

namespace gomp::plugin::nvptx::ptx
{

/* A kernel that cannot be rebuilt after all.  The text follows "it".  */
struct refusal : std::runtime_error
{
  using runtime_error::runtime_error;
};

/* The parameters of an OpenMP kernel that we have rebuilt.  An OpenACC kernel
   has only the first.  Those of arguments.cc follow.  */
enum kernel_parameter : reg
{
  arguments_parameter,
  scratch_parameter,
  /* The most threads that a team can have, and how many it has by default.  */
  thread_limit_parameter,
  default_threads_parameter,
  /* For results.cc: the two ends and the size of a copy, and a word of zero. */
  host_parameter,
  result_parameter,
  result_size_parameter,
  counter_parameter
};

/* Reads that parameter of the kernel F, in its entry block.  */
reg read_parameter (function &f, kernel_parameter);

/* On a function that is freshly parsed.  The first returns any obstacle.  */
std::string strip_uniform_simt (function &);
void make_frames_static (function &, const module &);
void remove_guards (function &);
void merge_fork_sites (function &);
void find_allocations (function &, const module &);
bool mask_atomic_arguments (function &, const module &);

/* On a function that is about to be printed.  */
bool call_self_by_address (function &);

/* Whether NAME is that of an atomic operation on one or two bytes.  */
bool is_narrow_atomic (std::string_view name);

struct inlining
{
  /* In instructions: the largest function that is inlined just for speed.  */
  size_t most;
  /* A thread is a warp.  */
  bool wide;
  /* GOMP_atomic_start and GOMP_atomic_end are inlined too.  */
  bool with_locks = false;
  /* In bytes, for each thread of a kernel that needs a stack.  */
  size_t stack_size = 0;
};

/* ROOT with calls inlined.  If it is an OpenMP region, the result is a kernel
   with the name KERNEL.  */
function inline_calls (const call_graph &, symbol root, inlining,
                       symbol kernel = none);

/* Inlines more, in a function in SSA form.  */
bool inline_more (function &, const call_graph &, inlining);

/* These do nothing to a function that already has the form.  */
void enter_ssa (function &);
void leave_ssa (function &);

/* Starts with zero each register that some path might read unassigned.  */
void assign_on_all_paths (function &);

/* Drops unreached blocks, joins the others where it can, and orders them.  */
void tidy_blocks (function &);

/* These take and leave a function in SSA form.  */
bool forward_pairs (function &);
bool mark_invariant_loads (function &);
bool simplify (function &);
bool remove_dead_code (function &);
bool promote_variables (function &);
bool resolve_frame_pointers (function &);
bool make_allocations_static (function &, bool wide);
bool split_shared_data (function &);
bool replace_swap_loops (function &);
bool replace_lock_regions (function &, const call_graph &);
bool give_teams_locks (function &, const module &);
bool skip_empty_rows (function &);
bool leave_rows_early (function &);
bool remove_broadcasts (function &);
bool pass_words (function &, kernel_traits &);
bool pack_gangs (function &, const call_graph &);
bool hoist_loads (function &);
bool combine_updates (function &, bool wide);
bool share_divisions (function &);
bool test_locks_first (function &);
void expand_private_atomics (function &);
bool infer_address_spaces (function &);

/* Whether a lane's turn may still step through all later rows of such a loop.
 */
bool steps_through_rows (function &);

/* Makes the kernel run one team, as the flat mapping needs.  */
void run_one_team (function &);

/* Makes a team of each thread, in a kernel that is one parallel region.  */
bool threads_as_teams (function &);

/* Whether a thread of REGION, or with no region a team, is idle if LOOP gives
   it no iteration.  take_turns requires that.  */
bool is_idle_without_iterations (function &, const schedule &loop,
                                 const parallel_region *region);

/* Makes the loop of LOOP, a schedule of the threads of REGION or with no region
   of the teams, give one iteration to each.  */
bool take_turns (function &, const schedule &loop,
                 const parallel_region *region);

/* Runs each parallel region in its first thread, if the others would do
   nothing. That fails with no change.  */
bool dissolve_regions (function &);

/* Runs each SIMT region on one lane, if the others would do nothing.  That
   fails with no change.  */
bool narrow_simd (function &);

/* Likewise if a few lanes have work, which the one then does in turn.  */
bool serialize_simd (function &);

/* Gives each lane what was its thread's, as a thread is now one lane.  */
void make_threads_lanes (function &);

/* Gives each lane its own copy of all variables, as a team is now one lane.  */
void make_variables_private (function &);

enum class idleness
{
  /* It may also make a few plain stores, as for "lastprivate".  */
  cheap,
  /* It touches only its own memory, and adds nothing to reductions.  */
  removable
};

/* Whether the code of PART is that idle, given that the registers lie in the
   SUPPOSED ranges.  */
bool is_idle (const function &, const scope &part, const suppositions &supposed,
              idleness);

/* Whether the function, or one that it calls, may wait for another thread to
   write something other than a lock.  */
bool polls (function &, const call_graph &);

/* Whether the lanes of a SIMT region may each take a lock, as libatomic does
   for a value of 16 bytes.  */
bool locks_in_simd (function &, const call_graph &);

/* Makes the loads that poll volatile, and tells whether teams may communicate.
   Drops the barriers of one thread.  */
bool order_memory (function &);

/* Does the first of those to a function that is freshly parsed, and tells
   whether it has changed.  */
bool keep_polling (function &, const module &);

/* Makes the lanes wait for each other at the end of each OpenACC vector loop.
 */
void join_vector_loops (function &);

/* Chooses the state space of each variable.  */
void place_variables (function &, kernel_traits &);

/* Adds code that ends the kernel if TOP has gone below LIMIT.  */
void check_stack (builder &, const module &, reg top, reg limit);

/* Moves the frames of a function that was given the stack onto that.  */
void push_frames (function &, const module &);

/* These leave SSA form.  */
void admit_blocks (function &, const call_graph &, bool may_wait);
bool narrow_divisions (function &);
void address_scratch (function &, const kernel_traits &);
void lower_teams (function &);
void lower_parallel_regions (function &, mapping, bool with_fences);
void lower_combining (function &, bool wide);
bool may_send_result (const function &, const kernel_traits &);
void send_result (function &);
void lower_atomics (function &, bool wide, unsigned architecture);

/* The last pass for a kernel that pass_words has changed.  It leaves guards. */
void accept_data_in_words (function &, kernel_traits &);

/* Adds the plain load and store that do what the atom or red ATOMIC does.  */
void update_in_place (builder &, const instruction &atomic);

/* Makes F read the address of each global variable from the array TABLE.  They
   are added to VARIABLES, in the array's order.  */
void link_variables (function &f, const module &, symbol table,
                     std::vector<symbol> &variables);

/* These change the device's libgomp, for the kernels that still run on it.  */
using function_edits = std::unordered_map<symbol, function>;

bool reconverge_after_calls (function &, const module &);
void unfence_team_exit (const module &, function_edits &);

/* KERNELS are all those of the base module.  Tells whether it could be done. */
bool give_blocks_own_counts (const module &, std::span<const symbol> kernels,
                             function_edits &);

/* Tells whether the call now takes replies.  */
bool shorten_host_call (const module &, unsigned architecture,
                        function_edits &);

/* Makes sure that the program's own code in KERNEL, which stays as GCC made it,
   has the stacks that it needs or says that it has not.  Tells whether it was
   given checks, for which each kernel that shares it needs set_stack_limit.  */
bool secure_stacks (const module &, symbol kernel, function_edits &,
                    kernel_traits &);
void set_stack_limit (const module &, symbol kernel, function_edits &);

} // namespace gomp::plugin::nvptx::ptx

#endif
