#include "target/handover.h"
#include "target/blocks.h"
#include "target/stock.h"
#include "target/transfer.h"

#include <ranges>

namespace gomp::target
{
namespace
{

struct loan
{
  data_environment *env;
  block *storage;
};

/* What libgomp takes for allocations of its own, by their addresses.  */
constinit std::mutex loans_lock;
constinit std::atomic<std::multimap<void *, loan> *> loans;
thread_local void *next_block;

void
pass_on (const device &dev, map_builder &maps, unsigned flags)
{
  const auto [count, addresses, sizes, kinds] = maps.list ();
  if (count)
    stock ().GOMP_target_enter_exit_data (dev.number, count, addresses, sizes,
                                          kinds, flags, nullptr);
}

/* Enters HEAD and its FOLLOWERS, which are in descending order.  */
void
hand_over_group (device &dev, const mapping &head,
                 const std::vector<range> &followers)
{
  /* libgomp starts a block at a multiple of a pointer's size, as we do.  Only
     a structure can have its first mapped byte elsewhere.  */
  const size_t skew = head.device % pointer_size;
  map_builder maps;
  if (skew || !followers.empty ())
    maps.add ({ .where = range::of (head.host.start - skew, 0),
                .members = uint32_t (1 + followers.size ()),
                .what = role::structure,
                .log_alignment = std::countr_zero (pointer_size) });
  maps.add ({ .where = head.host, .what = role::data });
  for (range member : followers | std::views::reverse)
    maps.add ({ .where = member, .what = role::data });

  next_block = as_pointer (head.device - skew);
  {
    std::lock_guard guard (loans_lock);
    loans.load ()->emplace (next_block, loan{ &dev.env, head.storage });
  }
  for (size_t i = 0; i < head.references; i++)
    pass_on (dev, maps, 0);
  next_block = nullptr;
}

/* We no longer know the section that the pointer at HOST was attached to, and
   so libgomp may set it wrongly.  Its value is put back.  */
void
hand_over_attachment (device &dev, uintptr_t host, size_t count)
{
  const plugin_calls &calls = dev.env.calls;
  void *pointer = as_pointer (dev.env.table.holding (host)->to_device (host));
  map_builder maps;
  maps.add ({ .where = range::of (host, pointer_size),
              .flags = map_lenient,
              .what = role::attach });

  uintptr_t value;
  if (!calls.dev2host (dev.env.ord, &value, pointer, sizeof value))
    dev.fail (reported_failure ());
  for (size_t i = 0; i < count; i++)
    pass_on (dev, maps, 0);
  if (!calls.host2dev (dev.env.ord, pointer, &value, sizeof value))
    dev.fail (reported_failure ());
}

void
hand_over_data (device &dev)
{
  /* This makes libgomp start the device, and share our images.  */
  stock ().omp_target_is_present (nullptr, dev.number);

  /* Downwards, so that a structure's base meets no mapping.  */
  std::map<const mapping *, std::vector<range>> followers;
  for (const mapping &each : dev.env.table.mappings () | std::views::reverse)
    if (each.leader)
      followers[each.leader].push_back (each.host);
    else if (each.kind == lifetime::associated)
      stock ().omp_target_associate_ptr (as_pointer (each.host.start),
                                         as_pointer (each.device),
                                         each.host.size (), 0, dev.number);
    else if (each.kind == lifetime::counted)
      {
        hand_over_group (dev, each, followers[&each]);
        followers.erase (&each);
      }

  for (auto [host, count] : dev.env.table.attachments ())
    hand_over_attachment (dev, host, count);
  dev.env.table.clear ();
}

} // namespace

void
hand_over (std::span<device *const> all)
{
  loans = new std::multimap<void *, loan>;
  registry::show_to_stock (true);
  for (device *each : all)
    {
      if (each->running ())
        hand_over_data (*each);
      each->stop (true);
    }
}

void
end_in_stock (const device &dev, std::span<const map_item> items)
{
  map_builder maps;
  for (const map_item &item : items)
    if (item.what == role::data || item.what == role::detach)
      maps.add (item, true);
  pass_on (dev, maps, flag_exit_data);
}

void *
supply_block ()
{
  return std::exchange (next_block, nullptr);
}

bool
reclaim_block (void *address)
{
  auto *all = loans.load ();
  if (!all)
    return false;
  std::unique_lock guard (loans_lock);
  auto found = all->find (address);
  if (found == all->end ())
    return false;
  const loan ended = all->extract (found).mapped ();
  const bool last = --ended.storage->users == 0;
  guard.unlock ();
  if (last)
    free_block (*ended.env, ended.storage);
  return true;
}

} // namespace gomp::target
