/* A stand-in for libgomp: it opens a plugin, and offers the GOMP_PLUGIN_
   services in a form that tests can watch.  */

#ifndef GOMP_TESTSUITE_HOST_LIBGOMP_H
#define GOMP_TESTSUITE_HOST_LIBGOMP_H

#include "libgomp-plugin-extension.h"
#include "testsuite/host/testing.h"

#include <atomic>

namespace test
{

/* The plugin's entry point NAME, or null if it has none.  */
void *find_entry (const char *name);

/* PLUGIN (alloc) is the plugin's GOMP_OFFLOAD_alloc.  */
#define PLUGIN(NAME)                                                           \
  reinterpret_cast<decltype (&GOMP_OFFLOAD_##NAME)> (                          \
      test::find_entry ("GOMP_OFFLOAD_" #NAME))

const gomp_offload_extension &extension ();

/* Opens the plugin called NAME in this program's build tree, if none is open
   yet, and gives its answer to get_num_devices.  */
int open_plugin (const char *name, unsigned requires_mask = 0);

/* What the plugin has passed to GOMP_PLUGIN_error, or to GOMP_PLUGIN_debug,
   since the last call.  Errors also go to standard error.  */
std::string take_errors ();
std::string take_debug_output ();

/* The plugin's own threads, whose names start with "gomp-".  */
struct thread_census
{
  int count, running;
  /* This changes whenever one of them has been awake.  */
  std::string activity;
};
thread_census plugin_threads ();

/* Counts the ends of deferred regions.  */
struct task
{
  std::atomic<int> completions = 0;
};

/* Defers a region on device 0, as libgomp-target does.  ARGS must last.  */
void start_nowait (void *kernel, void *vars, void **args, task *token);

/* The answers of GOMP_PLUGIN_acc_default_dim.  */
extern int default_dims[GOMP_DIM_MAX];

/* The answer of GOMP_PLUGIN_acc_thread.  */
extern thread_local void *openacc_thread_data;

/* The acc_event_info of <acc_prof.h>.  */
struct profiling_event
{
  enum kind : int
  {
    alloc = 8,
    free = 9,
    launch_start = 18,
    launch_end = 19
  } type;
  int valid_bytes, parent_construct, implicit;
  void *tool_info;
  const char *name;
  union
  {
    struct
    {
      size_t bytes;
      const void *host_ptr, *device_ptr;
    } data;
    struct
    {
      size_t gangs, workers, vector_length;
    } launch;
  };
};

/* While this lives, the thread that made it has a profiling tool, as if within
   an OpenACC construct.  */
class profiling_tool
{
public:
  explicit profiling_tool (std::function<void (const profiling_event &)>);
  profiling_tool (const profiling_tool &) = delete;
  ~profiling_tool ();

  const std::function<void (const profiling_event &)> callback;

  /* The heads of acc_prof_info and acc_api_info.  */
  struct
  {
    int event_type;
    char rest[76];
  } info{};
  struct
  {
    int device_api;
    char rest[36];
  } api{};
};

} // namespace test

#endif
