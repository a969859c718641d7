/* A device in host memory, beneath the real mapping code.  Work on a queue is
   done as late as possible: when something waits for it.  Each copy is checked
   against the live allocations.  There is one at a time.  */

#ifndef GOMP_TESTSUITE_TARGET_HOST_DEVICE_H
#define GOMP_TESTSUITE_TARGET_HOST_DEVICE_H

#include "target/openmp/execution.h"
#include "testsuite/host/testing.h"

namespace test
{

using namespace gomp;
using namespace gomp::target;

/* GCC's map kinds.  */
enum kind : unsigned short
{
  alloc = 0x00,
  to = 0x01,
  from = 0x02,
  tofrom = 0x03,
  pointer = 0x04,
  descriptor = 0x05,
  present = 0x06,
  discard = 0x07,
  firstprivate = 0x0c,
  value = 0x0d,
  use_device_ptr = 0x0e,
  empty_section = 0x0f,
  always = 0x10,
  release = 0x17,
  structure = 0x1c,
  always_pointer = 0x1d,
  attach = 0x50,
  detach = 0x51,
  attach_empty = 0x52,
  unordered_structure = 0x5c,
  implicit = 0x60
};

struct clause
{
  unsigned kind;
  const void *address;
  size_t size;
  unsigned log_alignment = 3;
};

template <typename T>
clause
map (unsigned kind, const T &object)
{
  return { kind, &object, sizeof object };
}

/* The three arrays.  */
struct clauses
{
  clauses (std::initializer_list<clause> all = {});
  void add (const clause &);
  map_list list ();

  std::vector<void *> addresses;
  std::vector<size_t> sizes;
  std::vector<unsigned short> kinds;
};

using kernel = std::function<void (void **arguments)>;

/* Private blocks are not among the allocations.  */
struct call_counts
{
  size_t allocations, uploads, downloads, waits;
};

class host_device
{
public:
  explicit host_device (const gomp::settings & = {});

  /* Asserts that all device memory has been freed.  */
  ~host_device ();

  void target (clauses, kernel = [] (void **) {});
  void enter (clauses);
  void exit (clauses);
  void update (clauses);

  /* Starts a construct as "nowait" does.  CODE must outlive it.  */
  std::unique_ptr<execution> start (construct_kind, clauses,
                                    kernel *code = nullptr);

  /* The counterpart of HOST, without any wait, or null.  */
  template <typename T>
  T *
  find (T &host)
  {
    return static_cast<T *> (find_address (&host));
  }
  void *find_address (const void *host);

  goacc_asyncqueue *new_queue ();

  /* The calls since the last time.  */
  call_counts take_counts ();

  /* Likewise the OpenACC queue calls: < to the host, > from it, | a wait.  */
  std::string take_trace ();

  /* For the lists of the constructs.  */
  std::pmr::synchronized_pool_resource memory;

  /* Called before each copy lands, on the thread that does it.  */
  std::function<void (const gomp_offload_copy &)> on_copy;

  /* Called once, when the next kernel and its downloads are done.  */
  std::function<void ()> after_kernel;

  /* Held while a region's results are prefetched.  That may race with another
     kernel, and is then discarded; such a kernel takes this for TSan's sake. */
  std::mutex prefetching;

  const gomp::settings settings;
  device dev;
};

} // namespace test

#endif
