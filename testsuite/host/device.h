/* One device of the open plugin, driven as libgomp drives it.

   Any thread may call these functions.  Each holds LOCK wherever libgomp holds
   its device lock, and so do reverse offload and the exit handler, which shuts
   down the devices that are still open.  A function with no result asserts
   that the plugin succeeded.  */

#ifndef GOMP_TESTSUITE_HOST_DEVICE_H
#define GOMP_TESTSUITE_HOST_DEVICE_H

#include "testsuite/host/libgomp.h"

#include <array>
#include <map>
#include <mutex>
#include <vector>

namespace test
{

using bytes = std::vector<unsigned char>;
using queue = goacc_asyncqueue *;
using openacc_dims = std::array<unsigned, GOMP_DIM_MAX>;

/* The arguments of load_image.  */
struct image
{
  unsigned version;
  const void *data;
  std::vector<uint64_t> host_indirect = {};
};

/* Its results.  */
struct loaded_image
{
  std::vector<addr_pair> table;
  uint64_t *reverse_table = nullptr;

  void *
  function (size_t index) const
  {
    return reinterpret_cast<void *> (table[index].start);
  }
};

/* The list that tells a launch its team count and thread limit.  */
struct launch_arguments
{
  explicit launch_arguments (intptr_t teams = 1, intptr_t threads = 1);
  void *words[3];
};

/* The host's side of a reverse-offload region.  It gets a copy of each mapped
   item, which then goes back to the device.  */
using host_function = std::function<void (void **items)>;

class device
{
public:
  /* Opens PLUGIN if need be, and initialises its device ORD.  */
  explicit device (const char *plugin, int ord = 0, unsigned requires_mask = 0);
  device (const device &) = delete;

  /* Shuts down, and asserts that the test has taken every error.  */
  ~device ();

  void initialize ();

  /* Destroys the queues, without waiting for them, and then the device.  */
  bool shut_down ();

  /* Also sets the image's ICVs.  A failure gives an empty table.  */
  loaded_image load (const image &);
  void unload (const image &);

  /* Makes BODY the host's code for function INDEX of an image.  */
  void serve (const loaded_image &, size_t index, host_function body);

  char *alloc (size_t size);
  void free (void *block);
  void upload (void *dst, const void *src, size_t size);
  void download (void *dst, const void *src, size_t size);

  /* Gives a new block with VALUE in each byte, and tests for such.  */
  char *filled (size_t size, int value);
  bool holds (const void *block, size_t size, int value);

  queue make_queue ();
  void destroy (queue);
  void upload (queue, void *dst, const void *src, size_t size);
  void download (queue, void *dst, const void *src, size_t size);
  void then (queue, std::function<void ()> callback);
  void synchronize (queue);
  bool is_idle (queue);

  void run (void *fn, void *vars, launch_arguments = launch_arguments ());

  /* An OpenACC launch, which is synchronous if ON is null.  */
  void exec (queue on, void *fn, void *devaddrs, openacc_dims = { 1, 1, 0 });

  size_t property (goacc_property);

  /* Does the work of GOMP_PLUGIN_target_rev.  */
  void reverse_call (uint64_t fn, size_t count, const void *addrs,
                     const void *sizes, queue on);

  const int ord;
  std::mutex lock;

  /* The queue that came with the latest reverse call.  */
  std::atomic<queue> reverse_queue = nullptr;

private:
  const unsigned m_requires;
  bool m_initialized = false;
  std::vector<queue> m_queues;
  std::map<uint64_t, host_function> m_host_functions;
  std::vector<uint64_t *> m_reverse_tables;
  void *m_thread_data = nullptr;
};

} // namespace test

#endif
