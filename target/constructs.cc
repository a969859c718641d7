#include "target/constructs.h"
#include "target/capture.h"
#include "target/fallback.h"
#include "target/later-maps.h"
#include "target/lone-tasks.h"
#include "target/process.h"
#include "target/runtime.h"
#include "target/stock.h"
#include "target/tasks.h"

#include <optional>

namespace gomp::target
{
namespace
{

void
pass_to_stock (int clause, const construct &what, unsigned flags, void **depend,
               void **args)
{
  const auto &[count, addresses, sizes, kinds] = what.maps;
  void *no_args[] = { nullptr };
  const trace::call_scope programs_own;
  lone::await (depend);
  if (what.kind == construct_kind::region)
    stock ().GOMP_target_ext (clause, what.fn, count, addresses, sizes, kinds,
                              flags, depend, args ? args : no_args);
  else if (what.kind == construct_kind::update)
    stock ().GOMP_target_update_ext (clause, count, addresses, sizes, kinds,
                                     flags, depend);
  else
    stock ().GOMP_target_enter_exit_data (clause, count, addresses, sizes,
                                          kinds, flags, depend);
}

class construct_job final : public job
{
public:
  construct_job (device &dev, const construct &what)
      : job (dev), m_construct (what)
  {
    m_construct.maps = capture (dev, what.maps,
                                what.kind == construct_kind::region
                                    ? keeping::temporaries
                                    : keeping::no_temporaries,
                                m_memory);
  }

  bool
  start () override
  {
    return m_execution.emplace (m_device, m_construct, true).has_work ();
  }

  void
  finish () override
  {
    if (m_execution)
      m_execution->finish ();
  }

private:
  construct m_construct;
  std::pmr::monotonic_buffer_resource m_memory{
    std::pmr::new_delete_resource ()
  };
  std::optional<execution> m_execution;
};

/* The device on which WHAT can run, or null.  Completes WHAT for it.  */
device *
place (int clause, construct &what, void **args)
{
  device *dev = device_for_construct (clause);
  /* The host's data would be stale.  */
  if (this_thread_is_dying () && what.kind == construct_kind::region
      && clause != host_device_clause)
    fatal (reported_failure ());
  if (!dev || what.kind != construct_kind::region)
    return dev && dev->is_bypassed () ? nullptr : dev;

  what.launch
      = plugin::parse_launch_args (args, offload_target_type (dev->type));
  what.kernel = dev->kernel_for (what.fn);
  if (what.kernel)
    return dev;
  allow_fallback ("device cannot be used for offloading");
  return nullptr;
}

struct data_region
{
  data_region *outer;
  /* Null if it is on the host.  */
  device *dev = nullptr;
  std::vector<map_item> items{};
};

thread_local data_region *innermost;

} // namespace

void
perform (int clause, construct what, unsigned flags, void **depend, void **args)
{
  const bool is_region = what.kind == construct_kind::region;
  const bool plain = !depend && !(flags & flag_nowait)
                     && (is_region || !stock ().omp_get_cancellation ());
  arena memory;
  device *dev = nullptr;
  if (in_charge ())
    {
      dev = place (clause, what, args);
      if (dev)
        what.maps = expand_iterators (dev->env, what.maps, memory);
      if (dev && plain && what.kind == construct_kind::update)
        return update_data (*dev, what.maps, memory);
      if (dev && plain)
        return execution (*dev, what, false).finish ();
      if (!dev && !is_region && !depend)
        return;
      if (!dev && is_region)
        warn_of_fallback (clause);
      clause = host_device_clause;
    }
  if (!dev)
    return pass_to_stock (clause, what, flags, depend, args);

  const bool deferred = (flags & flag_nowait) && can_defer (*dev);
  if (!deferred || (depend && may_capture_variable (*dev, what.maps)))
    {
      /* The tasks that run meanwhile may change the originals.  */
      if (depend)
        what.maps = capture (*dev, what.maps, keeping::private_data, memory);
      if (!await_dependences (depend))
        return;
    }
  if (deferred)
    defer (std::make_unique<construct_job> (*dev, what), depend);
  else
    execution (*dev, what, false).finish ();
}

void
open_data_region (int clause, const map_list &maps)
{
  if (!in_charge ())
    return stock ().GOMP_target_data_ext (clause, maps.count, maps.addresses,
                                          maps.sizes, maps.kinds);
  auto region = std::make_unique<data_region> (innermost,
                                               device_for_construct (clause));
  if (region->dev && region->dev->is_bypassed ())
    region->dev = nullptr;
  if (region->dev)
    region->items = begin_data_region (*region->dev, maps);
  innermost = region.release ();
}

void
close_data_region ()
{
  if (!in_charge ())
    return stock ().GOMP_target_end_data ();
  if (!innermost)
    return;
  const std::unique_ptr<data_region> region (innermost);
  innermost = region->outer;
  if (region->dev && device_for_routine (region->dev->number))
    end_data_region (*region->dev, region->items);
}

} // namespace gomp::target
