/* What is done to PTX, and when it is not.  testsuite/programs/lean.c and
   sums.c run the results.  */

#include "plugin/nvptx/ptx/team-exit.h"
#include "plugin/nvptx/ptx/team-heap.h"
#include "testsuite/host/testing.h"
#include "testsuite/unit/ptx-samples.h"

#include <fstream>

using namespace gomp::plugin::nvptx;
using namespace test;

static size_t
occurrences (const std::string &text, const std::string &part)
{
  size_t count = 0;
  for (size_t at = 0; (at = text.find (part, at)) != text.npos; at++)
    count++;
  return count;
}

/* Lean kernels.  */

static const std::string helpers
    = ptx_function ("leaf", ptx_frame (32))
      + ptx_function ("asks", ptx_frame (8) + ptx_query ("omp_get_thread_num")
                                  + ptx_call ("leaf"))
      + ptx_function ("body", "the_body;" + ptx_frame (100) + ptx_call ("asks"))
      + ptx_function ("forks", ptx_parallel ("body"))
      + ptx_function ("recursive", ptx_call ("recursive"))
      + ptx_function ("tasking", ptx_call ("GOMP_task"))
      + ".func nickname (.param .u64 %in_ar0);\n.alias nickname,leaf;\n"
      + ".func byname (.param .u64 %in_ar0);\n.alias byname,asks;\n";

/* What a kernel whose region has BODY needs, if it becomes lean.  */
static std::optional<lean_needs>
needs_of (const std::string &body)
{
  ptx::rewritten result
      = rewritten (with_libraries (helpers + ptx_kernel ("k", body)));
  const bool lean = result.lean.contains ("k");
  CHECK (occurrences (joined (result.pieces), "call.uni gomp_nvptx_main")
         == !lean);
  CHECK (result.uses_team_heap == !lean);
  return lean ? std::optional (result.lean.at ("k")) : std::nullopt;
}

static lean_needs
lean_needs_of (const std::string &body)
{
  std::optional<lean_needs> needs = needs_of (body);
  REQUIRE (needs);
  return needs.value_or (lean_needs ());
}

TEST_CASE ("a kernel is lean only if all that it can call is known to be")
{
  for (const std::string &body :
       { ""s, ptx_call ("leaf"), ptx_call ("nickname"), ptx_call ("asks"),
         ptx_call ("forks"), ptx_call ("vprintf"), ptx_parallel ("forks"),
         ptx_query ("omp_get_thread_num_"), "bar.warp.sync 0xffffffff;"s })
    {
      CAPTURE (body);
      CHECK (needs_of (body));
    }
  for (const std::string &body :
       { ptx_call ("recursive"), ptx_call ("tasking"), ptx_parallel ("tasking"),
         ptx_call ("byname"), ptx_call ("undefined"),
         ptx_query ("omp_get_team_size"), ptx_parallel ("%r3"),
         ptx_parallel ("body") + "st.u64 [%r1],%r9;",
         ptx_parallel ("body") + ptx_parallel ("leaf"), "call %r5,(%a),$LCT0;"s,
         "call omp_get_thread_num;"s, "call;"s, "bar.sync 0;"s,
         "mov.u64 %r1,gomp_global_icv;"s })
    {
      CAPTURE (body);
      CHECK (!needs_of (body));
    }
}

TEST_CASE ("a lean kernel's stack is that of its deepest chain of calls")
{
  auto stack
      = [] (const std::string &body) { return lean_needs_of (body).stack; };
  CHECK (stack ("") == 0u);
  CHECK (stack (ptx_frame (16) + ptx_call ("leaf") + ptx_call ("asks"))
         == 16u + 8 + 32);
  CHECK (stack (ptx_frame (16) + ptx_call ("forks")) == 16u + 100 + 8 + 32);
  CHECK (stack (ptx_frame (16) + "and.b64 %frame,%frame,-64;") == 16u + 64);
  CHECK (!stack (ptx_frame (16) + "sub.u64 %stack,%stack,%r4;"));
  CHECK (!stack (ptx_frame (16) + "mov.u64 %stack,%r4;"));
  CHECK (!stack (ptx_frame (16) + "st.shared.u64 [%sspslot],%r4;"));
}

TEST_CASE (
    "locks, loops of swaps and the driver's services count as contention")
{
  auto contended
      = [] (const std::string &body) { return lean_needs_of (body).contended; };
  CHECK (!contended ("atom.add.u32 %r1,[%r2],1;" + ptx_sum_loop));
  CHECK (contended ("atom.exch.b32 %r1,[%r2],1;"));
  CHECK (contended (ptx::renamed (ptx_sum_loop, "add", "mul")));
  CHECK (contended (ptx_call ("malloc")));
}

TEST_CASE (
    "a body is compiled once for a kernel, however many constructs run it")
{
  std::string text = joined (
      rewritten (with_libraries (
                     helpers
                     + ptx_kernel ("k", ptx_call ("forks") + ptx_call ("forks")
                                            + ptx_parallel ("body"))))
          .pieces);
  CHECK (occurrences (text, "the_body") == 1);
  CHECK (occurrences (text, "bra $resume") == 3);
  CHECK (occurrences (text, "nvptx_thrs") == 0);
}

TEST_CASE ("a general kernel keeps the functions that a lean one has copied")
{
  ptx::rewritten result = rewritten (with_libraries (
      helpers + ptx_kernel ("lean", ptx_call ("asks"))
      + ptx_kernel ("general", ptx_call ("asks") + ptx_call ("tasking"))));
  CHECK (result.lean.size () == 1);
  CHECK (result.pieces[0] == containing{ "call asks$lean," });
  CHECK (result.pieces[0] == containing{ "call asks," });
  CHECK (occurrences (result.pieces[0], "call (%value_in),omp_get_thread_num;")
         == 1);
}

TEST_CASE (
    "all kernels that GCC makes of the solver are lean, with atomic sums")
{
  std::ifstream file (build_path ("bench/solver"));
  /* A sanitizer's build is one folder further down.  */
  if (!file)
    file.open (build_path ("../bench/solver"));
  std::vector<std::string> pieces;
  for (std::string text; std::getline (file, text, '\0');)
    if (size_t start = text.find ("// BEGIN PREAMBLE"); start != text.npos)
      pieces.push_back (text.substr (start));

  ptx::rewritten result = rewritten (pieces);
  const std::string text = joined (result.pieces);
  CHECK (result.lean.size () == occurrences (text, ".entry "));
  CHECK (result.lean.size () >= 4);
  for (const auto &[name, needs] : result.lean)
    CHECK ((needs.stack.value_or (SIZE_MAX) < 1024 && !needs.contended));
  CHECK (result.atomic_sums >= 2);
  CHECK (text.size () < joined (pieces).size () / 5);
}

/* Atomic sums.  */

TEST_CASE ("a loop of swaps becomes a sum only if it can be nothing else")
{
  /* FROM is changed to TO in the loop.  */
  auto sums = [] (const std::string &from, const std::string &to,
                  size_t architecture = 90) {
    std::string loop = ptx_sum_loop;
    loop.replace (loop.find (from), from.size (), to);
    ptx::rewritten result
        = rewritten ({ ptx_piece (".visible .entry k {\n" + loop + "ret;\n}") },
                     architecture);
    const bool changed = result.atomic_sums == 1;
    CHECK (occurrences (result.pieces[0], "atom.add.f64") == changed);
    CHECK (occurrences (result.pieces[0], "atom.cas") == !changed);
    CHECK (occurrences (result.pieces[0], ".target sm_60") == changed);
    return changed;
  };
  CHECK (sums ("", ""));
  CHECK (sums ("%term,%value", "%value,0d3FF0000000000000"));
  CHECK (sums ("add.f64 %sum,%term,%value", "sub.f64 %sum,%value,%term"));
  CHECK (sums ("@!%failed bra $done;\nbra $again;", "@%failed bra $again;"));
  CHECK (sums ("setp.ne", "@%first membar.sys; setp.ne"));

  CHECK (!sums ("", "", 50));
  CHECK (!sums ("add.f64", "sub.f64"));
  CHECK (!sums ("add.f64", "add.rz.f64"));
  CHECK (!sums ("add.f64", "add.u64"));
  CHECK (!sums ("%term,%value", "%value,%value"));
  CHECK (!sums ("bra $again;", ""));
  CHECK (!sums ("bra $again;", "@%patient bra $again;"));
  CHECK (!sums ("setp.ne", "setp.eq"));
  CHECK (!sums ("mov.u64 %old,%found;", ""));
  CHECK (!sums ("$again:", "$again: st.u32 [%log],%lane;"));
  CHECK (!sums ("$again:", "$again: add.f64 %term,%term,%term;"));
  CHECK (!sums ("$again:", "$again: mov.u64 %address,%next;"));
  CHECK (!sums ("mov.b64 %new", "$elsewhere: mov.b64 %new"));
}

/* The team heap.  */

/* What link_team_heap makes of PIECES; nothing if it leaves them.  */
static std::vector<std::string>
with_team_heap (const std::vector<std::string> &pieces)
{
  ptx::program code;
  for (const std::string &piece : pieces)
    REQUIRE (code.read (piece));
  const bool linked = link_team_heap (code);
  std::vector<std::string> after;
  for (const ptx::piece &piece : code.pieces ())
    after.push_back (piece.text ());
  if (linked)
    return after;
  CHECK (occurrences (joined (after), "__gomp_team") == 0);
  return {};
}

TEST_CASE (
    "the team heap serves libgomp, and leaves the program's malloc alone")
{
  std::vector<std::string> before = device_library (),
                           after = with_team_heap (before);
  REQUIRE (after.size () == before.size () + 2);
  CHECK (after[team_piece] == before[team_piece]);
  CHECK (after[malloc_piece] == before[malloc_piece]);
  CHECK (after[gomp_malloc_piece]
         == containing{ "call (%value_in),__gomp_team_malloc," });
  CHECK (after[before.size ()]
         == containing{ "call (%value_in),__gomp_team_heap_take," });
  CHECK (after[free_piece] == containing{ "call __gomp_team_heap_give," });
}

TEST_CASE ("an allocator that is not as expected is left untouched")
{
  auto untouched
      = [] (const std::function<void (std::vector<std::string> &)> &change) {
          std::vector<std::string> pieces = device_library ();
          change (pieces);
          return with_team_heap (pieces).empty ();
        };
  for (size_t missing = 0; missing < device_library ().size (); missing++)
    CHECK (untouched ([&] (auto &p) { p[missing].clear (); }));
  CHECK (
      untouched ([] (auto &p) { p[malloc_piece] += ".global .u64 total;"; }));
  CHECK (untouched ([] (auto &p) { p.push_back (".extern .func free;"); }));
  CHECK (untouched ([] (auto &p) {
    p[free_piece] = ptx::renamed (p[free_piece], ".u64", ".u32");
  }));
}

TEST_CASE ("only the two fences around a team's last update are removed")
{
  const std::string head = ".visible .func gomp_free_thread {",
                    next = "} .func other {", fence = "@%r71 membar.sys;",
                    store = "@%r71 st.u64 [%r2],%r3;",
                    update
                    = "@%r71 atom.global.add.u64 _,[gomp_managed_threads],%r5;";
  auto unfenced = [] (const std::string &start) {
    const std::string piece = start + '}';
    ptx::program code;
    REQUIRE (code.read (piece));
    bool changed = unfence_team_exit (code);
    std::string after = code.pieces ()[0].text ();
    after.resize (after.rfind ('}'));
    CHECK (changed == (after != start));
    return after;
  };

  CHECK (unfenced (head + fence + fence + update + fence + next + fence + update
                   + fence)
         == head + fence + update + next + fence + update + fence);
  const std::string others[]
      = { head + fence + store + update + fence, head + fence + update,
          head + next + fence + update + fence };
  for (const std::string &other : others)
    CHECK (unfenced (other) == other);
}
