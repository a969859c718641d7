/* What the conformance suite needs to know of a backend.  Each backend defines
   these in a file of its own, and links it with the suite.  */

#ifndef GOMP_TESTSUITE_CONFORMANCE_FIXTURE_H
#define GOMP_TESTSUITE_CONFORMANCE_FIXTURE_H

#include "testsuite/conformance/job.h"
#include "testsuite/host/device.h"

#include <string>

namespace test::fixture
{

/* As in the name of the plugin's file.  */
extern const char *const plugin_name;

/* Whether each launch of the OpenMP image has its own counts of teams and
   threads.  */
extern const bool has_own_counts;

/* Called once in a process, before the plugin is opened.  The device should
   have between 256 MiB and 4 GiB of memory.  */
void prepare ();

enum class model
{
  openmp,
  openacc
};

/* An image that has the kernel of job.h.  */
struct job_image
{
  image code;
  /* Indices into its functions.  Only OpenMP has the second, which is the
     reverse-offload region.  */
  size_t kernel, host_function;
};

/* Each call gives an image whose data has a new address, valid until exit.  */
job_image make_image (model);

/* A zeroed job that stays valid until exit.  The device is initialised.  */
job *allocate_job ();

/* How often the plugin has asked its driver for device or pinned memory.  */
size_t driver_allocations ();

/* The device memory that the driver could still give out.  */
size_t driver_free_memory ();

/* How many copies gave the driver host memory that was not pinned.  */
size_t pageable_copies ();

/* The driver's objects that the plugin has not given back, in words.  */
std::string leaks ();

} // namespace test::fixture

#endif
