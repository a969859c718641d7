/* The plugin in a process that does not have the stand-in.  */

#include "testsuite/host/libgomp.h"

#include <dlfcn.h>

TEST_CASE ("no driver means no devices, in silence"
           * doctest::skip (dlopen ("libcuda.so.1", RTLD_LAZY) != nullptr))
{
  CHECK (test::open_plugin ("nvptx") == 0);
  CHECK (test::take_errors () == "");
  CHECK (test::take_debug_output () == test::containing{ "libcuda.so.1" });
}
