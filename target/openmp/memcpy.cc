#include "target/openmp/memcpy.h"
#include "base/stack.h"
#include "target/check/checker.h"
#include "target/device/runtime.h"
#include "target/errors.h"
#include "target/tasks/scheduling.h"

#include <cerrno>
#include <cstring>

namespace gomp::target
{

/* Gives false if the copy is not valid.  */
bool
memory_copy::choose_devices (int dst_number, int src_number)
{
  m_to = device_for_routine (dst_number, host_uses{});
  m_from = device_for_routine (src_number, host_uses{});
  /* A fill cannot report a device that does not exist, and falls back.  */
  const bool found = (m_to || is_host (dst_number) || m_filler)
                     && (m_from || is_host (src_number));
  if (m_to && m_to->env.is_host_memory (m_dst))
    m_to = nullptr;
  if (m_from && m_from->env.is_host_memory (m_src))
    m_from = nullptr;
  return m_valid && found;
}

memory_copy
memory_copy::filling (void *dst, int value, size_t size)
{
  memory_copy made (dst, nullptr, size, 0, 0);
  made.m_filler = value;
  return made;
}

memory_copy::memory_copy (void *dst, const void *src, size_t size,
                          size_t dst_offset, size_t src_offset)
    : m_dst (as_address (dst) + dst_offset),
      m_src (as_address (src) + src_offset), m_row_size (size)
{
}

memory_copy::memory_copy (void *dst, const void *src, size_t element_size,
                          int rank, const size_t *volume,
                          const size_t *dst_offsets, const size_t *src_offsets,
                          const size_t *dst_dims, const size_t *src_dims)
    : m_dst (as_address (dst)), m_src (as_address (src)), m_valid (rank > 0)
{
  if (!m_valid)
    return;
  auto times = [&] (size_t a, size_t b) {
    size_t product;
    m_valid &= !__builtin_mul_overflow (a, b, &product);
    return product;
  };

  m_row_size = times (element_size, volume[rank - 1]);
  m_axes.resize (rank - 1);
  size_t dst_stride = element_size, src_stride = element_size;
  for (int i = rank - 1; i >= 0; i--)
    {
      m_dst += times (dst_stride, dst_offsets[i]);
      m_src += times (src_stride, src_offsets[i]);
      if (i > 0)
        {
          dst_stride = times (dst_stride, dst_dims[i]);
          src_stride = times (src_stride, src_dims[i]);
          m_axes[i - 1] = { volume[i - 1], dst_stride, src_stride };
        }
    }
}

bool
memory_copy::copy_between_vendors (uintptr_t dst, uintptr_t src) const
{
  const size_t chunk = std::min<size_t> (m_row_size, 16 << 20);
  const auto buffer = std::make_unique_for_overwrite<char[]> (chunk);
  for (size_t done = 0; done < m_row_size; done += chunk)
    {
      const size_t size = std::min (chunk, m_row_size - done);
      if (!m_from->env.calls.dev2host (m_from->env.ord, buffer.get (),
                                       as_pointer (src + done), size)
          || !m_to->env.calls.host2dev (m_to->env.ord, as_pointer (dst + done),
                                        buffer.get (), size))
        return false;
    }
  return true;
}

/* With a QUEUE, the copy may only have been started.  */
bool
memory_copy::copy_row (uintptr_t dst, uintptr_t src,
                       goacc_asyncqueue *queue) const
{
  const gomp_offload_copy row
      = { as_pointer (dst), as_pointer (src), m_row_size };
  if (!carrier ())
    {
      if (m_filler)
        std::memset (row.dst, *m_filler, row.size);
      else
        std::memmove (row.dst, row.src, row.size);
      return true;
    }

  const plugin_calls &calls = carrier ()->env.calls;
  const int ord = carrier ()->env.ord;
  if (m_filler)
    return calls.memset (ord, row.dst, *m_filler, row.size);
  if (!m_from)
    return queue ? calls.upload (queue, row)
                 : calls.host2dev (ord, row.dst, row.src, row.size);
  if (!m_to)
    return queue ? calls.download (queue, row)
                 : calls.dev2host (ord, row.dst, row.src, row.size);
  if (&m_from->env.calls != &calls)
    return copy_between_vendors (dst, src);
  return calls.copy_across (ord, m_from->env.ord, row, queue);
}

/* Offers the plugin a box of two or three dimensions.  Gives 1 if it has been
   copied, 0 on failure, and -1 if it must be copied row by row. */
int
memory_copy::copy_in_plugin (std::span<const axis> axes, uintptr_t dst,
                             uintptr_t src) const
{
  const axis &rows = axes.back ();
  if (axes.size () > 2 || !carrier () || (m_to && m_from && m_to != m_from)
      || m_row_size > std::min (rows.dst_stride, rows.src_stride))
    return -1;

  const bool flat = axes.size () == 1;
  return carrier ()->env.calls.memcpy3d (
      m_to ? m_to->env.ord : -1, m_from ? m_from->env.ord : -1, m_row_size,
      rows.count, flat ? 1 : axes[0].count, as_pointer (dst), 0, 0, 0,
      rows.dst_stride, flat ? rows.count : axes[0].dst_stride / rows.dst_stride,
      as_pointer (src), 0, 0, 0, rows.src_stride,
      flat ? rows.count : axes[0].src_stride / rows.src_stride);
}

bool
memory_copy::copy (std::span<const axis> axes, uintptr_t dst, uintptr_t src,
                   goacc_asyncqueue *queue) const
{
  if (m_row_size == 0)
    return true;
  if (axes.empty ())
    return copy_row (dst, src, queue);
  if (int answer = copy_in_plugin (axes, dst, src); answer >= 0)
    return answer;

  for (size_t i = 0; i < axes[0].count; i++)
    if (!copy (axes.subspan (1), dst + i * axes[0].dst_stride,
               src + i * axes[0].src_stride, queue))
      return false;
  return true;
}

int
memory_copy::run (int dst_number, int src_number)
{
  if (!choose_devices (dst_number, src_number))
    return EINVAL;
  /* Observers hear only of a plain copy to or from the host.  */
  const bool is_plain = m_axes.empty () && !m_filler && !m_to != !m_from;
  const copy_event seen
      = { !m_from, range::of (m_from ? m_dst : m_src, m_row_size),
          m_from ? m_src : m_dst };
  if (is_plain)
    notify<&observer::begin_copy> (*carrier (), seen);
  const bool copied = copy (m_axes, m_dst, m_src, nullptr);
  if (is_plain)
    notify<&observer::end_copy> (*carrier (), seen);
  return copied ? 0 : EINVAL;
}

void
memory_copy::run_or_die (goacc_asyncqueue *queue) const
{
  if (!copy (m_axes, m_dst, m_src, queue)
      || (queue && !carrier ()->env.calls.openacc_async_synchronize (queue)))
    carrier ()->fail (failure ("omp_target_%s failed", m_filler ? "memset"
                                                       : m_axes.empty ()
                                                           ? "memcpy"
                                                           : "memcpy_rect"));
}

class memory_copy::deferred final : public job
{
public:
  explicit deferred (const memory_copy &what)
      : job (*what.carrier ()), m_copy (what)
  {
  }

  bool
  start () override
  {
    return true;
  }

  void
  resume () override
  {
    const plugin_calls &calls = m_device.env.calls;
    goacc_asyncqueue *queue = calls.lease_queue (m_device.env.ord);
    if (!queue)
      m_device.fail (reported_failure ());
    m_copy.run_or_die (queue);
    calls.return_queue (queue);
    complete ();
  }

private:
  const memory_copy m_copy;
};

int
memory_copy::run_as_task (int dst_number, int src_number, int depend_count,
                          gomp_depend_object *depend_list)
{
  if (!choose_devices (dst_number, src_number))
    return EINVAL;

  const std::span dependences (depend_list,
                               depend_list ? std::max (depend_count, 0) : 0);
  /* libgomp's long form: zero, the total, three counts of plain dependences,
     and then the objects.  */
  std::vector<void *> list = { nullptr, as_pointer (dependences.size ()),
                               nullptr, nullptr, nullptr };
  for (gomp_depend_object &each : dependences)
    list.push_back (&each);
  void **depend = dependences.empty () ? nullptr : list.data ();

  /* Outside a team, the program may end before a copy to or from its stack.  */
  const bool uses_stack
      = possible_locals ().contains (range::of (m_to ? m_src : m_dst, 1));
  const bool on_device = carrier () && can_defer (*carrier (), depend, false)
                         && (in_team () || !uses_stack);
  /* The checker guards memory from threads of ours too.  */
  if (on_device && !may_be_dropped_unseen (depend, false)
      && !checker_attends ())
    defer (std::make_unique<deferred> (*this), depend);
  else if (on_device || !carrier ())
    defer_on_host ([copy = *this] { copy.run_or_die (nullptr); }, depend);
  else if (await_dependences (depend, false))
    run_or_die (nullptr);
  return 0;
}

} // namespace gomp::target
