/* The nodes of the machine, their memories and their links.  */

#include "emulator/gcn/thunk/driver.h"

#include <algorithm>
#include <string_view>
#include <unistd.h>

using namespace emulator;
using namespace emulator::gcn;
using namespace emulator::gcn::thunk;

namespace
{

constexpr unsigned simds_per_cu = 4;

const settings &
config ()
{
  return the_machine ().config;
}

bool
is_empty_cpu (u32 node)
{
  using enum settings::position;
  return config ().empty_cpu == (node == 0 ? first : last) && !is_gpu (node);
}

HsaMemoryProperties
bank (HSA_HEAPTYPE type, u64 size, u64 address = 0)
{
  HsaMemoryProperties b = {};
  b.HeapType = type;
  b.SizeInBytes = size;
  b.VirtualBaseAddress = address;
  return b;
}

std::vector<HsaMemoryProperties>
banks_of (u32 node)
{
  u64 host_memory = sysconf (_SC_PHYS_PAGES) * sysconf (_SC_PAGESIZE);

  /* The runtime cannot cope with more than this.  */
  host_memory = std::min (host_memory, u64 (1) << 40);
  if (!is_gpu (node))
    return { bank (HSA_HEAPTYPE_SYSTEM,
                   is_empty_cpu (node) ? 0 : host_memory) };
  return { bank (HSA_HEAPTYPE_FRAME_BUFFER_PRIVATE, u64 (config ().memory_mib)
                                                        << 20),
           bank (HSA_HEAPTYPE_GPU_LDS, lds_size, lds_aperture),
           bank (HSA_HEAPTYPE_GPU_SCRATCH, aperture_size, scratch_aperture) };
}

std::vector<HsaIoLinkProperties>
links_of (u32 node)
{
  std::vector<HsaIoLinkProperties> links;
  for (u32 other = 0; other < node_count (); other++)
    {
      bool peers = is_gpu (node) && is_gpu (other);
      if (other == node
          || (peers && !config ().may_reach (gpu_of (node), gpu_of (other))))
        continue;
      bool xgmi = peers && config ().xgmi;
      bool far = peers || is_empty_cpu (node) || is_empty_cpu (other);
      HsaIoLinkProperties &link = links.emplace_back ();
      link.IoLinkType = xgmi ? HSA_IOLINK_TYPE_XGMI : HSA_IOLINKTYPE_PCIEXPRESS;
      link.NodeFrom = node;
      link.NodeTo = other;
      link.Weight = xgmi ? 15 : far ? 40 : 20;
    }
  return links;
}

/* No cache is emulated, but HIP insists on hearing of one.  */
std::vector<HsaCacheProperties>
caches_of (u32 node)
{
  HsaCacheProperties cache = {};
  cache.CacheLevel = 1;
  cache.CacheSize = 16 << 10;
  cache.CacheLineSize = 64;
  cache.CacheType.ui32.Data = cache.CacheType.ui32.HSACU = 1;
  return std::vector (is_gpu (node), cache);
}

/* GPUs that XGMI joins form a hive, which the first of them names.  */
u64
hive_of (unsigned gpu)
{
  unsigned first = 0;
  while (!config ().may_reach (first, gpu))
    first++;
  return config ().xgmi ? first + 1 : 0;
}

void
describe_gpu (unsigned gpu, HsaNodeProperties &p)
{
  p.EngineId.ui32.Major = 9;
  p.EngineId.ui32.Stepping = unsigned (config ().isa);
  p.Capability.ui32.DoorbellType = 2;
  p.Capability.ui32.SRAM_EDCSupport = config ().isa >= processor::gfx908;
  p.VendorId = 0x1002;
  p.FamilyID = 141;
  p.LocationId = (gpu + 1) << 8;
  p.KFDGpuID = p.UniqueID = gpu + 1;
  p.HiveID = hive_of (gpu);

  p.NumXcc = p.NumShaderBanks = p.NumArrays = 1;
  p.NumCUPerArray = config ().compute_units;
  p.NumSIMDPerCU = simds_per_cu;
  p.NumFComputeCores = config ().compute_units * simds_per_cu;
  p.MaxWavesPerSIMD = 8;
  p.MaxSlotsScratchCU = 32;
  p.WaveFrontSize = 64;
  p.LDSSizeInKB = lds_size / 1024;
  p.LocalMemSize = u64 (config ().memory_mib) << 20;
  p.MaxEngineClockMhzFCompute = 1000;

  p.NumCpQueues = 24;
  p.NumSdmaEngines = 2;
  p.NumSdmaXgmiEngines = config ().xgmi ? 2 : 0;
  p.NumSdmaQueuesPerEngine = 8;
}

/* Copies up to COUNT of the items that LIST gives for NODE to RESULT.  */
template <typename T>
HSAKMT_STATUS
copy_out (std::vector<T> (*list) (u32), u32 node, u32 count, T *result)
{
  if (node >= node_count ())
    return HSAKMT_STATUS_INVALID_NODE_UNIT;
  std::vector<T> items = list (node);
  std::copy_n (items.begin (), std::min<size_t> (count, items.size ()), result);
  return HSAKMT_STATUS_SUCCESS;
}

} // namespace

unsigned
thunk::cpu_count ()
{
  return config ().empty_cpu == settings::position::none ? 1 : 2;
}

unsigned
thunk::node_count ()
{
  return cpu_count () + config ().gpus;
}

HSAKMT_STATUS
hsaKmtAcquireSystemProperties (HsaSystemProperties *properties)
{
  *properties = {};
  properties->NumNodes = node_count ();
  return HSAKMT_STATUS_SUCCESS;
}

HSAKMT_STATUS
hsaKmtGetNodeProperties (HSAuint32 node, HsaNodeProperties *p)
{
  if (node >= node_count ())
    return HSAKMT_STATUS_INVALID_NODE_UNIT;
  *p = {};
  p->NumMemoryBanks = banks_of (node).size ();
  p->NumIOLinks = links_of (node).size ();
  p->NumCaches = caches_of (node).size ();
  std::string_view name = is_gpu (node) ? "Emulated GPU" : "Host CPU";
  std::copy (name.begin (), name.end (), p->MarketingName);
  if (is_gpu (node))
    describe_gpu (gpu_of (node), *p);
  else
    p->NumCPUCores = sysconf (_SC_NPROCESSORS_ONLN);
  return HSAKMT_STATUS_SUCCESS;
}

HSAKMT_STATUS
hsaKmtGetNodeMemoryProperties (HSAuint32 node, HSAuint32 count,
                               HsaMemoryProperties *banks)
{
  return copy_out (banks_of, node, count, banks);
}

HSAKMT_STATUS
hsaKmtGetNodeCacheProperties (HSAuint32 node, HSAuint32, HSAuint32 count,
                              HsaCacheProperties *caches)
{
  return copy_out (caches_of, node, count, caches);
}

HSAKMT_STATUS
hsaKmtGetNodeIoLinkProperties (HSAuint32 node, HSAuint32 count,
                               HsaIoLinkProperties *links)
{
  return copy_out (links_of, node, count, links);
}

/* Images are not emulated, but HIP has ROCr work out their layouts as it
   starts. This is the arrangement of a Vega 10's memory.  */
HSAKMT_STATUS
hsaKmtGetTileConfig (HSAuint32, HsaGpuTileConfig *tiles)
{
  *tiles = {};
  tiles->GbAddrConfig = 0x2a114042;
  return HSAKMT_STATUS_SUCCESS;
}
