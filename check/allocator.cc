#include "check/allocator.h"

#include "base/host-pages.h"
#include "check/guards.h"

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <map>
#include <vector>

namespace gomp::check
{

namespace
{

/* A page for each of millions of small blocks would be too much.  Those beyond
   this number are not known to us.  */
constexpr size_t most_small_blocks = 16384;

/* An allocator gives a freed block to the next request of its size, which is
   how a forgotten mapping comes to life.  Aligned blocks seldom go that way by
   themselves, so the latest few are kept for it.  */
constexpr size_t most_kept_blocks = 16, largest_kept_block = 1 << 20;

struct program_heap
{
  std::map<uintptr_t, heap_block, std::greater<>> blocks;
  std::vector<heap_block> freed;
  size_t small_blocks = 0;
  uint64_t serials = 0;
};

/* Never freed.  Hold the lock.  */
program_heap &
the_heap ()
{
  static auto *only = new program_heap;
  return *only;
}

/* Gives null if the C library is to serve the request.  */
void *
allocate_pages (size_t size, size_t alignment = 1)
{
  if (!is_programs_thread || runtime_depth || size == 0 || size > PTRDIFF_MAX
      || alignment > smallest_page)
    return nullptr;
  const auto allocate = GOMP_NEXT (posix_memalign);
  const locked guard;
  program_heap &heap = the_heap ();
  const bool is_small = size < smallest_page;
  if (is_small && heap.small_blocks == most_small_blocks)
    return nullptr;

  void *start = nullptr;
  if (auto kept = std::ranges::find (
          heap.freed, size,
          [] (heap_block each) { return each.end - each.start; });
      kept != heap.freed.end ())
    {
      start = as_pointer (kept->start);
      heap.freed.erase (kept);
    }
  else if (allocate (&start, smallest_page, align_up (size, smallest_page))
           != 0)
    return nullptr;
  heap.small_blocks += is_small;
  heap.blocks[as_address (start)]
      = { as_address (start), as_address (start) + size, ++heap.serials };
  return start;
}

heap_block
block_starting (void *start)
{
  const uintptr_t address = as_address (start);
  return !start || address % smallest_page || locked::is_held
             ? heap_block{}
             : block_at (address);
}

/* Gives what the C library should free in place of BLOCK.  */
void *
release_pages (heap_block block)
{
  const size_t size = block.end - block.start;
  note_access (range::of (block.start, size), true);
  const locked guard;
  program_heap &heap = the_heap ();
  heap.blocks.erase (block.start);
  heap.small_blocks -= size < smallest_page;
  if (size > largest_kept_block)
    return as_pointer (block.start);
  heap.freed.insert (heap.freed.begin (), block);
  if (heap.freed.size () <= most_kept_blocks)
    return nullptr;
  block = heap.freed.back ();
  heap.freed.pop_back ();
  return as_pointer (block.start);
}

} // namespace

heap_block
block_at (uintptr_t address)
{
  const locked guard;
  const auto &blocks = the_heap ().blocks;
  const auto below = blocks.lower_bound (address);
  return below != blocks.end () && address < below->second.end ? below->second
                                                               : heap_block{};
}

} // namespace gomp::check

using namespace gomp::check;

void *
malloc (size_t size) noexcept
{
  void *block = allocate_pages (size);
  return block ? block : GOMP_NEXT (malloc) (size);
}

void *
aligned_alloc (size_t alignment, size_t size) noexcept
{
  void *block = allocate_pages (size, alignment);
  return block ? block : GOMP_NEXT (aligned_alloc) (alignment, size);
}

int
posix_memalign (void **block, size_t alignment, size_t size) noexcept
{
  void *pages = allocate_pages (size, alignment);
  if (!pages)
    return GOMP_NEXT (posix_memalign) (block, alignment, size);
  *block = pages;
  return 0;
}

void *
calloc (size_t count, size_t size) noexcept
{
  size_t bytes = 0;
  void *block = __builtin_mul_overflow (count, size, &bytes)
                    ? nullptr
                    : allocate_pages (bytes);
  return block ? std::memset (block, 0, bytes)
               : GOMP_NEXT (calloc) (count, size);
}

void
free (void *start) noexcept
{
  if (const heap_block block = block_starting (start); block.serial)
    start = release_pages (block);
  if (start)
    GOMP_NEXT (free) (start);
}

void *
realloc (void *old, size_t size) noexcept
{
  const heap_block block = block_starting (old);
  if (!block.serial)
    return old ? GOMP_NEXT (realloc) (old, size) : malloc (size);
  void *moved = size ? malloc (size) : nullptr;
  if (size && !moved)
    return nullptr;
  note_access ({ block.start, block.end }, true);
  if (moved)
    std::memcpy (moved, old, std::min (size, block.end - block.start));
  free (old);
  return moved;
}
