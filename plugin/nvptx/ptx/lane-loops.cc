/* GCC cuts a loop of COUNT iterations like this:

     length = COUNT / threads;  extra = COUNT % threads;
     if (thread < extra)
       length++, extra = 0;
     start = length * thread + extra;  end = start + length;
     if (start >= end)
       skip the loop;  */

#include "plugin/nvptx/ptx/lane-loops.h"

#include "plugin/nvptx/ptx/inliner.h"
#include "plugin/nvptx/ptx/lean-runtime.h"
#include "plugin/nvptx/ptx/rehearsal.h"

#include <algorithm>

namespace gomp::plugin::nvptx::ptx
{

namespace
{

/* What a register holds, at least at some time.  */
enum class part
{
  other,
  threads,
  thread,
  length,
  extra,
  start,
  end,
  /* Predicates that say that a stretch is empty, and that it is not.  */
  empty,
  not_empty
};

/* The statements from the division to the sum that gives END.  */
constexpr size_t cut_size = 7;

class partition
{
public:
  /* Gives false if BODY is seen to use the two numbers in any other way.  */
  bool read (std::span<const statement> body, std::span<const call> calls);

  /* What STEP makes, if it is a step of the scheme above.  */
  std::optional<part> result_of (const statement &step) const;

  /* Whether STEP starts a row of a collapsed SIMD loop, by taking the lesser of
     the row and what remains of the stretch.  */
  bool
  starts_row (const statement &step) const
  {
    return step.is ("min") && of (step.operand (1)) == part::length;
  }

  /* For a branch that skips a loop or enters it, whether a thread with nothing
     to do takes it.  */
  std::optional<bool> taken_when_empty (const statement &branch) const;

  /* Where the scheme starts, each time that it occurs.  */
  std::vector<loop_cut> cuts;

private:
  part
  of (std::string_view operand) const
  {
    auto found = m_parts.find (operand);
    return found == m_parts.end () ? part::other : found->second;
  }
  bool mentions_a_number (const statement &) const;
  bool is_whole_cut (std::span<const statement> rest) const;

  std::unordered_map<std::string_view, part> m_parts;
};

std::optional<part>
partition::result_of (const statement &step) const
{
  using enum part;
  const part a = of (step.operand (1)), b = of (step.operand (2));
  auto are = [&] (part x, part y) { return a == x && b == y; };
  auto include = [&] (part x, part y) { return are (x, y) || are (y, x); };
  const bool is_number = a == thread || a == threads;
  if (!step.guard.empty ()
      || !(step.opcode.ends_with ("32") || step.opcode.ends_with ("64")))
    return std::nullopt;

  if (is_number
      && (step.is ("mov") || step.opcode == "cvt.s64.s32"
          || step.opcode == "cvt.u64.u32"))
    return a;
  if (!is_number && b == threads && (step.is ("div") || step.is ("rem")))
    return step.is ("div") ? length : extra;
  if (step.is ("setp") && include (thread, extra))
    return other;
  if (step.is ("mad.lo") && include (thread, length)
      && of (step.operand (3)) == extra)
    return start;
  if (step.is ("add") && include (start, length))
    return end;
  if ((step.is ("setp.ge") && are (start, end))
      || (step.is ("setp.le") && are (end, start)))
    return empty;
  if ((step.is ("setp.lt") && are (start, end))
      || (step.is ("setp.gt") && are (end, start)))
    return not_empty;
  return std::nullopt;
}

bool
partition::mentions_a_number (const statement &step) const
{
  if (step.opcode == ".reg"
      || (step.is ("ld.param") && step.operand (1) == "[%value_in]"))
    return false;
  scanner in (step.text);
  for (std::string_view token; !(token = in.next ()).empty ();)
    if (of (token) == part::thread || of (token) == part::threads)
      return true;
  return false;
}

/* Whether REST starts with the scheme and nothing else.  Any other statement
   among these could keep the quotient or the remainder for the program.  */
bool
partition::is_whole_cut (std::span<const statement> rest) const
{
  using enum part;
  auto next_makes = [&] (part wanted) {
    const bool does = !rest.empty () && result_of (rest[0]) == wanted;
    rest = rest.subspan (does);
    return does;
  };
  auto next_is = [&] (std::string_view opcode) {
    const bool is = !rest.empty () && rest[0].is (opcode);
    rest = rest.subspan (is);
    return is;
  };
  return rest.size () > 1 && rest[0].operand (1) == rest[1].operand (1)
         && next_makes (length) && next_makes (extra) && next_makes (other)
         && next_is ("bra") && next_is (":") && next_makes (start)
         && next_makes (end);
}

bool
partition::read (std::span<const statement> body, std::span<const call> calls)
{
  for (const call &each : calls)
    if (each.callee == "omp_get_thread_num")
      m_parts[each.result] = part::thread;
    else if (each.callee == "omp_get_num_threads")
      m_parts[each.result] = part::threads;
  m_parts.erase ("");

  for (const statement &step : body)
    if (std::optional<part> made = result_of (step);
        made && *made != part::other)
      if (m_parts.emplace (step.operand (0), *made).first->second != *made)
        return false;

  for (size_t i = 0; i < body.size (); i++)
    if (is_whole_cut (body.subspan (i)))
      {
        const size_t last = i + cut_size - 1;
        cuts.push_back ({ i, last, body[i].operand (0), body[i + 1].operand (0),
                          body[last - 1].operand (0), body[last].operand (0) });
        i = last;
      }
    else if (std::optional<part> made = result_of (body[i]);
             made == part::length || made == part::extra || made == part::start)
      return false;

  /* Going round again finds the uses that come before their definitions.  */
  return std::ranges::all_of (body, [this] (const statement &step) {
    std::optional<part> made = result_of (step);
    return made ? *made == of (step.operand (0))
                : !mentions_a_number (step)
                      && of (step.operand (0)) < part::empty;
  });
}

std::optional<bool>
partition::taken_when_empty (const statement &branch) const
{
  const part test = of (branch.predicate ());
  if (test != part::empty && test != part::not_empty)
    return std::nullopt;
  return (test == part::empty) != branch.guard_is_inverted ();
}

bool
asks_for_a_number (std::string_view callee)
{
  return callee == "omp_get_thread_num" || callee == "omp_get_num_threads";
}

bool
has_effect (const statement &step)
{
  if (step.is ("call"))
    return !asks_for_a_number (step.callee ());
  return step.is ("brx")
         || (step.is ("st") && !step.is ("st.param")
             && step.operand (0) != "[%sspslot]");
}

/* The ways through a body.  */
class flow
{
public:
  flow (std::span<const statement> body, const label_table &labels,
        const partition &scheme)
      : m_body (body), m_labels (labels), m_scheme (scheme)
  {
  }

  /* Whether no path has an effect, if all stretches are empty.  */
  bool idles_when_empty () const;

  /* Whether there is a loop before the first iteration.  It would be run again
     for each one.  */
  bool loops_to_set_up () const;

  /* Whether the statement AT can run twice.  */
  bool repeats (size_t at) const;

private:
  std::vector<size_t> after (size_t at, bool when_empty) const;
  std::vector<size_t> reached_from (std::vector<size_t> starts,
                                    bool when_empty) const;
  std::vector<bool> after_effects () const;

  const std::span<const statement> m_body;
  const label_table &m_labels;
  const partition &m_scheme;
};

std::vector<size_t>
flow::after (size_t at, bool when_empty) const
{
  const statement &step = m_body[at];
  std::optional<bool> taken = step.is ("bra") || step.is ("ret");
  if (taken == true && !step.guard.empty ())
    taken = when_empty ? m_scheme.taken_when_empty (step) : std::nullopt;

  std::vector<size_t> next;
  if (std::optional<size_t> target = target_of (step, m_labels);
      target && taken != false)
    next.push_back (*target);
  if (taken != true && at + 1 < m_body.size ())
    next.push_back (at + 1);
  return next;
}

/* In the order in which a search finds them.  */
std::vector<size_t>
flow::reached_from (std::vector<size_t> starts, bool when_empty) const
{
  std::vector<bool> seen (m_body.size ());
  std::vector<size_t> reached;
  while (!starts.empty ())
    {
      const size_t at = starts.back ();
      starts.pop_back ();
      if (seen[at])
        continue;
      seen[at] = true;
      reached.push_back (at);
      std::ranges::copy (after (at, when_empty), std::back_inserter (starts));
    }
  return reached;
}

/* Which statements an effect leads to.  */
std::vector<bool>
flow::after_effects () const
{
  std::vector<size_t> effects;
  for (size_t i = 0; i < m_body.size (); i++)
    if (has_effect (m_body[i]))
      effects.push_back (i);
  std::vector<bool> later (m_body.size ());
  for (size_t at : reached_from (effects, false))
    later[at] = true;
  return later;
}

bool
flow::idles_when_empty () const
{
  return std::ranges::none_of (reached_from ({ 0 }, true), [this] (size_t at) {
    return has_effect (m_body[at]);
  });
}

bool
flow::repeats (size_t at) const
{
  return std::ranges::count (reached_from (after (at, false), false), at) > 0;
}

/* Of the statements that no effect leads to, takes away those that nothing left
   leads to.  Only a loop can remain.  */
bool
flow::loops_to_set_up () const
{
  std::vector<size_t> ways_in (m_body.size ()), free;
  for (size_t i = 0; i < m_body.size (); i++)
    for (size_t next : after (i, false))
      ways_in[next]++;
  const std::vector<bool> later = after_effects ();

  size_t left = std::ranges::count (later, false);
  for (size_t i = 0; i < m_body.size (); i++)
    if (!later[i] && ways_in[i] == 0)
      free.push_back (i);
  for (; !free.empty (); left--)
    {
      const size_t at = free.back ();
      free.pop_back ();
      for (size_t next : after (at, false))
        if (!later[next] && --ways_in[next] == 0)
          free.push_back (next);
    }
  return left > 0;
}

/* %gomp_next is the iteration for this time round.  A thread keeps its loop as
   it was if it is alone, or if the program has said how many it wants.  */
constexpr std::string_view before_body = R"({
.reg .u32 %gomp_thread,%gomp_threads,%gomp_asked,%gomp_lane;
.reg .u64 %gomp_next,%gomp_following,%gomp_after,%gomp_stride,%gomp_count;
.reg .pred %gomp_shared,%gomp_more,%gomp_mine;
FIND_THREAD
mov.u32 %gomp_lane,%laneid;
mad.lo.u32 %gomp_lane,%gomp_thread,32,%gomp_lane;
cvt.u64.u32 %gomp_after,%gomp_lane;
mul.wide.u32 %gomp_stride,%gomp_threads,32;
setp.gt.u32 %gomp_shared,%gomp_threads,1;
setp.eq.and.u32 %gomp_shared,%gomp_asked,0,%gomp_shared;
$gomp_again:
mov.u64 %gomp_next,%gomp_after;
add.u64 %gomp_after,%gomp_next,%gomp_stride;
mov.pred %gomp_more,0;)";

constexpr std::string_view after_body = R"($gomp_end:
@%gomp_more bra $gomp_again;
ret;
})";

constexpr std::string_view length_code = R"(cvt.WIDE.TYPE %gomp_count,COUNT;
setp.lt.and.WIDE %gomp_more,%gomp_after,%gomp_count,%gomp_shared;
setp.lt.WIDE %gomp_mine,%gomp_next,%gomp_count;
@%gomp_shared selp.TYPE RESULT,1,0,%gomp_mine;
@!%gomp_shared ORIGINAL)";
constexpr std::string_view extra_code = R"(@%gomp_shared mov.TYPE RESULT,0;
@!%gomp_shared ORIGINAL)";
constexpr std::string_view start_code
    = R"(@%gomp_shared cvt.TYPE.u64 RESULT,%gomp_next;
@!%gomp_shared ORIGINAL)";

/* GCC's collapsed SIMD loop goes through all the later rows when its stretch
   has run out.  Only the very last iteration can have anything to do after
   that. */
constexpr std::string_view row_code
    = R"(setp.eq.and.TYPE %gomp_mine,COUNT,0,%gomp_shared;
add.u64 %gomp_following,%gomp_next,1;
setp.lt.and.u64 %gomp_mine,%gomp_following,%gomp_count,%gomp_mine;
@%gomp_mine bra $gomp_end;
ORIGINAL)";

/* What takes the place of STEP; empty if it stays.  */
std::string
for_one_iteration (const statement &step, const partition &scheme)
{
  const std::optional<part> made = scheme.result_of (step);
  const std::string_view code = made == part::length       ? length_code
                                : made == part::extra      ? extra_code
                                : made == part::start      ? start_code
                                : scheme.starts_row (step) ? row_code
                                                           : "";
  if (step.is ("ret"))
    return renamed (renamed (step.text, ".uni", ""), "ret", "bra $gomp_end");
  if (code.empty ())
    return {};
  const std::string_view type = step.type ();
  return filled (code, { { ".TYPE", type },
                         { ".WIDE", type.starts_with (".s") ? ".s64" : ".u64" },
                         { "RESULT", step.operand (0) },
                         { "COUNT", step.operand (1) },
                         { "ORIGINAL", step.text } });
}

} // namespace

std::optional<std::string>
shared_among_lanes (const item &body, call_graph &graph)
{
  const footprint &needs = graph.of (body);
  if (needs.stack != 0u || needs.synchronizes || needs.forks)
    return std::nullopt;

  const std::vector<statement> statements = body_of (body.text);
  const std::vector<call> calls = calls_in (statements);
  std::span<const call_site> sites = graph.calls (body);
  for (size_t i = 0; i < calls.size (); i++)
    if (sites[i].target ? graph.of (*sites[i].target).uses_team
                        : !asks_for_a_number (calls[i].callee))
      return std::nullopt;

  partition scheme;
  const std::optional<label_table> labels = labels_of (statements);
  if (!labels || !scheme.read (statements, calls))
    return std::nullopt;
  const flow paths (statements, *labels, scheme);
  if (scheme.cuts.size () != 1 || !paths.idles_when_empty ()
      || paths.loops_to_set_up () || paths.repeats (scheme.cuts[0].first))
    return std::nullopt;

  /* The program has promised as much of a SIMD loop.  */
  const bool is_simd
      = std::ranges::any_of (statements, [&] (const statement &step) {
          return scheme.starts_row (step);
        });
  if (!is_simd && !iterations_stand_alone (statements, *labels, scheme.cuts[0]))
    return std::nullopt;

  editor copy (body.text);
  copy.replace (
      statements.front ().text,
      renamed (before_body, "FIND_THREAD",
               find_thread ("%gomp_thread", "%gomp_threads", "%gomp_asked")));
  for (const statement &step : statements)
    if (std::string other = for_one_iteration (step, scheme); !other.empty ())
      copy.replace (step.text, other);
  copy.replace (statements.back ().text, after_body);
  return copy.finish ();
}

} // namespace gomp::plugin::nvptx::ptx
