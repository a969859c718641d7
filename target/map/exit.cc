/* Unmapping and updating.  Neither allocates, so neither needs a plan.  */

#include "base/host-pages.h"
#include "base/trace.h"
#include "target/diagnosis.h"
#include "target/map/allocatables.h"
#include "target/map/collisions.h"
#include "target/map/stack-slots.h"
#include "target/map/steps.h"

namespace gomp::target
{
namespace
{

struct leaving_item
{
  const map_item *item;
  mapping *found;
  /* No other construct has written or counted it since the region began.  */
  bool undisturbed;
};

bool
is_dead (mapping &found)
{
  return found.kind == lifetime::counted && found.head ().references == 0;
}

/* Drops the reference of ITEM to FOUND, and tells whether that was the last. An
   OpenMP construct counts only once.  The reference of an OpenACC construct is
   dropped only at its end.  All others are shared between the models, and each
   model drops its own first.  */
bool
release (const map_item &item, mapping &found, serial step, bool by_region)
{
  mapping &head = found.head ();
  const bool first = std::exchange (head.counted, step) != step;
  if (head.kind != lifetime::counted || head.references == 0)
    return false;

  const bool structured = item.has (map_structured);
  const uint32_t available
      = structured ? head.structured : head.references - head.structured;
  const uint32_t dropped
      = item.has (map_delete) && !structured
            ? available
            : std::min<uint32_t> (available, first || item.from_openacc ());
  head.references -= dropped;
  head.in_regions -= by_region ? std::min (head.in_regions, dropped) : 0;
  head.in_regions = std::min (head.in_regions, head.references);
  if (structured)
    head.structured -= dropped;
  else if (item.has (map_dynamic))
    head.dynamic -= std::min (head.dynamic, dropped);
  head.dynamic = std::min (head.dynamic, head.references - head.structured);
  return head.references == 0;
}

void
copy_back (const map_table &table, const leaving_item &leaving,
           const entry *entered, transfer &work)
{
  mapping &found = *leaving.found;
  const range host = leaving.item->where.clipped_to (found.host);
  if (is_read_only (host) || found.device == found.host.start)
    return;
  /* OpenACC copies pointers too, after it has detached them.  */
  bool delivered = leaving.undisturbed
                   && !(leaving.item->from_openacc () && found.had_attachment);
  if (delivered)
    table.for_each_unattached (host, [&] (range part) {
      delivered &= entered->prefetch.deliver (
          range::of (found.to_device (part.start), part.size ()), part.start);
    });
  if (delivered)
    return;
  work.download (found, host, leaving.item->from_openacc ());
  if (is_dead (found))
    work.note_copy_back (host);
}

/* Gives the device's pointer the host's value again.  That is needless if its
   mapping is about to be erased, unless it may be COPIED back first.  */
void
detach (map_table &table, const map_item &item, bool copied, transfer &work)
{
  const uintptr_t pointer = item.where.start;
  mapping *holder = table.find (item.where);
  if (table.detach (pointer, item.has (map_delete))
      && (copied || !is_dead (*holder)))
    {
      work.write (*holder);
      work.uploads.add_word (holder->to_device (pointer),
                             load_pointer (pointer));
    }
}

/* After "update device" of what POINTER points to, OpenACC's programs rely on
   GCC to point the device's copy there.  */
void
redirect (map_table &table, const map_item &pointer, transfer &work)
{
  const uintptr_t value = load_pointer (pointer.where.start);
  mapping *holder = table.find (pointer.where);
  const mapping *target = table.holding (value + pointer.bias);
  if (!target || !holder || !holder->host.contains (pointer.where)
      || table.is_attached (pointer.where.start))
    return;
  table.forget_pointers (pointer.where);
  work.write (*holder);
  work.uploads.add_word (holder->to_device (pointer.where.start),
                         target->to_device (value));
}

} // namespace

/* Asking costs a system call, so a mapping remembers that the answer was yes.
 */
bool
can_write (mapping &found, range host)
{
  found.is_writable = found.is_writable || !is_read_only (host);
  return found.is_writable;
}

status
not_present (const data_environment &env, range host)
{
  return failure ("present clause: not present on the device "
                  "(addr: %p, size: %zu (0x%zx), dev: %d)",
                  as_pointer (host.start), host.size (), host.size (), env.ord)
      .adding (asked_for (host));
}

status
map_exit (data_environment &env, std::span<const map_item> items,
          transfer &work, const entry *entered, transfer *entering)
{
  std::pmr::vector<leaving_item> leaving (work.arena ());
  std::pmr::vector<mapping *> dead (work.arena ());
  leaving.reserve (items.size ());
  dead.reserve (items.size ());

  if (!work.is_deferred () && !items.empty ())
    env.before_unmapping ();
  std::unique_lock guard (env.lock);
  work.open ();
  if (entering)
    {
      work.take_back (*entering);
      entering->close ();
      env.running_regions--;
      env.region_ended.notify_all ();
    }
  else
    {
      drop_dead_slots (env, items, work);
      drop_deallocated (env, work);
    }

  for (const map_item &item : items)
    if (item.needs_storage () || item.what == role::empty_section)
      {
        work.await_copy_back (item.where);
        mapping *found = item.what == role::empty_section && item.where.empty ()
                             ? env.table.holding (item.where.start)
                             : env.table.find (item.where);
        /* A directive must not take the references of running regions.  */
        if (found && !entered && found->is_transient ())
          found = nullptr;
        if (found && item.has (map_dynamic)
            && !found->host.contains (item.where))
          return conflict (
              failure ("[%p,+%zu] outside mapped block [%p,+%zu]",
                       as_pointer (item.where.start), item.where.size (),
                       as_pointer (found->host.start), found->host.size ()),
              item.where, *found);
        if (found)
          leaving.push_back (
              { &item, found,
                entered && found->written <= entered->step
                    && found->head ().counted == entered->step });
        else if (item.has (map_present))
          return not_present (env, item.where);
      }
    else if (item.what == role::position && item.from_openacc ())
      env.table.drop_empty_data (item);

  for (const leaving_item &next : leaving)
    if (release (*next.item, *next.found, work.step (), entered))
      {
        work.read (*next.found);
        dead.push_back (&next.found->head ());
      }

  if (trace::on ())
    for (const leaving_item &next : leaving)
      trace_unmap (env, *next.item, *next.found, is_dead (*next.found));
  if (work.is_observed)
    for (const leaving_item &next : leaving)
      if (is_dead (*next.found)
          && std::ranges::count (work.events, next.found->host,
                                 &map_event::host)
                 == 0)
        work.events.push_back (
            { map_event::erased, next.found->host, next.found->device });

  /* Pointers are still attached here, which keeps OpenMP from copying them.
     OpenACC does copy them, after the uploads that detach them.  */
  for (const leaving_item &next : leaving)
    if (next.item->has (map_from)
        && (next.item->has (map_always) || is_dead (*next.found)
            || (next.found->origin == deferral::joined_output
                && next.found->is_transient ())))
      copy_back (env.table, next, entered, work);

  for (const map_item &item : items)
    if (item.what == role::detach)
      detach (env.table, item, item.from_openacc () && !work.downloads.empty (),
              work);

  for (mapping *head : dead)
    {
      work.keep (head->storage);
      env.table.erase (*head);
    }
  if (work.idle ())
    work.close ();
  if (entering)
    retry_put_off (env, guard);
  return {};
}

status
map_update (data_environment &env, std::span<const map_item> items,
            transfer &work)
{
  std::unique_lock guard (env.lock);
  await_colliding_regions (env, { .items = items, .is_update = true }, guard);
  drop_dead_slots (env, items, work);
  drop_deallocated (env, work);
  work.open ();
  for (const map_item &item : items)
    {
      if (item.what == role::redirect && item.from_openacc ())
        redirect (env.table, item, work);
      if (!item.needs_storage ())
        continue;
      work.await_copy_back (item.where);
      mapping *found = env.table.find (item.where);
      if (found && is_leftover (*found))
        found = nullptr;
      if (!found && item.has (map_forced))
        return failure ("[%p,%zu] is not mapped", as_pointer (item.where.start),
                        item.where.size ())
            .adding (asked_for (item.where));
      if (!found && item.has (map_present))
        return not_present (env, item.where);
      if (!found
          || (item.has (map_optional) && !found->host.contains (item.where)))
        continue;
      if (!found->host.contains (item.where))
        return conflict (
            failure (
                "Trying to update [%p..%p) object when only [%p..%p) is mapped",
                as_pointer (item.where.start), as_pointer (item.where.end),
                as_pointer (found->host.start), as_pointer (found->host.end)),
            item.where, *found);
      if (found->device == found->host.start)
        continue;
      if (item.has (map_from) && !can_write (*found, item.where))
        continue;
      if (item.has (map_to))
        work.upload (*found, item.where);
      if (item.has (map_from))
        work.download (*found, item.where, item.from_openacc ());
    }
  return {};
}

} // namespace gomp::target
