/* What device code prints, and how it ends the program.  */

#include "support/capture.h"
#include "support/cases.h"
#include "support/openmp.h"
#include <stddef.h>
#include <stdint.h>

/* The three letters at the end of TEXT are not followed by a NUL.  */
#define PRINT_ALL(n, text)                                                     \
  do                                                                           \
    {                                                                          \
      printf ("%zu %td %d %jd %lld %d\n", (size_t)(n) << 40, (ptrdiff_t)-(n),  \
              5, (intmax_t)8, -9LL, 10);                                       \
      printf ("[%*d] [%-*d] [%.*f] [%*.*e] [%.*f]\n", 4, n, -3, 7, 2, 0.5, 12, \
              3, 1e10, -1, 0.25);                                              \
      printf ("%hhd %hu %#x %+o %c %% %08.3f %g\n", 300 * (n), 70000 * (n),    \
              255, 8, 'z', 3.14159, 1e-5);                                     \
      printf ("<%s> <%6s> <%.3s> <%.*s> %d\n", "a", "right", text, 2, text,    \
              n);                                                              \
    }                                                                          \
  while (0)

#pragma GCC diagnostic ignored "-Wformat"

static void
print_on_both (void)
{
  char text[3] = { 'x', 'y', 'z' };
  PRINT_ALL (1, text);
  fflush (stdout);
#pragma omp target map(to : text)
  PRINT_ALL (on_device (), text);
}

/* On AMD the device's own C library formats, and it lacks those of C99.  */
CASE (formats)
{
  /* { dg-require-effective-target offload_target_nvptx } */
  struct outcome run = capture (print_on_both);
  const size_t half = strlen (run.output) / 2;
  CHECK (run.status == 0 && matches (run.output, "^.+$") == 8);
  CHECK (strncmp (run.output, run.output + half, half) == 0);
}

static void
print_numbered (void)
{
#pragma omp target
  printf ("%d: %3$d %2$s\n", on_device (), "a", 2);
}

CASE (numbered_conversions)
{
  /* { dg-require-effective-target offload_target_nvptx } */
  struct outcome run = capture (print_numbered);
  CHECK (run.status == 0 && strcmp (run.output, "1: %3$d %2$s\n") == 0);
}

static void
print_from_lanes (void)
{
  int count = 40;
#pragma omp target map(count)
  {
#pragma omp simd
    for (int i = 0; i < count; i++)
      printf ("lane %d has %d.\n", i, 2 * i);
    printf ("all %d on %d.\n", count, on_device ());
  }
}

/* Each lane has arguments of its own.  */
CASE (from_simd_loop)
{
  /* { dg-require-effective-target offload_target_nvptx } */
  struct outcome run = capture (print_from_lanes);
  CHECK (run.status == 0 && strstr (run.output, "all 40 on 1."));
  for (int i = 0; i < 40; i++)
    {
      char line[32];
      sprintf (line, "lane %d has %d.", i, 2 * i);
      CHECK (strstr (run.output, line));
    }
}

static void
print_beside_results (void)
{
  for (int turn = 0; turn < 6; turn++)
    {
#pragma omp target map(turn)
      printf ("%d\n", turn += on_device ());
      printf ("host %d\n", turn);
    }
}

CASE (precedes_result)
{
  /* { dg-require-effective-target offload_target_nvptx } */
  struct outcome run = capture (print_beside_results);
  CHECK (run.status == 0
         && strcmp (run.output, "1\nhost 1\n3\nhost 3\n5\nhost 5\n") == 0);
}

enum
{
  PRINTERS = 4,
  TURNS = 200
};

static void
print_from_threads (void)
{
#pragma omp parallel for num_threads(PRINTERS)
  for (int thread = 0; thread < PRINTERS; thread++)
    for (int turn = 0; turn < TURNS; turn++)
      {
#pragma omp target
        printf ("%d %d\n", thread, on_device ());
        printf ("%d 0\n", thread);
      }
}

CASE (precedes_its_threads_next_line)
{
  /* { dg-require-effective-target offload_target_nvptx } */
  struct outcome run = capture (print_from_threads);
  int lines[PRINTERS] = { 0 };
  for (char *line = strtok (run.output, "\n"); line; line = strtok (NULL, "\n"))
    {
      const unsigned thread = line[0] - '0';
      CHECK (thread < PRINTERS && line[2] - '0' == ++lines[thread] % 2);
    }
  CHECK (run.status == 0 && lines[0] == 2 * TURNS);
}

enum
{
  LINES = 6000
};

static void
print_much (void)
{
#pragma omp target teams distribute parallel for
  for (int i = 0; i < LINES; i++)
    printf ("%d is one of many lines, each of which must arrive whole: %d\n", i,
            on_device ());
}

/* This is more than the plugin's ring holds.  */
CASE (nothing_is_lost)
{
  /* { dg-require-effective-target offload_target_nvptx } */
  struct outcome run = capture (print_much);
  static char seen[LINES];
  int count = 0;
  for (char *line = strtok (run.output, "\n"); line; line = strtok (NULL, "\n"))
    {
      char *rest;
      const unsigned long i = strtoul (line, &rest, 10);
      CHECK (i < LINES && !seen[i]++);
      CHECK (strcmp (rest, " is one of many lines, each of which must arrive "
                           "whole: 1")
             == 0);
      count++;
    }
  CHECK (run.status == 0 && count == LINES);
}

static int status;

static void
exit_from_one_iteration (void)
{
#pragma omp target teams distribute parallel for num_teams(2)
  for (int i = 0; i < 64; i++)
    if (i == 0 && on_device ())
      {
        puts ("last words");
        exit (status);
      }
  puts ("not reached");
}

CASE (exit_status)
{
  /* { dg-exclusive "NVIDIA's driver can lose one of two faults" } */
  for (status = 0; status <= 7; status += 7)
    {
      struct outcome run = capture (exit_from_one_iteration);
      CHECK (run.status == status);
      CHECK (strcmp (run.output, "last words\n") == 0);
    }
}
