/* Loops whose iterations are shared out, their bodies and their reductions.  */

#ifndef TESTSUITE_GENERATOR_LOOPS_H
#define TESTSUITE_GENERATOR_LOOPS_H

#include "testsuite/generator/scope.h"

namespace generator
{

/* Loops that are nested with nothing between them.  */
struct nest
{
  string opening, closing;
  int depth = 0;
  bool triangular = false;

  /* INDEX numbers the iterations from 0, and is below TRIPS, or for a loop that
     is inside no other, below TRIPS times the driver's scale.  */
  string index;
  long trips = 1;

  /* Those of the loops' variables that are small enough to compute with.  */
  std::vector<value> variables;
};

/* Any nest of at most MOST_TRIPS iterations.  */
nest any_nest (program &, const scope &, long most_trips, bool may_slant);

/* One loop of exactly TRIPS iterations.  */
nest single_loop (program &, long trips);

/* A loop over the numbers below TRIPS that starts at FIRST and goes by STRIDE,
   with which teams or threads share out work themselves.  */
nest strided_loop (program &, long trips, const string &first,
                   const string &stride);

/* Code with variables and a cell of its own.  */
class body
{
public:
  /* The body of LOOPS, which run in OUTER.  */
  body (program &, const scope &outer, const nest &loops, unsigned permissions);

  /* Code that runs once for each run of OUTER.  */
  body (program &p, const scope &outer, unsigned permissions)
      : body (p, outer, nest{}, permissions)
  {
  }

  scope inner;

  /* Declares the body's variables outside it, and returns their clause.  */
  string make_private ();

  /* Appends TEXT, or up to MOST new statements.  */
  void add (const string &text);
  void add_statements (int most);

  /* The whole text, with its loops.  */
  string finish ();

private:
  program &m_program;
  nest m_loops;
  string m_locals, m_names, m_statements;
};

class reduction
{
public:
  explicit reduction (program &);

  string name, clause, declaration, initialization;

  /* GCC 14 crashes on a reduction of a complex value or an array across the
     lanes of an OpenMP thread.  */
  bool suits_lanes () const;

  /* A statement that contributes, and may run once in each iteration.  */
  string update (program &, const scope &) const;

  /* The result, as integers of at most 60 bits.  */
  std::vector<string> results (program &) const;

private:
  const struct reduced_type *m_type;
  const struct reduction_operator *m_operator;
  long m_length = 0;
};

using reductions = std::vector<reduction>;

/* Up to six reductions, or often none.  */
reductions some_reductions (program &, int chance);
string clauses_of (const reductions &);
string updates_of (program &, const scope &, const reductions &);

/* Declares variables for LIST on the host, and records their results.  */
void reduce_on_host (program &, const reductions &list);

/* Returns a block that declares variables for LIST, runs CODE, and mixes the
   results into the variables of the scope.  */
string reduce_locally (program &, const scope &, const reductions &list,
                       const string &code);

/* Declares and fills an array of the host, for a firstprivate clause.  */
array host_array (program &);

} // namespace generator

#endif
