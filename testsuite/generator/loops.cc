#include "testsuite/generator/loops.h"

#include <algorithm>
#include <cstdlib>

namespace generator
{

namespace
{

struct counter_type
{
  spelling name;
  int size;
  bool is_signed;
  /* A start far from zero, where narrower arithmetic would go wrong.  */
  long far;
};

const counter_type counter_types[] = {
  { int_type, 4, true, (1L << 31) - (1L << 25) },
  { long_type, 8, true, (1L << 31) - 9 },
  { long_type, 8, true, (1L << 32) - 5 },
  { long_type, 8, true, -(1L << 50) },
  { { "short", "integer(2)" }, 2, true, 900 },
  { { "unsigned", nullptr }, 4, false, (1L << 31) - 9 },
  { { "unsigned long", nullptr }, 8, false, (1L << 32) - 5 },
  { { "unsigned long", nullptr }, 8, false, -(1L << 40) },
};

const counter_type &
choose_type (program &p)
{
  for (;;)
    if (const counter_type &type
        = p.percent (40) ? counter_types[0] : p.one_in (counter_types);
        p.spell (type.name))
      return type;
}

string
bound (program &p, const counter_type &type, long number, int known_chance)
{
  if (!p.percent (known_chance))
    return p.parameter (type.name, p.literal (number, 8));
  return type.is_signed ? p.literal (number, type.size)
                        : "(" + (type.name.c + (") " + p.literal (number, 8)));
}

/* Puts a loop of TRIPS iterations inside those of LOOPS.  */
void
add_loop (program &p, nest &loops, long trips, bool may_scale)
{
  const counter_type &type = choose_type (p);
  bool plain = p.percent (40), far = !plain && p.percent (30);
  bool down = !plain && p.percent (40);
  long step = plain ? 1 : p.one_of ({ 1, 1, 2, 3, 7 });
  if (!plain && type.size == 8 && type.far > 0 && p.percent (20))
    step = (1L << 33) + 1;
  long first = far     ? type.far
               : plain ? p.between (0, 1)
                       : p.between (type.is_signed ? -40 : 0, 40);
  /* GCC steps each lane of a simd loop past the end, which must not wrap.  */
  if (!type.is_signed && (down || !trips))
    first += step * (trips + 64);

  long sign = down ? -1 : 1;
  bool inclusive = p.fortran || p.percent (30);
  long slack = trips ? p.between (0, step - 1) : p.between (0, 9);
  long span = sign * step * trips, end = first - sign * (slack + inclusive);
  bool scaled = may_scale && type.size >= 4 && step <= 7
                && (type.is_signed || !down) && p.percent (80);

  string name = p.local_name ("i"),
         from = bound (p, type, first, plain ? 100 : 50);
  string to = scaled
                  ? p.parameter (type.name, p.literal (end, 8) + " + scale * "
                                                + p.literal (span, 8))
                  : bound (p, type, end + span, 40);
  string by = bound (p, type, p.fortran ? sign * step : step, plain ? 100 : 60);
  string test = string (down ? ">" : "<") + (inclusive ? "=" : "");
  if (plain && !p.openacc && !inclusive && trips && p.percent (15))
    test = "!=";

  const scope none;
  std::vector<string> parts
      = { name, from, to, by, test, down ? "-" : "+", p.spell (type.name) };
  if (p.fortran)
    p.declarations += p.declare (type.name, name);
  loops.opening += expand (
      p, none,
      { "for ($7 $1 = $2; $1 $5 $3; $1 $6= $4)\n", "do $1 = $2, $3, $4\n" },
      parts);
  loops.closing += p.fortran ? "end do\n" : "";

  string index
      = expand (p, none,
                { down ? "(int) (($2 - $1) / $4)" : "(int) (($1 - $2) / $4)",
                  "int (($1 - $2) / $4)" },
                parts);
  loops.index = loops.depth++ ? "(" + loops.index + " * "
                                    + p.constant_or_parameter (trips) + " + "
                                    + index + ")"
                              : index;
  loops.trips *= trips;
  if (std::labs (first) < 1L << 40 && step <= 7)
    loops.variables.push_back (
        { expand (p, none, { "(long) $1", "int ($1, 8)" }, parts),
          far ? 41 : 24, true });
}

nest
triangle (program &p, long side)
{
  nest loops;
  loops.depth = 2;
  loops.triangular = true;
  loops.trips = side * side;
  std::vector<string> parts = { p.local_name ("i"), p.local_name ("i"),
                                p.constant_or_parameter (side) };
  if (p.fortran)
    {
      p.declarations += p.declare (int_type, parts[0] + ", " + parts[1]);
      loops.closing = "end do\nend do\n";
    }
  loops.opening = expand (
      p, {},
      { "for (int $1 = 0; $1 < $3; $1++)\n"
        "for (int $2 = $($1; $2 < $3|0; $2 < $1|0; $2 <= $1); $2++)\n",
        "do $1 = 0, $3 - 1\ndo $2 = $($1, $3 - 1|0, $1)\n" },
      parts);
  loops.index = "(" + parts[0] + " * " + parts[2] + " + " + parts[1] + ")";
  return loops;
}

/* Most counts are small, and many are next to a multiple of a warp.  */
long
choose_trips (program &p, long most)
{
  long trips = p.percent (4)    ? 0
               : p.percent (35) ? p.one_of ({ 1, 2, 31, 32, 33, 64, 255, 257 })
                                : p.between (1, p.between (1, most));
  return trips <= most ? trips : p.between (1, most);
}

} // namespace

nest
any_nest (program &p, const scope &s, long most_trips, bool may_slant)
{
  if (may_slant && p.percent (5))
    return triangle (p, p.between (1, most_trips < 400 ? 4 : 20));

  std::vector<long> counts;
  for (int inner = p.one_of ({ 0, 0, 0, 1, 1, 2 }); inner; inner--)
    {
      counts.push_back (choose_trips (p, std::min (most_trips, 40L)));
      most_trips /= std::max (counts.back (), 1L);
    }
  nest loops;
  add_loop (p, loops, choose_trips (p, most_trips), s.iteration == "0");
  for (long trips : counts)
    add_loop (p, loops, trips, false);
  return loops;
}

nest
single_loop (program &p, long trips)
{
  nest loops;
  add_loop (p, loops, trips, false);
  return loops;
}

nest
strided_loop (program &p, long trips, const string &first, const string &stride)
{
  nest loops;
  loops.depth = 1;
  loops.trips = trips;
  loops.index = p.local_name ("i");
  loops.opening = expand (
      p, {},
      { "for (int $1 = $2; $1 < $4; $1 += $3)\n",
        "block\ninteger :: $1\ndo $1 = $2, $4 - 1, $3\n" },
      { loops.index, first, stride, p.constant_or_parameter (trips) });
  loops.closing = p.fortran ? "end do\nend block\n" : "";
  return loops;
}

body::body (program &p, const scope &outer, const nest &loops,
            unsigned permissions)
    : inner (outer), m_program (p), m_loops (loops)
{
  inner.permissions = permissions | (outer.permissions & ieee);
  inner.values.insert (inner.values.end (), loops.variables.begin (),
                       loops.variables.end ());
  if (loops.depth)
    {
      inner.iteration = p.local_name ("k");
      inner.iterations *= loops.trips;
      inner.values.push_back ({ inner.iteration, iteration_bits, false });
      m_locals = p.declare (int_type, inner.iteration);
      m_names = inner.iteration + ", ";
      m_statements
          = p.assign (inner.iteration, outer.iteration == "0"
                                           ? loops.index
                                           : outer.iteration + " * "
                                                 + p.literal (loops.trips)
                                                 + " + " + loops.index);
    }
  inner.cell = p.cells ? p.literal (p.cells) + " * scale + " + inner.iteration
                       : inner.iteration;
  p.cells += inner.iterations;

  inner.narrow = p.local_name ("v");
  inner.wide = p.local_name ("u");
  m_locals += p.declare (int_type, inner.narrow);
  m_locals += p.declare (long_type, inner.wide);
  m_names += inner.narrow + ", " + inner.wide;
  m_statements
      += expand (p, inner, { "$v = $e;\n$u = $w;\n", "$v = $e\n$u = $w\n" });
  inner.values.push_back ({ inner.wide, wide_bits, true });
  inner.values.push_back ({ inner.narrow, narrow_bits, false });
}

string
body::make_private ()
{
  m_program.declarations += m_locals;
  m_locals.clear ();
  return clause ("private", m_names);
}

void
body::add (const string &text)
{
  m_statements += text;
}

void
body::add_statements (int most)
{
  add (statements (m_program, inner, most));
}

string
body::finish ()
{
  program &p = m_program;
  if (inner.grants (outputs))
    add (expand (p, inner,
                 { "$(out[$o] +=|out[$o] = 1 +|out_real[$o] +=) $u + $v;\n",
                   "$(out($o) = out($o) +|out($o) = 1 +|out_real($o) = "
                   "out_real($o) +) $u + $v\n" }));
  return m_loops.opening
         + (p.fortran && m_locals.empty () ? m_statements
                                           : p.block (m_locals, m_statements))
         + m_loops.closing;
}

array
host_array (program &p)
{
  array result = { p.local_name ("a"), p.one_of ({ 8, 8, 13, 100 }) };
  p.declarations += p.declare (int_type, result.name, result.length);
  p.setup += expand (p, {},
                     { "memcpy ($1, input + $(0|9), sizeof $1);\n",
                       "$1 = input(9:8 + size ($1))\n" },
                     { result.name });
  return result;
}

} // namespace generator
