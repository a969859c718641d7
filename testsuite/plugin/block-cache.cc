/* The books of the cache, against a plain list of blocks.  */

#include "plugin/memory/block-cache.h"
#include "testsuite/host/testing.h"
#include "testsuite/plugin/dice.h"

#include <algorithm>

using namespace gomp;
using namespace gomp::plugin;

namespace
{

/* Does each operation to a block_cache, and checks it against the list.  */
class cache_game
{
public:
  explicit cache_game (unsigned seed) : m_dice (seed) {}

  void
  step ()
  {
    size_t choice = m_blocks.empty () ? 0 : m_dice.roll (10);
    if (choice < 4)
      allocate ();
    else if (choice < 8)
      free (m_dice.pick (m_blocks));
    else if (choice == 8)
      change_work ();
    else
      evict (m_dice.roll (300000), m_dice.roll (30));

    totals cached = total ([] (const block &) { return true; });
    REQUIRE (m_cache.cached_bytes () == cached.bytes);
    REQUIRE (m_cache.cached_blocks () == cached.blocks);
    size_t wasted = 0;
    for (const block &b : m_blocks)
      if (!b.cached () && b.use == purpose::data)
        wasted += (b.capacity - b.size) / 256 * 256;
    REQUIRE (m_cache.wasted_bytes () == wasted);
    if (!m_blocks.empty ())
      check_location (m_dice.pick (m_blocks));
  }

  void
  finish ()
  {
    CHECK (m_reuses > 10);
    CHECK (m_cache.clear ().size () == m_blocks.size ());
    CHECK (m_cache.cached_bytes () == 0);
  }

private:
  struct block
  {
    uintptr_t start;
    size_t size, capacity;
    purpose use;
    period life;
    ticket shared_until = 0;

    void *
    at (size_t offset = 0) const
    {
      return reinterpret_cast<void *> (start + offset);
    }
    bool
    cached () const
    {
      return life.to != never;
    }
  };

  struct totals
  {
    size_t bytes, blocks;
  };

  bool
  busy (const block &b) const
  {
    for (period work : m_work)
      if (b.life.from < work.to && work.from < b.life.to)
        return true;
    return b.shared_until > m_others_ended;
  }

  totals
  total (auto counts) const
  {
    totals sum{};
    for (const block &b : m_blocks)
      if (b.cached () && counts (b))
        sum = { sum.bytes + b.capacity, sum.blocks + 1 };
    return sum;
  }

  std::vector<block>::iterator
  find (void *address)
  {
    auto found = std::ranges::find (
        m_blocks, reinterpret_cast<uintptr_t> (address), &block::start);
    REQUIRE ((found != m_blocks.end ()));
    return found;
  }

  void
  allocate ()
  {
    size_t size = (900 + m_dice.roll (400)) << 2 * m_dice.roll (4);
    size_t capacity = block_cache::capacity_for (size);
    purpose use = m_dice.roll (4) ? purpose::data : purpose::scratch;
    size_t most = block_cache::largest_fit (size, use);
    bool could = m_cache.could_serve (size, most, use);
    if (total ([&] (const block &b) {
          return b.use == use && b.capacity == capacity;
        }).blocks)
      CHECK (could);

    void *address
        = m_cache.take (size, most, use, { m_work, m_others_ended }, ++m_now);
    if (m_work.empty () && m_others_ended == never)
      CHECK (could == bool (address));
    if (!address)
      {
        m_blocks.push_back (
            { m_next += 1 << 20, size, capacity, use, { m_now, never } });
        m_cache.add (m_blocks.back ().at (), size, capacity, use, m_now);
        return;
      }

    block &b = *find (address);
    CHECK (b.cached ());
    CHECK (!busy (b));
    CHECK (b.use == use);
    CHECK (b.capacity >= size);
    CHECK ((use == purpose::scratch || b.capacity < size + size / 2));
    b.size = size;
    b.life = { m_now, never };
    m_reuses++;
  }

  void
  free (block &b)
  {
    purpose wrong = b.use == purpose::data ? purpose::scratch : purpose::data;
    CHECK (!m_cache.put (b.at (), wrong, {}));
    CHECK (!m_cache.put (b.at (1), b.use, {}));
    const ticket shared_until = m_dice.roll (++m_now);
    CHECK (m_cache.put (b.at (), b.use, { m_now, shared_until })
           == !b.cached ());
    if (!b.cached ())
      b.shared_until = shared_until;
    b.life.to = std::min (b.life.to, m_now);
  }

  void
  change_work ()
  {
    if (m_dice.roll (2))
      m_work.clear ();
    else
      m_work.push_back ({ m_now - m_dice.roll (20), m_now + 1 });
    m_others_ended = m_dice.roll (2) ? never : m_dice.roll (m_now);
    m_now++;
  }

  void
  evict (size_t max_bytes, size_t max_blocks)
  {
    auto within = [&] (totals sum) {
      return sum.bytes <= max_bytes && sum.blocks <= max_blocks;
    };
    bool was_within = within (total ([] (const block &) { return true; }));
    for (void *address :
         m_cache.evict (max_bytes, max_blocks, { m_work, m_others_ended }))
      {
        auto victim = find (address);
        CHECK (!was_within);
        CHECK (victim->cached ());
        CHECK (!busy (*victim));
        m_blocks.erase (victim);
        CHECK (m_cache.locate (address).state
               == block_cache::location::foreign);
      }
    CHECK (within (total ([this] (const block &b) { return !busy (b); })));
  }

  void
  check_location (const block &b)
  {
    using location = block_cache::location;
    size_t offset = m_dice.roll (b.capacity);
    location found = m_cache.locate (b.at (offset));
    CHECK (found.state == (b.cached () ? location::cached : location::live));
    if (!b.cached ())
      CHECK (found.room == (offset < b.size ? b.size - offset : 0));
    CHECK (m_cache.locate (b.at (b.capacity)).state == location::foreign);
  }

  test::dice m_dice;
  block_cache m_cache;
  std::vector<block> m_blocks;
  std::vector<period> m_work;
  ticket m_now = 100, m_others_ended = never;
  uintptr_t m_next = 0;
  unsigned m_reuses = 0;
};

} // namespace

TEST_CASE ("property: the cache reuses and evicts only idle blocks that fit")
{
  for (unsigned seed = 1; seed <= 20; seed++)
    {
      CAPTURE (seed);
      cache_game game (seed);
      for (int i = 0; i < 500; i++)
        game.step ();
      game.finish ();
    }
}

TEST_CASE ("a capacity holds its size and wastes little")
{
  for (size_t size = 1; size < SIZE_MAX / 2; size += size / 3 + 1)
    {
      size_t capacity = block_cache::capacity_for (size);
      CHECK (capacity >= size);
      CHECK (capacity - size <= std::clamp<size_t> (size / 4, 256, 256 << 10));
      CHECK (block_cache::capacity_for (capacity) == capacity);
    }
  CHECK (block_cache::capacity_for (SIZE_MAX) == SIZE_MAX);
}

TEST_CASE ("eviction takes an oversized block first, and then the oldest")
{
  static char memory[4][4096];
  block_cache cache;
  for (size_t i = 0; i < 4; i++)
    {
      size_t size = i == 3 ? 4096 : 256;
      cache.add (memory[i], size, size, purpose::data, 1);
      cache.put (memory[i], purpose::data, { 2 + i });
    }
  CHECK (cache.evict (1000, 10, {}) == std::vector<void *>{ memory[3] });
  CHECK (cache.evict (512, 10, {}) == std::vector<void *>{ memory[0] });
  CHECK (cache.evict (512, 1, {}) == std::vector<void *>{ memory[1] });
}

TEST_CASE ("a block is stale once it has been cached for a whole round")
{
  static char memory[2][256];
  block_cache cache;
  for (char *block : memory)
    {
      cache.add (block, 256, 256, purpose::data, 1);
      cache.put (block, purpose::data, { 2 });
    }
  CHECK (cache.evict_stale ({}).empty ());
  cache.put (cache.take (256, 256, purpose::data, {}, 3), purpose::data, { 4 });
  CHECK (cache.evict_stale ({}) == std::vector<void *>{ memory[0] });
  const period work = { 2, 5 };
  CHECK (cache.evict_stale ({ { &work, 1 } }).empty ());
  CHECK (cache.evict_stale ({}) == std::vector<void *>{ memory[1] });
}
