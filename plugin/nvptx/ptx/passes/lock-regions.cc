/* Atomic updates in place of libgomp's one lock for them.

   GCC takes that lock to end a reduction of several variables, or to update a
   type that has no atomic instructions.  The lock only keeps the regions of
   GOMP_atomic_start apart.  If every such region of a kernel just applies
   commutative updates to memory, none can see another's work half done, so the
   updates need only be atomic one by one.  Otherwise they all keep the lock,
   except for a region that touches nothing but its own thread's memory.

   Kernels that overlap may share a complex variable through "atomic", though
   not through a reduction.  So for such a variable the same must hold of the
   whole image.

   A "critical" construct has other locks, and is never touched.  */

#include "plugin/nvptx/ptx/analysis/addresses.h"
#include "plugin/nvptx/ptx/analysis/atomic-lock.h"
#include "plugin/nvptx/ptx/ir/text.h"
#include "plugin/nvptx/ptx/passes/passes.h"

#include <unordered_set>

namespace gomp::plugin::nvptx::ptx
{

namespace
{

/* A load, an operation and a store that can become one red.  */
struct update
{
  instruction *load, *operation, *store;
};

class lock_finder
{
public:
  explicit lock_finder (function &f)
      : m_function (f), m_made (f), m_uses (f), m_pointers (f)
  {
  }

  bool is_private (const lock_region &) const;
  bool find_updates (const lock_region &, std::vector<update> &) const;
  bool is_complex (const lock_region &, std::span<const update>) const;

private:
  std::optional<update> update_by (instruction &store) const;
  bool is_own (const instruction &access) const;

  function &m_function;
  const definitions m_made;
  const uses m_uses;
  const addresses m_pointers;
};

/* Whether nothing else can be touching the memory of ACCESS meanwhile.  */
bool
lock_finder::is_own (const instruction &access) const
{
  const uint32_t which = m_pointers.target (access).variable;
  return which != none && m_function.variables[which].owner >= access.run_by;
}

bool
lock_finder::is_private (const lock_region &region) const
{
  return std::ranges::all_of (region.code, [this] (const instruction *each) {
    return each->is_pure () || (each->accesses_memory () && is_own (*each));
  });
}

std::optional<update>
lock_finder::update_by (instruction &store) const
{
  using enum opcode;
  if (store.op != st || store.is_ordered () || !store.operands[1].is_reg ()
      || store.of.width < 32)
    return std::nullopt;
  const site operation = m_made[store.operands[1].id];
  if (operation->op != add && operation->op != mul && operation->op != min
      && operation->op != max
      && (operation->op < bit_and || operation->op > bit_xor))
    return std::nullopt;

  for (const operand &each : operation->operands)
    if (instruction *load = m_made.made_by (each, ld);
        load && load->operands[0].is (store.operands[0].id)
        && load->offset == store.offset && load->of.width == store.of.width
        && operation->of.width == store.of.width
        && m_uses[load->result].size () == 1
        && m_uses[operation->result].size () == 1
        && m_made[load->result].block == m_uses[operation->result][0].block)
      return update{ load, operation.what, &store };
  return std::nullopt;
}

bool
lock_finder::find_updates (const lock_region &region,
                           std::vector<update> &all) const
{
  const std::unordered_set<const instruction *> inside (region.code.begin (),
                                                        region.code.end ());
  std::vector<reg> inputs = region.predicates;
  const size_t before = all.size ();
  for (instruction *each : region.code)
    if (!each->has_effects ())
      continue;
    else if (std::optional<update> found = update_by (*each);
             found && inside.contains (found->load))
      {
        all.push_back (*found);
        for (const operand &given : found->operation->operands)
          if (given.is_reg () && given.id != found->load->result)
            inputs.push_back (given.id);
      }
    else
      return false;

  /* Any other load of shared memory may only give the address of an update.  */
  auto is_shared_load = [this] (const site &each) {
    return !each->is_pure ()
           && !(each->op == opcode::ld && is_own (*each.what));
  };
  for (reg input : inputs)
    for (reg source : m_made.sources (input, [&] (const site &each) {
           return inside.contains (each.what);
         }))
      if (is_shared_load (m_made[source]))
        return false;
  for (const instruction *each : region.code)
    if (each->result && is_shared_load (m_made[each->result]))
      for (const site &user : m_uses[each->result])
        if (!inside.contains (user.what))
          return false;
  /* The halves of a complex number must be scaled at one time, or a sum could
     come between them.  */
  auto is_product = [] (const update &each) {
    return each.operation->op == opcode::mul && each.operation->of.kind == 'f';
  };
  const auto added = std::span (all).subspan (before);
  const size_t products = std::ranges::count_if (added, is_product);
  return products < 2 || (products < added.size () && !region.is_merged);
}

/* Whether UPDATES, those of REGION, may be an atomic construct on a complex
   value that other kernels see.  */
bool
lock_finder::is_complex (const lock_region &region,
                         std::span<const update> updates) const
{
  auto are_halves = [this] (const update &first, const update &second) {
    const instruction &one = *first.store, &other = *second.store;
    return m_pointers.target (one).variable == none
           && one.operands[0].is (other.operands[0].id)
           && std::abs (one.offset - other.offset) == one.of.bytes ();
  };
  return (updates.size () == 2 || region.is_merged)
         && std::ranges::adjacent_find (updates, are_halves) != updates.end ();
}

bool
only_updates_under_lock (const call_graph &calls, symbol which)
{
  function f = parse_function (calls.code, which);
  if (f.has (opcode::opaque) || !strip_uniform_simt (f).empty ())
    return false;
  make_frames_static (f, calls.code);
  remove_guards (f);
  enter_ssa (f);
  simplify (f);

  const lock_finder finder (f);
  const std::optional<std::vector<lock_region>> regions
      = lock_regions_of (f, calls.code);
  std::vector<update> updates;
  return regions
         && std::ranges::all_of (*regions, [&] (const lock_region &each) {
              return finder.find_updates (each, updates);
            });
}

bool
image_only_updates (const call_graph &calls)
{
  std::call_once (calls.locks_examined, [&] {
    calls.locks_only_update
        = std::ranges::all_of (calls.code.items, [&] (const item &each) {
            return !each.defined || each.what != item::kind::function
                   || each.name == "GOMP_atomic_start"
                   || each.text.find ("GOMP_atomic_start") == each.text.npos
                   || only_updates_under_lock (
                       calls, &each - calls.code.items.data ());
          });
  });
  return calls.locks_only_update;
}

} // namespace

bool
replace_lock_regions (function &f, const call_graph &calls)
{
  const symbol start = calls.code.find_visible ("GOMP_atomic_start");
  if (std::ranges::none_of (f.instructions (), [&] (const instruction &each) {
        return each.calls (start);
      }))
    return false;

  const lock_finder finder (f);
  std::vector<lock_region> regions
      = lock_regions_of (f, calls.code).value_or (std::vector<lock_region> ());
  std::vector<update> updates;
  bool all_update
      = std::ranges::none_of (f.instructions (), [&] (const instruction &each) {
          const routine *callee = each.op == opcode::call
                                      ? calls.find (each.operands[0].id)
                                      : nullptr;
          return callee && callee->takes_atomic_lock;
        });
  for (const lock_region &each : regions)
    if (const size_t before = updates.size ();
        all_update && !finder.is_private (each))
      all_update
          = finder.find_updates (each, updates)
            && (!finder.is_complex (each, std::span (updates).subspan (before))
                || image_only_updates (calls));

  std::erase_if (regions, [&] (const lock_region &each) {
    return !all_update && !finder.is_private (each);
  });
  if (all_update)
    for (auto [load, operation, store] : updates)
      {
        store->op = opcode::red, store->of = operation->of,
        store->update = operation->op;
        store->operands[1]
            = operation->operands[operation->operands[0].is (load->result)];
        store->once = true;
      }
  for (const lock_region &each : regions)
    for (instruction *call : each.calls)
      *call = {};
  f.erase_cleared ();
  return !regions.empty ();
}

} // namespace gomp::plugin::nvptx::ptx
