/* One generated program while it is being written, and the text that C and
   Fortran spell differently.  */

#ifndef TESTSUITE_GENERATOR_PROGRAM_H
#define TESTSUITE_GENERATOR_PROGRAM_H

#include <cstdint>
#include <initializer_list>
#include <string>
#include <vector>

namespace generator
{

using std::string;

/* What the programs of one executable have in common.  */
struct dialect
{
  bool fortran;
  bool openacc;
  bool fast_math;
};

/* A piece of source in each language.  Null means that a language lacks it.  */
struct spelling
{
  const char *c;
  const char *fortran;
};

constexpr spelling int_type = { "int", "integer" };
constexpr spelling long_type = { "long", "integer(8)" };

class program
{
public:
  program (int seed, dialect dialect);

  const int seed;
  const bool fortran, openacc, fast_math;

  /* The parts of the source, in order.  The last four make the program's own
     function, in which all but REGIONS run on the host.  */
  string globals, callees, declarations, setup, regions, results;

  /* How many elements of each output array have been given an owner.  */
  long cells = 0;

  /* Choices, which depend on the seed alone.  */
  long between (long low, long high);
  bool percent (int chance);

  template <typename T>
  T
  one_of (std::initializer_list<T> list)
  {
    return list.begin ()[between (0, list.size () - 1)];
  }

  template <typename List>
  const auto &
  one_in (const List &list)
  {
    return list[between (0, std::size (list) - 1)];
  }

  const char *
  spell (spelling text) const
  {
    return fortran ? text.fortran : text.c;
  }

  /* A name that starts with STEM and is new in the program, or in its file.  */
  string local_name (const string &stem);
  string global_name (const string &stem);

  /* VALUE as a constant of SIZE bytes.  */
  string literal (long value, int size = 4) const;

  /* A new variable of the host that holds VALUE, unknown to the compiler.  */
  string parameter (spelling type, const string &value);

  /* VALUE as a constant or as a parameter.  */
  string constant_or_parameter (int value);

  /* Arrays start at 0 in both languages.  A LENGTH of 0 is a scalar.  */
  string declare (spelling type, const string &name, long length = 0) const;
  string element (const string &array, const string &index) const;
  string assign (const string &target, const string &value) const;
  string block (const string &locals, const string &statements) const;

  /* The line of a directive, given in C's words.  */
  string directive (const string &text) const;

  /* The construct NAME with CLAUSES, around STATEMENTS.  */
  string construct (const string &name, const string &clauses,
                    const string &statements) const;

  /* A statement for the host that adds the integer VALUE to the results.  */
  string record (const string &value) const;

  /* The callees and the program's function.  */
  string source ();

private:
  uint64_t m_state;
  int m_names = 0;
};

bool contains (const string &text, const string &part);

/* " NAME(ARGUMENT)".  */
string clause (const string &name, const string &argument);

} // namespace generator

#endif
