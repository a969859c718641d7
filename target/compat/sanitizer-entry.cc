/* AddressSanitizer ends a program in which another library comes before its
   own, lest that take the calls of malloc.  We come first when preloaded, but
   take none.  The program's own options, and ASAN_OPTIONS, win over these.  */

extern "C" const char *default_asan_options () asm ("__asan_default_options");

const char *
default_asan_options ()
{
  return "verify_asan_link_order=0";
}
