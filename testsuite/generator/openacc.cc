/* OpenACC compute regions, with loops at each level of parallelism.  */

#include "testsuite/generator/loops.h"

namespace generator
{

namespace
{

enum level : unsigned
{
  gang = 1,
  worker = 2,
  vector = 4
};

/* The levels of each loop of a nest, from the outside in.  A loop with none
   leaves the choice to the compiler.  */
using levels = std::vector<unsigned>;

string
level_clauses (unsigned set)
{
  return string (set & gang ? " gang" : "") + (set & worker ? " worker" : "")
         + (set & vector ? " vector" : "");
}

unsigned
permissions_at (unsigned set)
{
  return outputs | atomics | (set && set < vector ? lanes : 0u)
         | (set == gang ? forks : 0u);
}

/* Returns loops in which the workers or lanes of a gang fill an array, which
   the code in GANG can then read.  */
string
fill_gang_array (program &p, const scope &gang, const array &tile, unsigned set)
{
  nest loops = single_loop (p, tile.length);
  body code (p, gang, loops, permissions_at (set));
  code.add (p.assign (p.element (tile.name, loops.index), code.inner.narrow));
  return p.directive ("loop" + level_clauses (set)) + code.finish ();
}

/* Returns the loops for NESTING from its element AT inwards.  The outermost has
   the directive that starts with HEAD, and all contribute to REDUCED.  */
string
loop (program &p, const scope &s, string head, const levels &nesting, size_t at,
      const reductions &reduced)
{
  bool innermost = at + 1 == nesting.size ();
  long most_trips = nesting.size () == 1 ? (p.percent (15) ? 3000 : 400)
                    : !innermost         ? (nesting.size () == 2 ? 20 : 7)
                                         : 70;
  nest loops = any_nest (p, s, most_trips, false);
  body code (p, s, loops, permissions_at (nesting[at]));
  head += level_clauses (nesting[at]) + clauses_of (reduced);
  /* There is no tile clause, as GCC 14 gets partial tiles wrong.  */
  if (loops.depth > 1)
    head += clause ("collapse", p.literal (loops.depth));
  if (p.percent (30))
    head += code.make_private ();
  if (p.percent (innermost ? 85 : 50))
    code.add_statements (innermost ? 3 : 1);
  if (innermost)
    {
      code.add (updates_of (p, code.inner, reduced));
      return p.directive (head) + code.finish ();
    }

  scope inner = code.inner;
  string locals, text;
  if (nesting[at] == gang && p.percent (35))
    {
      array tile = { p.local_name ("tile"), p.one_of ({ 8, 33, 70 }) };
      locals = p.declare (int_type, tile.name, tile.length);
      text = fill_gang_array (p, inner, tile, nesting.back ());
      inner.arrays.insert (inner.arrays.end (), 2, tile);
    }
  reductions local = some_reductions (p, 50), all = reduced;
  all.insert (all.end (), local.begin (), local.end ());
  text += loop (p, inner, "loop", nesting, at + 1, all);
  code.add (reduce_locally (p, code.inner, local, p.block (locals, text)));
  if (p.percent (30))
    code.add_statements (1);
  return p.directive (head) + code.finish ();
}

levels
choose_nesting (program &p)
{
  return p.one_of<levels> ({ { 0 },
                             { 0 },
                             { 0, 0 },
                             { gang },
                             { gang | vector },
                             { gang | vector },
                             { gang | worker },
                             { gang | worker | vector },
                             { gang, vector },
                             { gang, vector },
                             { gang, worker },
                             { gang, worker | vector },
                             { gang | worker, vector },
                             { gang, worker, vector } });
}

string
size_clauses (program &p)
{
  string text;
  if (p.percent (35))
    text += clause ("num_gangs",
                    p.constant_or_parameter (p.one_of ({ 1, 2, 7, 40 })));
  if (p.percent (35))
    text += clause ("num_workers", p.literal (p.one_of ({ 1, 2, 3, 4 })));
  return text;
}

/* The clause for those of the program's arrays that TEXT names.  */
string
present_clause (const program &p, const string &text)
{
  string list = p.fortran ? "input" : "input[:1]";
  for (string name : { "reals", "out", "out_real", "out_byte", "same", "tally",
                       "counts", "sums", "float_sums" })
    if (contains (text, name + (p.fortran ? "(" : "[")))
      list += ", " + name + (p.fortran ? "" : "[:1]");
  return clause ("present", list);
}

} // namespace

void
add_openacc_region (program &p, const scope &outer)
{
  scope s = outer;
  reductions reduced = some_reductions (p, 50);
  reduce_on_host (p, reduced);
  string name
      = p.percent (88) ? "parallel" : p.one_of ({ "kernels", "serial" });
  string clauses = name == "parallel" ? size_clauses (p) : "", text;
  for (const reduction &r : reduced)
    clauses += clause ("copy", r.name);
  if (name != "kernels" && p.percent (15))
    {
      s.arrays.push_back (host_array (p));
      clauses += clause ("firstprivate", s.arrays.back ().name);
    }
  bool async = p.percent (15);
  if (async)
    clauses += " async(1)";

  if (name == "parallel" && p.percent (25))
    {
      /* Every gang runs the code between the loops.  */
      body each (p, s, 0);
      for (long parts = p.between (1, 2); parts; parts--)
        {
          if (p.percent (50))
            each.add_statements (1);
          each.add (loop (p, each.inner, "loop", choose_nesting (p), 0,
                          parts == 1 ? reduced : reductions{}));
        }
      text = p.construct (name, clauses, each.finish ());
    }
  else if (name == "parallel")
    text = loop (p, s, "parallel loop" + clauses, choose_nesting (p), 0,
                 reduced);
  else
    text = loop (p, s, name + " loop independent" + clauses, { 0 }, 0, reduced);

  /* With long vectors, GCC 14 misaligns the buffer of several reductions.  */
  clauses = present_clause (p, text);
  if (name == "parallel" && p.percent (40))
    clauses += clause ("vector_length",
                       text.find ("reduction") == text.rfind ("reduction")
                           ? p.one_of ({ "64", "128" })
                           : "32");
  text.insert (text.find ('\n'), clauses);
  p.regions += text + (async ? p.directive ("wait") : "");
}

} // namespace generator
