/* Copies in host memory that bypass the caches.  */

#include "plugin/queue/streaming-copy.h"
#include "testsuite/host/testing.h"

#include <array>
#include <cstring>
#include <numeric>

TEST_CASE ("a copy past the caches is exact at any alignment")
{
  std::array<unsigned char, 400> source;
  std::iota (source.begin (), source.end (), 1);
  for (size_t start = 0; start <= 64; start++)
    for (size_t size : { 0, 1, 63, 64, 65, 127, 128, 300 })
      {
        decltype (source) copied = {}, expected = {};
        gomp::plugin::copy_past_caches (&copied[start], &source[3], size);
        memcpy (&expected[start], &source[3], size);
        REQUIRE (copied == expected);
      }
}
