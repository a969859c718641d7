/* The host's part of an executable of generated programs, in either language.

   Usage: PROGRAM FIRST-SEED [LAST-SEED]

   The first line printed says where regions run.  Then each program has a line
   with its seed and a digest of its results.  In the environment, SCALE (1 to
   256) multiplies the trip counts of outer loops, LIMIT gives each program that
   many seconds, and DUMP prints every result that is not zero.  */

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum
{
  INPUTS = 256,
  TALLIES = 32
};

/* The generated file defines these.  cells_of gives the length of a program's
   output arrays at a scale of 1, or 0 if the file lacks that program.  */
int offloads (void);
int cells_of (int seed);
void run_program (int seed, int *input, double *reals, long *out,
                  double *out_real, signed char *out_byte, long *tally,
                  int *counts, double *sums, float *float_sums, int scale,
                  int cells);

static int scale, dump, recorded;
static unsigned long digest;

static void
add_result (const char *name, long index, long value)
{
  digest = (digest ^ digest >> 29 ^ value) * 0x9e3779b97f4a7c15 + 1;
  if (dump && value)
    printf ("%s[%ld] = %ld\n", name, index, value);
}

/* The compiler of the programs cannot see through this.  */
long
opaque (long value)
{
  return value;
}

void
record (long value)
{
  add_result ("record", recorded++, value);
}

/* Records 0 if the iterations below N can be divided into at most MOST
   stretches, of which one that starts at I ends by REACH[I].  */
void
record_stretches (const int *reach, int n, int most)
{
  int stretches = 0;
  for (int covered = 0, start = 0; covered < n && stretches <= n; stretches++)
    for (int last_start = covered; start <= last_start; start++)
      if (reach[start] > covered)
        covered = reach[start];
  record (stretches <= most ? 0 : stretches);
}

static void *
zeroed (size_t count, size_t size)
{
  void *block = calloc (count, size);
  if (!block)
    {
      perror ("calloc");
      exit (2);
    }
  return block;
}

static void
run_seed (int seed)
{
  static int input[INPUTS];
  static double reals[INPUTS];
  unsigned state = seed;
  for (int i = 0; i < INPUTS; i++)
    {
      state = state * 1664525 + 1013904223;
      input[i] = (int)(state >> 20) - 2048;
      reals[i] = ((int)(state >> 8 & 4095) - 2048) / 4.0;
    }

  int cells = cells_of (seed) * scale;
  long *out = zeroed (cells, sizeof *out), tally[TALLIES] = { 0 };
  double *out_real = zeroed (cells, sizeof *out_real), sums[TALLIES] = { 0 };
  signed char *out_byte = zeroed (cells, 1);
  int counts[TALLIES] = { 0 };
  float float_sums[TALLIES] = { 0 };
  digest = recorded = 0;
  run_program (seed, input, reals, out, out_real, out_byte, tally, counts, sums,
               float_sums, scale, cells);

  /* Only the sum of what was exchanged and what was left is certain.  */
  tally[30] += tally[31];
  tally[31] = 0;
  for (int i = 0; i < cells; i++)
    {
      add_result ("out", i, out[i]);
      add_result ("4 * out_real", i, 4 * out_real[i]);
      add_result ("out_byte", i, out_byte[i]);
    }
  for (int i = 0; i < TALLIES; i++)
    {
      add_result ("tally", i, tally[i]);
      add_result ("counts", i, counts[i]);
      add_result ("2 * sums", i, 2 * sums[i]);
      add_result ("float_sums", i, float_sums[i]);
    }
  free (out), free (out_real), free (out_byte);
  printf ("%d %016lx\n", seed, digest);
}

static int
setting (const char *name, int otherwise)
{
  return getenv (name) ? atoi (getenv (name)) : otherwise;
}

int
main (int argc, char **argv)
{
  scale = setting ("SCALE", 1);
  dump = setting ("DUMP", 0);
  if (argc < 2 || argc > 3 || scale < 1 || scale > 256)
    {
      fprintf (stderr, "Usage: [SCALE=1..256] %s FIRST-SEED [LAST-SEED]\n",
               *argv);
      return 2;
    }
  setvbuf (stdout, NULL, _IOLBF, 0);
  alarm (setting ("LIMIT", 0));
  puts (offloads () ? "device" : "host");
  for (int seed = atoi (argv[1]); seed <= atoi (argv[argc - 1]); seed++)
    {
      if (!cells_of (seed))
        {
          fprintf (stderr, "%s has no program %d\n", *argv, seed);
          return 2;
        }
      alarm (setting ("LIMIT", 0));
      run_seed (seed);
    }
}
