/* The bookkeeping of device memory.  It knows no driver and has no lock;
   memory.h gives the policy.  */

#ifndef GOMP_PLUGIN_MEMORY_BLOCK_CACHE_H
#define GOMP_PLUGIN_MEMORY_BLOCK_CACHE_H

#include "plugin/queue/ticket.h"

#include <cstddef>
#include <list>
#include <map>
#include <memory_resource>
#include <span>
#include <tuple>
#include <vector>

struct goacc_asyncqueue;

namespace gomp::plugin
{

enum class purpose
{
  /* The program's data.  */
  data,
  /* A launch's stacks and arenas.  */
  scratch
};

/* What may still use a block that has been freed.  */
struct unfinished_work
{
  /* When that of our queues was submitted.  */
  std::span<const period> ours;
  /* The program's own streams have ended what they had up to this time.  */
  ticket others_ended = never;
};

/* Every block is one whole allocation of the driver's, and is either live or
   cached.  A cached block is busy while its last life overlaps unfinished
   work, and is then neither reused nor evicted.  */
class block_cache
{
public:
  /* No driver gives out memory in finer steps.  */
  static constexpr size_t granule = 256;

  /* The capacity to allocate for SIZE, so that similar sizes share blocks.  */
  static size_t capacity_for (size_t size);

  /* The largest block that is worth using for SIZE.  */
  static size_t largest_fit (size_t size, purpose);

  /* Records a new live block, of which SIZE bytes were asked for.  */
  void add (void *address, size_t size, size_t capacity, purpose, ticket now);

  /* Makes a cached block of SIZE to MOST bytes live again, or gives null.  With
     a QUEUE, it is one that was put there for that queue.  */
  void *take (size_t size, size_t most, purpose, unfinished_work, ticket now,
              const goacc_asyncqueue *queue = nullptr);

  /* Whether take could succeed if nothing were busy.  */
  bool could_serve (size_t size, size_t most, purpose) const;

  /* Work that was submitted before these times may still use a block.  */
  struct last_use
  {
    ticket by_us = 0, by_others = 0;
  };

  /* Caches the live block that starts at ADDRESS, if there is one.  With a
     QUEUE, the block is kept for that queue alone.  */
  bool put (void *address, purpose, last_use,
            const goacc_asyncqueue *queue = nullptr);

  /* Forgets cached blocks until at most MAX_BYTES and MAX_BLOCKS are left, or
     only busy ones, and returns them.  Those that alone exceed MAX_BYTES go
     first, and then the least recently used.  */
  std::vector<void *> evict (size_t max_bytes, size_t max_blocks,
                             unfinished_work);

  /* Likewise for the blocks that have been cached since the previous call.  */
  std::vector<void *> evict_stale (unfinished_work);

  /* Forgets and returns every block, live ones too.  */
  std::vector<void *> clear ();

  struct location
  {
    enum
    {
      foreign,
      cached,
      live
    } state;
    /* In a live block, how many of the bytes asked for lie from there on.  */
    size_t room;
    const void *start = nullptr;
  };
  location locate (const void *address) const;

  size_t
  cached_bytes () const
  {
    return m_cached_bytes;
  }
  /* The part of those that is kept for queues.  */
  size_t
  queues_bytes () const
  {
    return m_queues_bytes;
  }
  size_t
  cached_blocks () const
  {
    return m_by_age.size ();
  }

  /* What the live blocks of data hold beyond the sizes asked for.  */
  size_t
  wasted_bytes () const
  {
    return m_wasted_bytes;
  }

private:
  struct block;
  using block_list = std::pmr::list<block *>;
  using bin_key = std::tuple<const goacc_asyncqueue *, purpose, size_t>;

  struct block
  {
    void *address;
    size_t size;
    size_t capacity;
    purpose use;
    /* While the block is live, this ends at "never".  */
    period life;
    ticket shared_until = 0;
    /* Where a cached block is listed.  */
    const goacc_asyncqueue *queue = nullptr;
    block_list::iterator in_bin = {}, by_age = {};
    /* It was cached already at the last evict_stale.  */
    bool stale = false;

    bool
    live () const
    {
      return life.to == never;
    }
    size_t
    waste () const
    {
      return use == purpose::data ? (capacity - size) / granule * granule : 0;
    }
    bool busy (unfinished_work) const;
  };

  block_list::iterator append (block_list &, block &);
  void unlist (block &);
  bool evict_if_idle (block &, unfinished_work, std::vector<void *> &evicted);

  /* The nodes are kept together, and out from among those of libgomp's own
     table, which it walks whole for each item of a reverse offload.  */
  std::pmr::unsynchronized_pool_resource m_nodes;
  std::pmr::map<const void *, block> m_blocks{ &m_nodes };
  /* The cached blocks, oldest first: in bins of their kind, and together.  */
  std::pmr::map<bin_key, block_list> m_bins{ &m_nodes };
  block_list m_by_age{ &m_nodes };
  /* Every region takes a block and puts it back, so list nodes are reused.  */
  block_list m_unused_nodes{ &m_nodes };
  size_t m_cached_bytes = 0, m_queues_bytes = 0, m_wasted_bytes = 0;
};

} // namespace gomp::plugin

#endif
