#include "plugin/gcn/image/image.h"

#include "base/libgomp-version.h"
#include "base/trace.h"
#include "plugin/gcn/device.h"
#include "plugin/gcn/fault.h"
#include "plugin/gcn/image/descriptor.h"
#include "plugin/gcn/image/lanes.h"
#include "plugin/gcn/image/team-size.h"
#include "plugin/gcn/kernel.h"
#include "plugin/image/indirect.h"

#include <algorithm>

namespace gomp::plugin::gcn
{

namespace
{

constexpr unsigned device_format = 3;
constexpr unsigned first_lib_format_with_indirect_count = 3;

template <typename T>
result<T>
symbol_info (hsa_executable_symbol_t symbol,
             hsa_executable_symbol_info_t attribute)
{
  return HSA_GET (T, hsa_executable_symbol_get_info, symbol, attribute);
}

class hsa_image final : public native_image
{
public:
  hsa_image (hsa_device &device, code_object code)
      : m_device (device), m_code (code)
  {
    function_table = ".offload_func_table";
    indirect_table = ".offload_ind_func_table";
  }

  /* Until the heap is gone, another thread may write its variables.  */
  ~hsa_image () override
  {
    m_heap.reset ();
    if (m_executable.handle)
      runtime.hsa_executable_destroy (m_executable);
    if (m_reader.handle)
      runtime.hsa_code_object_reader_destroy (m_reader);
  }

  status load_code (std::span<const kernel_needs>);
  status make_heap ();
  status make_counts ();
  status add_kernel (const image_header::entry &, const kernel_needs &);
  status add_variables (unsigned count);
  std::vector<hsa_kernel *> all_kernels ();
  void note_idle_lanes ();

  result<addr_pair> find (const char *name) override;
  status index_indirect_functions (std::span<const uint64_t> list,
                                   void *copy) override;

  status
  after_constructors () override
  {
    return m_heap ? m_heap->after_constructors () : status{};
  }

  /* Every launch has a console to call through.  */
  result<bool>
  allow_host_calls () override
  {
    if (m_has_host_regions)
      GOMP_CHECK (m_device.queues ().prepare_fences ());
    return m_has_host_regions;
  }

private:
  result<hsa_executable_symbol_t> symbol (const char *name);
  result<addr_pair> find_local (const char *name);

  status
  upload (void *dst, const void *src, size_t size)
  {
    return m_device.copy (copy_request{ direction::to_device, dst, src, size });
  }

  hsa_device &m_device;
  const code_object m_code;
  /* What the reader is given instead.  */
  std::string m_changed_code{ m_code.bytes, m_code.size };
  std::optional<team_counts> m_first_counts;
  hsa_code_object_reader_t m_reader = {};
  hsa_executable_t m_executable = {};
  std::optional<image_heap> m_heap;
  pool_block m_counts, m_indirect_index;
  bool m_has_host_regions = false;
};

status
hsa_image::load_code (std::span<const kernel_needs> needs)
{
  const gpu &target = m_device.hardware ();
  const Elf64_Ehdr header = m_code.header ().value_or (Elf64_Ehdr{});
  GOMP_CHECK (check_compatible (header, *target.model, target.target));

  if (std::ranges::any_of (needs, [this] (const kernel_needs &each) {
        return m_device.plan ().may_cut_teams (each);
      }))
    bound_teams (m_code, *target.model, m_changed_code);
  if (m_device.config ().overlap)
    m_first_counts
        = give_launches_own_counts (m_code, *target.model, m_changed_code);
  GOMP_CHECK (HSA (hsa_code_object_reader_create_from_memory,
                   m_changed_code.data (), m_code.size, &m_reader));
  GOMP_CHECK (HSA (hsa_executable_create_alt, target.profile,
                   HSA_DEFAULT_FLOAT_ROUNDING_MODE_DEFAULT, nullptr,
                   &m_executable));
  GOMP_CHECK (
      explain_refusal (HSA (hsa_executable_load_agent_code_object, m_executable,
                            target.agent, m_reader, nullptr, nullptr),
                       header, *target.model));
  return call_blocking (
      [this] { return HSA (hsa_executable_freeze, m_executable, nullptr); });
}

std::vector<hsa_kernel *>
hsa_image::all_kernels ()
{
  std::vector<hsa_kernel *> all;
  for (const auto *list : { &constructors, &destructors, &kernels })
    for (const auto &each : *list)
      all.push_back (static_cast<hsa_kernel *> (each.get ()));
  return all;
}

status
hsa_image::make_heap ()
{
  const std::vector<hsa_kernel *> users = all_kernels ();
  const bool allocates
      = std::ranges::any_of (users, [] (const hsa_kernel *each) {
          return !each->runs_alone && each->needs.code.uses_heap;
        });
  m_heap.emplace (m_device, image_heap::variables{
                                GOMP_TRY (find_local ("__heap_ptr")).start,
                                GOMP_TRY (find_local ("__heap_end")).start,
                                GOMP_TRY (find_local ("__malloc_av_")).start });
  for (hsa_kernel *each : users)
    each->heap = &*m_heap;
  return m_heap->open (allocates);
}

status
hsa_image::make_counts ()
{
  if (!m_first_counts)
    return {};
  const std::vector<team_counts> table (launcher::most, *m_first_counts);
  const size_t size = table.size () * sizeof table[0];
  m_counts.reset (GOMP_TRY (m_device.allocate (size)));
  for (hsa_kernel *each : all_kernels ())
    each->counts = static_cast<team_counts *> (m_counts.get ());
  return upload (m_counts.get (), table.data (), size);
}

/* Its handle is zero if there is none.  */
result<hsa_executable_symbol_t>
hsa_image::symbol (const char *name)
{
  hsa_executable_symbol_t found = {};
  hsa_status_t code = runtime.hsa_executable_get_symbol_by_name (
      m_executable, name, &m_device.hardware ().agent, &found);
  if (code != HSA_STATUS_ERROR_INVALID_SYMBOL_NAME)
    GOMP_CHECK (to_status ("hsa_executable_get_symbol_by_name", code));
  return found;
}

/* ROCr knows only the exported symbols.  The others lie at a known distance
   from a kernel that every image has.  */
result<addr_pair>
hsa_image::find_local (const char *name)
{
  constexpr const char *anchor_name = "_init_array.kd";
  const auto wanted = m_code.find (STT_OBJECT, name),
             anchor = m_code.find (STT_OBJECT, anchor_name);
  hsa_executable_symbol_t loaded = GOMP_TRY (symbol (anchor_name));
  if (!wanted || !anchor || !loaded.handle)
    return addr_pair{ 0, 0 };

  uintptr_t start = GOMP_TRY (symbol_info<uint64_t> (
                        loaded, HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT))
                    - anchor->address + wanted->address;
  return addr_pair{ start, start + wanted->size };
}

result<addr_pair>
hsa_image::find (const char *name)
{
  hsa_executable_symbol_t found = GOMP_TRY (symbol (name));
  if (!found.handle)
    return find_local (name);
  auto start = GOMP_TRY (symbol_info<uint64_t> (
      found, HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_ADDRESS));
  auto size = GOMP_TRY (
      symbol_info<uint32_t> (found, HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_SIZE));

  /* GCC gives its tables no size, so all we know is where the image ends.  */
  if (size == 0)
    return addr_pair{
      start,
      GOMP_TRY (m_device.foreign_range (reinterpret_cast<void *> (start))).end
    };
  return addr_pair{ start, start + size };
}

/* A region that runs on the host is listed for its address alone.  */
bool
runs_on_host (const image_header::entry &entry)
{
  return strstr (entry.name, "nohost");
}

std::vector<kernel_needs>
find_needs (const code_object &code,
            std::span<const image_header::entry> entries)
{
  const call_graph calls (code);
  const bool calls_host
      = std::ranges::any_of (entries, [&] (const image_header::entry &each) {
          return runs_on_host (each)
                 && !code.find (STT_OBJECT, format ("%s.kd", each.name));
        });
  std::vector<kernel_needs> found;
  for (const image_header::entry &each : entries)
    found.push_back (
        { .vector_registers = unsigned (std::max (each.vector_registers, 0)),
          .lds_bytes = 0,
          .calls_host = calls_host,
          .code = calls.needs_of (each.name),
          .fixed_workers = each.dims[GOMP_DIM_WORKER] > 0 });
  return found;
}

status
hsa_image::add_kernel (const image_header::entry &entry,
                       const kernel_needs &needs)
{
  auto found = GOMP_TRY (symbol (format ("%s.kd", entry.name).c_str ()));
  auto code = std::make_unique<hsa_kernel> (m_device.plan (), entry.name);
  std::string_view name = entry.name;
  code->needs = needs;
  code->never_returns = !needs.code.ends;
  if (!found.handle)
    {
      if (!runs_on_host (entry))
        return failure ("the offload image is damaged: it lacks the kernel %s",
                        entry.name);
      m_has_host_regions = true;
      kernels.push_back (std::move (code));
      return {};
    }

  code->object = GOMP_TRY (
      symbol_info<uint64_t> (found, HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT));
  code->private_bytes = GOMP_TRY (symbol_info<uint32_t> (
      found, HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_PRIVATE_SEGMENT_SIZE));
  code->needs.lds_bytes = GOMP_TRY (symbol_info<uint32_t> (
      found, HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_GROUP_SEGMENT_SIZE));
  code->built_in = entry.dims;

  auto &list = name == "_init_array"   ? constructors
               : name == "_fini_array" ? destructors
                                       : kernels;
  code->runs_alone = &list != &kernels;
  list.push_back (std::move (code));
  return {};
}

/* Every image has the kernel _fini_array.  It runs the functions of that
   section, and those that atexit has been given.  */
bool
has_nothing_to_destroy (const code_object &code)
{
  const auto start = code.find (STT_NOTYPE, "__fini_array_start"),
             end = code.find (STT_NOTYPE, "__fini_array_end");
  return start && end && start->address == end->address
         && !code.find (STT_FUNC, "__register_exitproc");
}

status
hsa_image::add_variables (unsigned count)
{
  if (count == 0)
    return {};

  /* The table gives each one's address and size.  */
  size_t size = count * sizeof (addr_pair);
  addr_pair table = GOMP_TRY (find (".offload_var_table"));
  if (table.end - table.start < size)
    return failure ("the offload image is damaged: it should list %u variables",
                    count);
  variables.resize (count);
  GOMP_CHECK (m_device.copy (
      copy_request{ direction::to_host, variables.data (),
                    reinterpret_cast<void *> (table.start), size }));
  for (addr_pair &each : variables)
    each.end += each.start;
  return {};
}

void
hsa_image::note_idle_lanes ()
{
  std::set<std::string_view> names;
  for (const auto &each : kernels)
    names.insert (each->name ());
  names = one_lane_kernels (m_code, names);
  for (const auto &each : kernels)
    each->uses_one_lane = names.contains (each->name ());
}

/* The device's pointer to the table is local, so it is found by its distance
   from a global.  Without it, the device is left to build the table.  */
status
hsa_image::index_indirect_functions (std::span<const uint64_t> list, void *copy)
{
  addr_pair pointer = GOMP_TRY (find_local ("indirect_htab"));
  if (pointer.end - pointer.start != sizeof (void *))
    {
      trace ("leaving the table of indirect functions to the first kernel");
      return {};
    }

  std::vector<uint64_t> table
      = make_table_of_pointers (list, reinterpret_cast<uintptr_t> (copy));
  size_t size = table.size () * sizeof table[0];
  void *block = GOMP_TRY (m_device.allocate (size));
  m_indirect_index.reset (block);
  GOMP_CHECK (upload (block, table.data (), size));

  trace ("built the table of %zu indirect functions", list.size () / 2);
  return upload (reinterpret_cast<void *> (pointer.start), &block,
                 sizeof block);
}

} // namespace

result<std::unique_ptr<native_image>>
load_image (hsa_device &device, unsigned version, const void *data)
{
  GOMP_CHECK (check_image_version (version, device_format));

  const auto &header = *static_cast<const image_header *> (data);
  GOMP_CHECK (header.check ());
  auto image = std::make_unique<hsa_image> (device, *header.code);
  const unsigned *count = header.counts;
  if (gomp_version_lib (version) >= first_lib_format_with_indirect_count)
    image->indirect_count = *count++;

  const std::span entries (header.kernels, header.kernel_count);
  const std::vector<kernel_needs> needs = find_needs (*header.code, entries);
  GOMP_CHECK (image->load_code (needs));
  for (size_t n = 0; n < entries.size (); n++)
    GOMP_CHECK (image->add_kernel (entries[n], needs[n]));
  GOMP_CHECK (image->make_heap ());
  GOMP_CHECK (image->make_counts ());
  GOMP_CHECK (image->add_variables (*count));
  image->nothing_to_destroy = has_nothing_to_destroy (*header.code);
  if (trace::on () && trace::active ().wants_times ())
    image->note_idle_lanes ();
  return image;
}

} // namespace gomp::plugin::gcn
