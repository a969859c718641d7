#include "plugin/queue/streaming-copy.h"

#include <algorithm>
#include <cstdint>
#include <cstring>

#ifdef __x86_64__
#include <immintrin.h>
#endif

namespace gomp::plugin
{

#ifdef __x86_64__

static constexpr size_t line = 64, prefetch_distance = 4 << 10;

static void
stream_lines (char *to, const char *from, size_t size)
{
  for (size_t done = 0; done < size; done += line)
    {
      __builtin_prefetch (from + std::min (done + prefetch_distance, size), 0,
                          2);
      for (size_t at = done; at < done + line; at += sizeof (__m128i))
        _mm_stream_si128 (
            reinterpret_cast<__m128i *> (to + at),
            _mm_loadu_si128 (reinterpret_cast<const __m128i *> (from + at)));
    }
}

/* This makes one store for each line, in place of four.  */
[[gnu::target ("avx512f")]] static void
stream_whole_lines (char *to, const char *from, size_t size)
{
  for (size_t done = 0; done < size; done += line)
    {
      __builtin_prefetch (from + std::min (done + prefetch_distance, size), 0,
                          2);
      _mm512_stream_si512 (reinterpret_cast<__m512i *> (to + done),
                           _mm512_loadu_si512 (from + done));
    }
}

void
copy_past_caches (void *destination, const void *source, size_t size)
{
  auto *to = static_cast<char *> (destination);
  auto *from = static_cast<const char *> (source);
  const size_t head = std::min (size, -reinterpret_cast<uintptr_t> (to) % line),
               tail = (size - head) % line;
  memcpy (to, from, head);
  (__builtin_cpu_supports ("avx512f") ? stream_whole_lines : stream_lines) (
      to + head, from + head, size - head - tail);
  _mm_sfence ();
  memcpy (to + size - tail, from + size - tail, tail);
}

#else

/* The processor finds such a copy by itself.  */
void
copy_past_caches (void *destination, const void *source, size_t size)
{
  memcpy (destination, source, size);
}

#endif

} // namespace gomp::plugin
