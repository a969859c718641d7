#include "target/tasks/detached-tasks.h"
#include "base/range.h"
#include "target/device/registry.h"
#include "target/errors.h"

#include <atomic>
#include <cstring>

namespace gomp::target
{
namespace
{

constinit std::atomic<size_t> unstarted;

/* It stands before the task's own data.  */
struct header
{
  /* libgomp puts it in the first word of the data.  */
  void *event;
  void (*fn) (void *);
  void (*copy) (void *, void *);
  /* The program's, while the task is being made.  */
  void *data;
  size_t offset;
};

void *
data_after (void *first)
{
  return static_cast<char *> (first) + static_cast<header *> (first)->offset;
}

void
construct_with_header (void *to, void *from)
{
  const header &first = *new (to) header (*static_cast<header *> (from));
  *static_cast<void **> (first.data) = first.event;
  first.copy (data_after (to), first.data);
}

void
run_after_header (void *data)
{
  const header &first = *static_cast<header *> (data);
  if (!first.copy)
    *static_cast<void **> (data_after (data)) = first.event;
  unstarted--;
  first.fn (first.data ? data_after (data) : nullptr);
}

} // namespace

/* libgomp drops a cancelled task only if it has no COPY, so we add none.  */
void
make_detached_task (const stock_calls &runtime, void (*fn) (void *), void *data,
                    void (*copy) (void *, void *), long size, long alignment,
                    bool deferrable, unsigned flags, void **depend,
                    int priority, void *detach)
{
  unstarted++;
  if (registry::generation () == 0)
    return runtime.GOMP_task (fn, data, copy, size, alignment, deferrable,
                              flags, depend, priority, detach);

  const size_t aligned = std::max<size_t> (alignment, alignof (header)),
               offset = align_up (sizeof (header), aligned),
               total = offset + std::max<size_t> (size, sizeof (void *));
  auto storage = without_exceptions (
      [=] { return std::vector<char> (total + aligned); });
  void *const first
      = new (as_pointer (align_up (as_address (storage.data ()), aligned)))
          header{ nullptr, fn, copy, data, offset };
  if (data && !copy)
    std::memcpy (data_after (first), data, size);
  runtime.GOMP_task (run_after_header, first,
                     copy ? construct_with_header : nullptr, total, aligned,
                     deferrable, flags, depend, priority, detach);
}

bool
any_detached_task_waits ()
{
  return unstarted > 0;
}

} // namespace gomp::target
