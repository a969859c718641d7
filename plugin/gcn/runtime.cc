#include "plugin/gcn/runtime.h"

#include "base/inheritance.h"
#include "libgomp-plugin.h"
#include "plugin/abi/info.h"
#include "plugin/device/report.h"
#include "plugin/device/symbols.h"

#include <cstdarg>
#include <cstdio>
#include <cstdlib>

namespace gomp::plugin::gcn
{

constinit runtime_functions runtime = {};

static bool debugging;

void
trace (const char *pattern, ...)
{
  char line[256];
  va_list arguments;
  va_start (arguments, pattern);
  vsnprintf (line, sizeof line, pattern, arguments);
  va_end (arguments);

  if (debugging)
    fprintf (stderr, "GCN debug: %s\n", line);
  else
    GOMP_PLUGIN_debug (0, "  gcn: %s\n", line);
}

static bool
no_runtime (const char *why, const char *remedy)
{
  if (secure_getenv ("GCN_SUPPRESS_HOST_FALLBACK"))
    succeed_or_die (
        failure ("GCN_SUPPRESS_HOST_FALLBACK is set, but the HSA runtime is "
                 "not usable: %s",
                 why));
  if (debugging)
    trace ("no devices: %s", why);
  note_why_no_devices (format ("no driver (%s); %s", why, remedy));
  return false;
}

result<bool>
start_runtime ()
{
  debugging = secure_getenv ("GCN_DEBUG");
  const char *file = secure_getenv ("HSA_RUNTIME_LIB");
  if (!file || !*file)
    file = "libhsa-runtime64.so.1";

  driver_library library = { dlopen (file, RTLD_LAZY), file, "ROCm 5" };
  if (!library.handle)
    return no_runtime (
        dlerror (),
        "install ROCm's libhsa-runtime64, for a GPU or for gomp-run --emulate");
#define HSA_FUNCTION(NAME) GOMP_CHECK (library.resolve (#NAME, runtime.NAME));
#include "plugin/gcn/hsa.def"
#undef HSA_FUNCTION

  const starting_driver_threads meanwhile;
  /* ROCr has no better answer for a machine without /dev/kfd.  */
  hsa_status_t code = runtime.hsa_init ();
  if (code == HSA_STATUS_ERROR_OUT_OF_RESOURCES)
    return no_runtime ("hsa_init cannot open the amdgpu driver",
                       "load it and get access to /dev/kfd, usually through "
                       "the group 'render', or use gomp-run --emulate");
  GOMP_CHECK (to_status ("hsa_init", code));
  return true;
}

std::string
status_text (hsa_status_t code)
{
  const char *text = nullptr;
  if (runtime.hsa_status_string (code, &text) == HSA_STATUS_SUCCESS && text)
    return text;
  return format ("code %#x", code);
}

status
runtime_failure (const char *call, hsa_status_t code)
{
  return { code == HSA_STATUS_ERROR_NOT_INITIALIZED ? cause::driver_gone
                                                    : cause::other,
           format ("%s error: %s", call, status_text (code).c_str ()) };
}

} // namespace gomp::plugin::gcn
