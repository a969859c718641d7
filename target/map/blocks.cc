#include "target/map/blocks.h"
#include "target/transfer/async-queue.h"

namespace gomp::target
{

/* A queue's private blocks serve no other, so only small ones are worth it.  */
static constexpr size_t largest_for_queue = 64 << 10;

static goacc_asyncqueue *
handle_of (async_queue *queue)
{
  return queue ? queue->handle : nullptr;
}

block *
allocate_block (data_environment &env, size_t size, bool is_private,
                async_queue *queue)
{
  size = std::max<size_t> (size, 1);
  if (queue && (size > largest_for_queue || env.settings.cache_limit == 0))
    is_private = false;
  void *base = is_private
                   ? env.calls.alloc_private (env.ord, size, handle_of (queue))
                   : env.calls.alloc (env.ord, size);
  return base
             ? new block{ .base = base, .queue = queue, .exposed = !is_private }
             : nullptr;
}

/* If this fails, the plugin has said so, and the next call will fail too.  */
void
free_block (data_environment &env, block *storage)
{
  if (storage->exposed)
    env.calls.free (env.ord, storage->base);
  else
    env.calls.free_private (env.ord, storage->base, handle_of (storage->queue));
  delete storage;
}

} // namespace gomp::target
