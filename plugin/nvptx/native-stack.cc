#include "plugin/nvptx/native-stack.h"

#include "plugin/nvptx/context.h"

#include <algorithm>

namespace gomp::plugin::nvptx
{

static constexpr size_t drivers_default = 1 << 10;

/* If there is no room, the kernel that needs it may never be launched.  A limit
   that others have set is never lowered.  */
status
native_stack::raise (size_t bytes)
{
  GOMP_CHECK (CUDA (cuCtxGetLimit, &m_size, CU_LIMIT_STACK_SIZE));
  if (m_size != m_for_recursion)
    m_least = std::max (m_least, m_size);
  if (bytes > m_size && CUDA (cuCtxSetLimit, CU_LIMIT_STACK_SIZE, bytes).ok ())
    return CUDA (cuCtxGetLimit, &m_size, CU_LIMIT_STACK_SIZE);
  return {};
}

status
native_stack::provide (CUfunction function, const ptx::kernel_traits &traits)
{
  int local_bytes = 0;
  GOMP_CHECK (CUDA (cuFuncGetAttribute, &local_bytes,
                    CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES, function));

  std::lock_guard guard (m_lock);
  m_most_local_bytes = std::max<size_t> (m_most_local_bytes, local_bytes);
  size_t wanted = m_expects_host_calls ? m_most_local_bytes : 0;
  if (traits.native_stack && !m_is_chosen)
    wanted = std::max (wanted, drivers_default + traits.native_stack);
  m_least = std::max (m_least, wanted);
  if (traits.recurses && !m_is_chosen)
    m_can_grow = true;
  return wanted ? raise (wanted) : status ();
}

/* The first launch of a kernel that needs more local memory than any before it
   waits until the GPU is idle, and holds up all copies meanwhile.  A kernel
   that is calling the host would never end.  So once there can be such a
   kernel, the memory grows when code is loaded.  */
status
native_stack::expect_host_calls ()
{
  std::lock_guard guard (m_lock);
  m_expects_host_calls = true;
  m_least = std::max (m_least, m_most_local_bytes);
  return raise (m_most_local_bytes);
}

/* The limit is not a round number, so that one which the program sets later can
   be told from it.  */
result<size_t>
native_stack::take (size_t most)
{
  constexpr size_t most_for_recursion = 64 << 10, step = 256, alignment = 16;
  const size_t share = std::min (most / m_lanes & -step, most_for_recursion);
  const relaxed_capture meanwhile;
  std::lock_guard guard (m_lock);
  GOMP_CHECK (raise (share - std::min (share, alignment)));
  m_for_recursion = m_size;
  return (m_size - std::min (m_size, m_least)) * m_lanes;
}

/* The driver raises the limit again for a kernel that it knows to need more. */
result<bool>
native_stack::give_back ()
{
  const relaxed_capture meanwhile;
  std::lock_guard guard (m_lock);
  GOMP_CHECK (raise (0));
  if (m_size > m_least)
    {
      GOMP_CHECK (CUDA (cuCtxSetLimit, CU_LIMIT_STACK_SIZE, m_least));
      m_size = m_least;
    }
  m_for_recursion = 0;
  return true;
}

size_t
native_stack::size ()
{
  std::lock_guard guard (m_lock);
  return m_size;
}

} // namespace gomp::plugin::nvptx
