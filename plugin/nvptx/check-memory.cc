#include "plugin/nvptx/check-memory.h"

#include "plugin/abi/entry.h"
#include "plugin/nvptx/device.h"

namespace gomp::plugin::nvptx
{

check_memory::~check_memory ()
{
  if (half.root)
    driver.cuMemFree (as_address (half.root));
  if (half.findings)
    driver.cuMemFreeHost (const_cast<uint64_t *> (half.findings));
}

result<check_memory::addresses>
check_memory::provide ()
{
  static constinit std::atomic<uint64_t> serials;
  if (!half.serial)
    {
      CUdeviceptr root = 0;
      void *findings = nullptr;
      GOMP_CHECK (CUDA (cuMemAlloc, &root, pointer_size));
      half.root = as_pointer (root);
      GOMP_CHECK (CUDA (cuMemsetD8, root, 0, pointer_size));
      GOMP_CHECK (CUDA (
          cuMemHostAlloc, &findings,
          check::finding_slots * sizeof (uint64_t) + check::window_size, 0));
      half.findings = static_cast<uint64_t *> (findings);
      half.window = static_cast<unsigned char *> (findings)
                    + check::finding_slots * sizeof (uint64_t);
      std::fill_n (half.findings, check::finding_slots, 0);
      half.serial = ++serials;
    }
  return addresses{ half.root, half.findings };
}

} // namespace gomp::plugin::nvptx

gomp::check::device_half
GOMP_OFFLOAD_check_half (int ord)
{
  using namespace gomp::plugin;
  gomp::result<device *> found = find_device (ord);
  return found.ok () ? static_cast<nvptx::cuda_device &> (*(*found)->native)
                           .checks ()
                           .half
                     : gomp::check::device_half{};
}
