/* What each conformance case starts from: a device with the test kernels.  */

#ifndef GOMP_TESTSUITE_CONFORMANCE_SESSION_H
#define GOMP_TESTSUITE_CONFORMANCE_SESSION_H

#include "testsuite/conformance/fixture.h"

/* Opens a case that every backend must pass.  */
#define CONFORMANCE_CASE(NAME)                                                 \
  TEST_CASE ((NAME) * doctest::test_suite ("conformance"))

namespace test
{

inline constexpr size_t kib = 1024, mib = 1024 * kib;

/* The host's handle on a job.  It lets the kernel go at the end of its scope.
 */
class work
{
public:
  /* A kernel that does nothing.  */
  work ();
  work (const work &) = delete;
  ~work () { release (); }

  /* These describe the job before it is launched.  */
  work &fills (void *dst, size_t size, int value);
  work &copies (void *dst, const void *src, size_t size);
  work &calls_host (unsigned times, void *counter);
  work &held ();

  void release ();
  bool started () const;
  bool finished () const;

  /* Whether the kernel starts, and whether it is still waiting to a moment on.
   */
  bool starts () const;
  bool is_kept_waiting () const;

  job *const record;
};

/* A loaded OpenMP image whose reverse-offload region adds one to a long.  */
struct openmp_program
{
  image code;
  void *kernel;
};

class session : public device
{
public:
  explicit session (int ord = 0);

  /* Loads the images again, after a shutdown.  */
  void restart ();

  openmp_program load_openmp ();

  const image &
  openacc_code () const
  {
    return m_openacc_image.code;
  }

  /* Launches the OpenACC kernel on ON, or synchronously if that is null.  */
  void enqueue (queue on, const work &);

  /* Runs the OpenMP kernel and waits for it.  */
  void run (const work &, launch_arguments = launch_arguments ());
  using device::run;

  /* The value of a device's long.  */
  long read_counter (const void *counter);

  /* The driver's free memory, once the cache has been emptied.  */
  size_t trimmed_free_memory ();

  openmp_program openmp;

  /* Called in each reverse-offload region, if set.  */
  std::function<void ()> on_host_call;
  std::atomic<long> host_calls = 0;

private:
  void load_images ();
  openmp_program load_openmp (const fixture::job_image &);

  const fixture::job_image m_openmp_image, m_openacc_image;
  void *m_openacc_kernel = nullptr;
};

/* SIZE bytes that differ with SEED, and have no short period.  */
bytes pattern (size_t size, unsigned seed);

} // namespace test

#endif
