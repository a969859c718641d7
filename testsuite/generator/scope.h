/* What generated code may read, write and do at one place, and the patterns
   from which that code is made.

   Two rules make every program's result exact.  Each integer has a known bound,
   so that nothing overflows and each real number holds it exactly.  And each
   run of a body writes only its own variables and its own cell of the output
   arrays, apart from updates whose order does not matter.  */

#ifndef TESTSUITE_GENERATOR_SCOPE_H
#define TESTSUITE_GENERATOR_SCOPE_H

#include "testsuite/generator/program.h"

namespace generator
{

/* An integer expression whose magnitude is at most 2 to the power BITS.  Its
   type has 64 bits if it is WIDE, and otherwise 32.  */
struct value
{
  string text;
  int bits;
  bool wide;
};

/* The bounds of variables and of the elements of arrays.  */
constexpr int narrow_bits = 20, wide_bits = 44;

/* The bound of an iteration's number.  A nest has under 4,096 iterations, which
   the driver's scale multiplies by at most 256.  */
constexpr int iteration_bits = 20;

struct array
{
  string name;
  long length;
};

/* What a pattern needs, and a scope grants.  */
enum permission : unsigned
{
  /* The program's arrays are in reach, and the code owns a cell of them.  */
  outputs = 1,
  atomics = 2,
  /* The code is an OpenMP thread's and not a lane's, so it may wait for others
     and call the runtime.  */
  thread = 4,
  /* The code may start a simd loop, or in OpenACC a vector loop.  */
  lanes = 8,
  /* The code may start a parallel region, or in OpenACC a worker loop.  */
  forks = 16,
  /* The compiler keeps to IEEE arithmetic.  */
  ieee = 32,
  /* This one is a restriction.  GCC 14 lets the lanes of a simd loop share
     those variables of its body that live in memory, so only callees may have
     any.  */
  frameless = 64
};

struct scope
{
  /* These can be read.  */
  std::vector<value> values;
  std::vector<array> arrays;

  /* These two variables can be written, and end up in the output.  */
  string narrow, wide;

  /* The code runs ITERATIONS times, each with its own number and cell.  */
  string iteration = "0", cell;
  long iterations = 1;

  unsigned permissions = 0;

  /* How many more levels of statements and of operators there may be.  */
  int statement_depth = 2, expression_depth = 2;

  bool
  grants (unsigned needs) const
  {
    return (needs & ~permissions) == 0;
  }
};

/* Returns PATTERN with its placeholders replaced:

     $1 to $9  the ARGUMENTS
     $(A|B)    one of the alternatives
     $e, $w    a new expression that fits a narrow or a wide variable
     $b, $t    a new expression of 6 bits, or of 1 bit, and a sign
     $k        a new expression from 0 to 7
     $c        a new condition
     $v, $u    the narrow and the wide variable, which MIX and MIX_WIDE update
     $i, $o    the number of the iteration, and its cell
     $B        new statements
     $F, $G    the name of a new function, with or without an array to work on
     $P        the clauses of a parallel construct
     $S        a schedule clause, or none

   Lines that start with "$omp" or "$acc" become directives.  */
string expand (program &, const scope &, spelling pattern,
               const std::vector<string> &arguments = {});

/* In expressions.cc.  */
value expression (program &, const scope &, int bits, bool wide);
string condition (program &, const scope &);

/* In statements.cc.  */
string statements (program &, const scope &, int most);
string callee (program &, const scope &, bool takes_array);

/* In openmp.cc.  */
string parallel_clauses (program &);
string schedule_clause (program &);

/* Each of these adds a region to the program.  */
void add_openmp_region (program &, const scope &);
void add_openacc_region (program &, const scope &);
void add_counting_region (program &, const scope &);

} // namespace generator

#endif
