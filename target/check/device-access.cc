#include "target/check/device-access.h"

#include "base/loaded-object.h"
#include "target/map/data-environment.h"

namespace gomp::target
{

device_access::device_access (data_environment &env) : m_env (env)
{
  if (const auto plugin
      = loaded_object::holding (reinterpret_cast<void *> (env.calls.alloc)))
    {
      m_half = reinterpret_cast<decltype (m_half)> (
          plugin->find ("GOMP_OFFLOAD_check_half"));
      m_copy = reinterpret_cast<decltype (m_copy)> (
          plugin->find ("GOMP_OFFLOAD_check_copy"));
    }
}

check::device_half
device_access::half () const
{
  return m_half ? m_half (m_env.ord) : check::device_half{};
}

void *
device_access::allocate (size_t size) const
{
  return m_env.calls.alloc (m_env.ord, size);
}

void
device_access::free (void *block) const
{
  m_env.calls.free (m_env.ord, block);
}

void
device_access::read (void *to, range device) const
{
  m_copy (m_env.ord, false, to, as_pointer (device.start), device.size ());
}

const unsigned char *
device_access::view (range device) const
{
  unsigned char *window = half ().window;
  if (!window)
    {
      m_buffer.resize (check::window_size);
      window = m_buffer.data ();
    }
  read (window, device);
  return window;
}

void
device_access::write (range device, const void *from) const
{
  m_copy (m_env.ord, true, as_pointer (device.start), from, device.size ());
}

void
device_access::fill (range device, unsigned char value) const
{
  const std::vector part (std::min (device.size (), check::window_size), value);
  for (uintptr_t at = device.start; at < device.end; at += part.size ())
    write (range::of (at, part.size ()).clipped_to (device), part.data ());
}

} // namespace gomp::target
