/* Timing and checking helpers that the probes share.  */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define REQUIRE(ok)                                                            \
  ((ok) ? (void)0                                                              \
        : (fprintf (stderr, "%s:%d: failed: %s\n", __FILE__, __LINE__, #ok),   \
           exit (1)))

static const char *only = "";
static double seconds_per_row = 0.4;

/* In device-memory.c.  */
double device_free_mib (void);
void allocate_from_driver (size_t size);

/* The function NAME of a driver's LIBRARY.  */
static inline void *
driver_function (const char *library, const char *name)
{
  void *driver = dlopen (library, RTLD_NOW);
  REQUIRE (driver);
  void *function = dlsym (driver, name);
  REQUIRE (function);
  return function;
}

static inline double
now (void)
{
  struct timespec t;
  clock_gettime (CLOCK_MONOTONIC, &t);
  return t.tv_sec + t.tv_nsec * 1e-9;
}

static inline int
wanted (const char *row)
{
  return strncmp (row, only, strlen (only)) == 0;
}

static inline void
report (const char *row, double value, const char *unit)
{
  printf ("%-26s %12.2f %s\n", row, value, unit);
  fflush (stdout);
}

static inline int
by_value (const void *x, const void *y)
{
  double d = *(const double *)x - *(const double *)y;
  return (d > 0) - (d < 0);
}

/* The median time of RUN, after two calls to warm up.  It runs at least 5
   times, and for seconds_per_row.  A machine's speed changes from one
   millisecond to the next, so the samples are spread evenly over that time.  */
static inline double
median_seconds (void (*run) (void))
{
  enum
  {
    MOST = 2000
  };
  static double samples[MOST];
  run (), run ();
  int n = 0;
  const double first = now ();
  for (double end = first;
       n < 5 || (n < MOST && end < first + seconds_per_row);)
    {
      const double start = now ();
      run ();
      end = now ();
      if (start >= first + seconds_per_row * n / MOST)
        samples[n++] = end - start;
    }
  qsort (samples, n, sizeof *samples, by_value);
  return samples[n / 2];
}

/* Under bench/count-calls, reports what one of the OPERATIONS of RUN asks of
   the HSA runtime.  Otherwise gives false.  */
static inline int
count_calls (const char *row, void (*run) (void), int operations)
{
  const char *file = getenv ("HSA_RUNTIME_LIB");
  void *spy = file ? dlopen (file, RTLD_LAZY | RTLD_NOLOAD) : NULL;
  void (*totals) (size_t *, size_t *)
      = spy ? (void (*) (size_t *, size_t *))dlsym (spy, "hsa_spy_totals")
            : NULL;
  if (!totals)
    return 0;
  size_t calls[2], waits[2];
  run ();
  totals (&calls[0], &waits[0]);
  run ();
  totals (&calls[1], &waits[1]);
  printf ("%s %.3g calls %.3g waits\n", row,
          (double)(calls[1] - calls[0]) / operations,
          (double)(waits[1] - waits[0]) / operations);
  return 1;
}

/* Reports the time of one of the OPERATIONS that RUN performs; false if the row
   was not asked for.  */
static inline int
latency (const char *row, void (*run) (void), int operations)
{
  if (wanted (row) && !count_calls (row, run, operations))
    report (row, median_seconds (run) * 1e6 / operations, "us");
  return wanted (row);
}

static inline void
bandwidth (const char *row, void (*run) (void), size_t bytes)
{
  if (wanted (row) && !count_calls (row, run, 1))
    report (row, bytes / median_seconds (run) / 1e9, "GB/s");
}
