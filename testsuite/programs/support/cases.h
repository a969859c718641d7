/* The main function of a C program with several cases, which share one
   compilation.  "CASE (name) { ... }" at the start of a line defines a case.
   The harness runs each in a process of its own, with its name as argument.  */

#ifndef GOMP_TEST_CASES_H
#define GOMP_TEST_CASES_H

#include "check.h"
#include <string.h>

static struct test_case
{
  const char *name;
  void (*run) (void);
  struct test_case *next;
} *test_cases;

#define CASE(name)                                                             \
  static void name (void);                                                     \
  __attribute__ ((constructor)) static void add_##name (void)                  \
  {                                                                            \
    static struct test_case entry = { #name, name, NULL };                     \
    entry.next = test_cases;                                                   \
    test_cases = &entry;                                                       \
  }                                                                            \
  static void name (void)

int
main (int argc, char **argv)
{
  for (struct test_case *c = test_cases; c; c = c->next)
    if (argc == 2 && strcmp (argv[1], c->name) == 0)
      {
        c->run ();
        return 0;
      }
  fprintf (stderr, "Usage: %s CASE, which is one of:\n", argv[0]);
  for (struct test_case *c = test_cases; c; c = c->next)
    fprintf (stderr, "  %s\n", c->name);
  return 2;
}

#endif
