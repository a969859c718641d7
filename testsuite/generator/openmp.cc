/* OpenMP target regions whose results do not depend on how many teams and
   threads run them.  */

#include "testsuite/generator/loops.h"

#include <algorithm>

namespace generator
{

namespace
{

constexpr unsigned in_thread = outputs | atomics | thread | lanes;

long
odd_thread_count (program &p)
{
  return p.percent (8) ? p.one_of ({ 257, 1000, 1024 })
                       : p.one_of ({ 1, 2, 3, 7, 8, 31, 32, 33, 64, 100, 256 });
}

string
teams_clauses (program &p)
{
  string text;
  long threads = p.percent (35) ? odd_thread_count (p) : 0;
  if (threads)
    text += clause ("thread_limit", p.constant_or_parameter (threads));
  if (threads > 256 || p.percent (30))
    text += clause ("num_teams", p.constant_or_parameter (p.one_of (
                                     { 1, 2, 3, 5, threads > 64 ? 4 : 37 })));
  return text;
}

/* One of NAMES, for a loop that contributes to REDUCED.  */
string
choose_construct (program &p, const reductions &reduced,
                  std::initializer_list<string> names)
{
  for (;;)
    if (string name = p.one_of (names);
        !(contains (name, "simd") || contains (name, "loop"))
        || std::ranges::all_of (reduced, &reduction::suits_lanes))
      return name;
}

/* The clauses that the loop construct NAME may have for LOOPS.  */
string
loop_clauses (program &p, const string &name, const nest &loops)
{
  string text;
  if (loops.depth > 1)
    text += clause ("collapse", p.literal (loops.depth));
  if (contains (name, "distribute") && !loops.triangular && p.percent (20))
    text += p.percent (25) ? clause ("dist_schedule", "static")
                           : clause ("dist_schedule",
                                     "static, "
                                         + p.constant_or_parameter (p.one_of (
                                             { 1, 3, 32, 100, 5000 })));
  if (contains (name, "for") && !loops.triangular)
    text += schedule_clause (p);
  if (contains (name, "parallel"))
    text += parallel_clauses (p);
  if (contains (name, "simd") && p.percent (15))
    text += expand (
        p, {},
        { " $(safelen|simdlen)($(1|4|64))", " $(safelen|simdlen)($(1|4|64))" });
  return text;
}

unsigned
permissions_in (program &p, const string &name)
{
  if (contains (name, "loop"))
    return outputs | frameless;
  if (contains (name, "simd"))
    return outputs | atomics | frameless;
  return in_thread
         | (name.ends_with ("distribute") || p.percent (6) ? forks : 0u);
}

void add_parallel_part (program &, body &, const reductions &);

/* Returns the loop construct NAME around CODE, the body of LOOPS.  */
string
finish_loop (program &p, const string &name, string clauses, const nest &loops,
             body &code, const reductions &reduced)
{
  if (p.percent (30))
    clauses += code.make_private ();
  if (p.percent (contains (name, "simd") ? 65 : 85))
    code.add_statements (p.one_of ({ 1, 2, 3 }));
  if (name.ends_with ("distribute") && p.percent (85))
    for (int parts = p.one_of ({ 1, 1, 2 }); parts; parts--)
      add_parallel_part (p, code, parts == 1 ? reduced : reductions{});
  else
    code.add (updates_of (p, code.inner, reduced));
  clauses += loop_clauses (p, name, loops);
  return p.directive (name + clauses) + code.finish ();
}

/* A loop construct inside a region.  */
string
inner_loop (program &p, const scope &s, const string &name,
            const string &clauses, long most_trips, const reductions &reduced)
{
  nest loops = any_nest (p, s, most_trips, !contains (name, "simd"));
  body code (p, s, loops, permissions_in (p, name));
  return finish_loop (p, name, clauses, loops, code, reduced);
}

string
run_once (program &p, const scope &s)
{
  body code (p, s, in_thread);
  code.add_statements (2);
  return code.finish ();
}

/* Returns a loop in which a team's threads fill TILE, and then meet.  */
string
fill_tile (program &p, const scope &s, const array &tile)
{
  nest loops = single_loop (p, tile.length);
  body code (p, s, loops, in_thread);
  code.add_statements (1);
  code.add (p.assign (p.element (tile.name, loops.index), code.inner.narrow));
  if (p.percent (50))
    return p.directive ("for" + schedule_clause (p)) + code.finish ();
  return p.directive ("for nowait") + code.finish () + p.directive ("barrier");
}

/* Returns one step that all threads of a team take.  */
string
team_step (program &p, const scope &s)
{
  switch (p.between (0, 5))
    {
    case 0:
      return p.construct ("single", "", run_once (p, s));
    case 1:
      return p.construct ("master", "", run_once (p, s));
    case 2:
      {
        string text = p.directive ("sections") + (p.fortran ? "" : "{\n");
        for (long count = p.between (1, 3); count; count--)
          text += p.directive ("section") + run_once (p, s);
        return text + (p.fortran ? p.directive ("end sections") : "}\n");
      }
    case 3:
      {
        nest loops
            = strided_loop (p, p.between (1, 70), "omp_get_thread_num ()",
                            "omp_get_num_threads ()");
        body code (p, s, loops, in_thread);
        code.add_statements (2);
        return code.finish ();
      }
    default:
      return inner_loop (p, s, p.one_of ({ "for", "for", "for simd" }),
                         p.percent (30) ? " nowait" : "", 70, {});
    }
}

/* Returns a parallel region of several steps, with an array that the team
   shares.  NAME is its construct.  */
string
parallel_region (program &p, const scope &outer, const string &name,
                 const string &clauses, const array &tile,
                 const reductions &reduced)
{
  /* Every thread computes the same values, in variables of its own.  */
  body each (p, outer, 0);
  if (p.percent (40))
    each.add_statements (1);
  if (p.percent (30))
    each.add (team_step (p, each.inner));
  each.add (fill_tile (p, each.inner, tile));
  each.inner.arrays.assign (2, tile);
  each.inner.arrays.push_back (outer.arrays[0]);
  each.add (team_step (p, each.inner));
  bool by_loop = !name.starts_with ("target") && p.percent (50);
  if (!reduced.empty ())
    each.add (inner_loop (p, each.inner, "for",
                          by_loop ? clauses_of (reduced) : "", 70, reduced));
  return p.construct (name,
                      clauses + parallel_clauses (p)
                          + (by_loop ? "" : clauses_of (reduced)),
                      each.finish ());
}

array
new_tile (program &p)
{
  return { p.local_name ("tile"), p.one_of ({ 1, 8, 33, 64, 70 }) };
}

/* Adds to TEAM, the sequential code of a team, a part that all its threads run.
   That part contributes to REDUCED.  */
void
add_parallel_part (program &p, body &team, const reductions &reduced)
{
  reductions local = some_reductions (p, 45), all = reduced;
  all.insert (all.end (), local.begin (), local.end ());
  string text;
  if (p.percent (60))
    text = inner_loop (
        p, team.inner,
        choose_construct (p, all,
                          { "parallel for", "parallel for", "parallel for",
                            "parallel for simd", "parallel loop", "simd" }),
        clauses_of (all), 100, all);
  else
    {
      array tile = new_tile (p);
      text = parallel_region (p, team.inner, "parallel", "", tile, all);
      text += expand (
          p, team.inner,
          { "MIX ($v, $1[$k % $2]);\n", "MIX($v, $1(mod ($k, $2)))\n" },
          { tile.name, p.literal (tile.length) });
      text = p.block (p.declare (int_type, tile.name, tile.length), text);
    }
  team.add (reduce_locally (p, team.inner, local, text));
  if (p.percent (40))
    team.add_statements (1);
}

/* Declares a variable of the host whose final value is a result.  */
string
result_variable (program &p, spelling type, const string &stem)
{
  string name = p.local_name (stem);
  p.declarations += p.declare (type, name);
  p.setup += p.assign (name, "-1");
  p.results += p.record (name);
  return name;
}

/* Makes one iteration of CODE store to a variable that all share.  GCC moves
   such a store out of the loop if its type is that of no other access.  Returns
   the variable if it needs a map clause.  */
string
add_lone_store (program &p, body &code)
{
  constexpr spelling type = { "short", "integer(2)" };
  string name;
  bool global = p.percent (60);
  if (global)
    {
      name = p.global_name ("found");
      p.globals += p.declare (type, name)
                   + p.directive ("declare target (" + name + ")");
      p.setup += p.assign (name, "-1")
                 + p.directive ("target update" + clause ("to", name));
      p.results += p.directive ("target update" + clause ("from", name))
                   + p.record (name);
    }
  else
    name = result_variable (p, type, "found");
  code.add (expand (
      p, code.inner, { "if ($i == $2) $1 = $b;\n", "if ($i == $2) $1 = $b\n" },
      { name,
        p.constant_or_parameter (p.between (0, code.inner.iterations)) }));
  return global ? "" : name;
}

/* A region that is one loop construct.  */
void
add_combined_region (program &p, scope s)
{
  reductions reduced = some_reductions (p, 45);
  string name = choose_construct (
      p, reduced,
      { "teams distribute parallel for", "teams distribute parallel for",
        "teams distribute parallel for", "teams distribute parallel for",
        "teams distribute parallel for simd",
        "teams distribute parallel for simd",
        "teams distribute parallel for simd", "teams distribute",
        "teams distribute", "teams distribute", "teams distribute simd",
        "teams loop", "parallel for", "parallel for simd" });
  bool is_loop = contains (name, "loop"), is_simd = contains (name, "simd");
  reduce_on_host (p, reduced);
  string clauses = clauses_of (reduced), maps;
  for (const reduction &r : reduced)
    maps += clause ("map", "tofrom: " + r.name);
  if (contains (name, "teams"))
    clauses += teams_clauses (p);

  string copied;
  if (p.percent (15))
    {
      s.arrays.push_back (host_array (p));
      copied = s.arrays.back ().name;
      clauses += clause ("firstprivate", copied);
    }

  long most_trips = name.ends_with ("distribute") ? 20
                    : p.percent (15)              ? 3000
                                                  : 400;
  nest loops = any_nest (p, s, most_trips, !is_simd);
  body code (p, s, loops, permissions_in (p, name));
  if (!copied.empty () && !is_simd && !is_loop)
    code.add (
        expand (p, code.inner,
                { "{\nint m = $k, x = $1[m];\n$1[m] = $e;\n"
                  "MIX ($v, $1[$k]);\n$1[m] = x;\n}\n",
                  "block\ninteger :: m, x\nm = $k; x = $1(m)\n$1(m) = $e\n"
                  "MIX($v, $1($k))\n$1(m) = x\nend block\n" },
                { copied }));
  if (p.percent (is_simd ? 30 * loops.depth : 15))
    if (string stored = add_lone_store (p, code); !stored.empty ())
      maps += clause ("map", "tofrom: " + stored);
  if (!is_loop && loops.trips && !loops.triangular && p.percent (20))
    {
      string last = result_variable (p, long_type, "last");
      code.add (
          p.assign (last, expression (p, code.inner, wide_bits, true).text));
      clauses += clause ("lastprivate", last);
      maps += clause ("map", "tofrom: " + last);
    }
  if (p.percent (10))
    {
      string scratch = p.local_name ("scratch");
      p.declarations += p.declare (int_type, scratch, 8);
      clauses += clause ("private", scratch);
      code.add (expand (p, code.inner,
                        { "for (int m = 0; m < 8; m++) $1[m] = $e + m;\n"
                          "MIX ($v, $1[$k]);\n",
                          "$1 = $e\n$1($k) = $e\nMIX($v, $1($k))\n" },
                        { scratch }));
    }

  if (p.percent (80))
    p.regions += finish_loop (p, "target " + name, maps + clauses, loops, code,
                              reduced);
  else
    p.regions += p.directive ("target" + maps)
                 + finish_loop (p, name, clauses, loops, code, reduced)
                 + (p.fortran ? p.directive ("end target") : "");
}

/* A region whose teams run code of their own around several loops.  */
void
add_teams_region (program &p, const scope &s)
{
  reductions reduced = some_reductions (p, 40);
  reduce_on_host (p, reduced);
  body team (p, s, 0);
  for (long parts = p.between (1, 3); parts; parts--)
    {
      if (p.percent (50))
        team.add_statements (1);
      reductions here = parts == 1 ? reduced : reductions{};
      if (p.percent (25))
        team.add (inner_loop (p, team.inner, "distribute", "", 12, here));
      else
        {
          string name = choose_construct (
              p, here,
              { "distribute parallel for", "distribute parallel for",
                "distribute parallel for simd", "loop" });
          /* GCC refuses to reduce in a loop what the teams reduce too.  */
          if (name == "loop" && !here.empty ())
            name = "distribute parallel for";
          team.add (
              inner_loop (p, team.inner, name, clauses_of (here), 300, here));
        }
    }
  p.regions += p.construct (
      "target teams", teams_clauses (p) + clauses_of (reduced), team.finish ());
}

/* A region whose teams share out blocks of work by their own numbers, as a port
   of a CUDA kernel does.  */
void
add_ported_region (program &p, const scope &s)
{
  nest loops = strided_loop (p, p.between (1, 12), "omp_get_team_num ()",
                             "omp_get_num_teams ()");
  body team (p, s, loops, outputs);
  array tile = new_tile (p);
  team.add (
      p.block (p.declare (int_type, tile.name, tile.length),
               parallel_region (p, team.inner, "parallel", "", tile, {})));
  p.regions += p.construct ("target teams", teams_clauses (p), team.finish ());
}

/* A region with no teams construct.  */
void
add_one_team_region (program &p, const scope &s)
{
  if (p.percent (50))
    {
      body team (p, s, in_thread | forks);
      team.add_statements (2);
      add_parallel_part (p, team, {});
      p.regions += p.construct ("target", "", team.finish ());
      return;
    }
  reductions reduced = some_reductions (p, 40);
  reduce_on_host (p, reduced);
  array tile = new_tile (p);
  p.declarations += p.declare (int_type, tile.name, tile.length);
  p.regions
      += parallel_region (p, s, "target parallel",
                          clause ("map", "alloc: " + tile.name), tile, reduced);
}

} // namespace

string
parallel_clauses (program &p)
{
  string text;
  if (p.percent (25))
    text += clause ("num_threads",
                    p.constant_or_parameter (odd_thread_count (p)));
  if (p.percent (4))
    text += clause (
        "if",
        "parallel: " + p.parameter (int_type, p.literal (p.between (0, 1), 8))
            + " > 0");
  return text;
}

string
schedule_clause (program &p)
{
  if (p.percent (60))
    return "";
  string kind = p.percent (75) ? "static" : p.one_of ({ "dynamic", "guided" });
  if (p.percent (70))
    kind
        += ", " + p.constant_or_parameter (p.one_of ({ 1, 1, 2, 5, 32, 1000 }));
  return clause ("schedule", kind);
}

void
add_openmp_region (program &p, const scope &s)
{
  if (p.percent (68))
    add_combined_region (p, s);
  else
    p.one_of ({ add_teams_region, add_teams_region, add_ported_region,
                add_one_team_region }) (p, s);
}

} // namespace generator
