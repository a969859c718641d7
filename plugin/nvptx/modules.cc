#include "plugin/nvptx/modules.h"

#include "base/range.h"
#include "base/threads.h"
#include "plugin/abi/client.h"
#include "plugin/nvptx/device.h"

#include <atomic>
#include <fstream>
#include <thread>
#include <unistd.h>

namespace gomp::plugin::nvptx
{

/* Each kernel's module has its own copy of the functions that it calls.  One
   batch compiles at most this many times the image's code, so the work at load
   time grows no faster than the image.  */
static constexpr size_t most_copies = 4, small_image = 100'000;

/* The first region waits for one batch, so that has no more kernels.  */
static constexpr size_t most_kernels = 256;

struct image_modules::compilation
{
  size_t index;
  ptx::launch_limits limits = {};
  unsigned lanes = 0;

  ptx::kernel_module made = {};
  binary code = {};
};

/* Runs JOBS on as many cores as the process may use, and gives any failure.  */
static status
run_together (cuda_device &device,
              std::span<const std::function<status ()>> jobs)
{
  constexpr size_t most_threads = 32;
  std::vector<status> outcomes (jobs.size ());
  std::atomic<size_t> next = 0;
  auto work = [&] {
    for (size_t i; (i = next++) < jobs.size ();)
      if (outcomes[i] = device.bind (); outcomes[i].ok ())
        outcomes[i] = jobs[i]();
  };

  /* The caller's own stack may be too small for a compiler.  */
  constexpr size_t stack_size = 8 << 20;
  std::vector<thread> helpers;
  while (helpers.size ()
         < std::min<size_t> ({ jobs.size (), most_threads,
                               std::thread::hardware_concurrency () }))
    if (result<thread> started
        = start_thread ("gomp-compile", work, stack_size);
        started.ok ())
      helpers.push_back (*started);
    else
      break;
  if (helpers.empty ())
    work ();
  for (thread &each : helpers)
    each.join ();

  for (const status &each : outcomes)
    GOMP_CHECK (each);
  return {};
}

static status
dump (const std::string &name, std::span<const std::string_view> pieces)
{
  const std::string folder = ptx_dump_folder ();
  static std::atomic<unsigned> serial;
  for (std::string_view text : folder.empty () ? pieces.first (0) : pieces)
    {
      const std::string path = format ("%s/%d-%u-%.100s.ptx", folder.c_str (),
                                       getpid (), serial++, name.c_str ());
      if (!(std::ofstream (path) << text << std::flush))
        return failure ("cannot write %s, in the folder of GOMP_NVPTX_DUMP",
                        path.c_str ());
    }
  return {};
}

bool
image_modules::is_strict () const
{
  return m_device.config ().nvptx_rewrite == rewriting::strict;
}

bool
image_modules::has_own_module (size_t index) const
{
  return m_code && m_code->obstacle (index).empty ();
}

status
image_modules::write (const loaded_module &module, const char *name,
                      const void *value, size_t size)
{
  const addr_pair range = GOMP_TRY (module.find (name));
  if (size == 0 || range.end - range.start < size)
    return {};
  /* The copy may return before it has landed, and kernels use other streams. */
  GOMP_CHECK (CUDA (cuMemcpyHtoD, range.start, value, size));
  return CUDA (cuStreamSynchronize, nullptr);
}

/* The code leaves registers for blocks of so many LANES.  */
result<binary>
image_modules::link_text (std::span<const std::string_view> pieces,
                          const std::string &name, unsigned lanes,
                          bool &refused) const
{
  constexpr unsigned register_unit = 8, most_registers = 255;
  std::optional<unsigned> registers;
  /* Each quarter of the registers serves whole warps.  */
  lanes = align_up (lanes, 4 * warp_size);
  if (const unsigned all = m_device.limits ().registers_per_multiprocessor;
      lanes * most_registers > all)
    registers = all / lanes & -register_unit;
  GOMP_CHECK (dump (name, pieces));
  return link (pieces, { m_device.config ().nvptx_jit_level, registers },
               refused);
}

result<kernel_version>
image_modules::describe (const loaded_module &module, const char *name,
                         const ptx::kernel_traits &traits)
{
  kernel_version found = { GOMP_TRY (module.find_kernel (name)) };
  GOMP_CHECK (m_device.stacks ().provide (found.function, traits));
  for (auto [attribute, field] :
       { std::pair (CU_FUNC_ATTRIBUTE_NUM_REGS,
                    &found.limits.registers_per_lane),
         { CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK,
           &found.limits.most_lanes_per_block },
         { CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, &found.limits.shared_memory } })
    {
      int value = 0;
      GOMP_CHECK (CUDA (cuFuncGetAttribute, &value, attribute, found.function));
      *field = value;
    }

  constexpr size_t cache_line = 128;
  const size_t usual = m_device.pass_options ().stack_size,
               known = (traits.soft_stack + ptx::library_stack + cache_line - 1)
                       & -cache_line;
  found.limits.stack = traits.has_stacks   ? usual + known
                       : traits.soft_stack ? std::max (usual, known)
                                           : usual;
  found.limits.traits = traits;
  return found;
}

result<kernel_version>
image_modules::find_unlisted (const char *name)
{
  return describe (m_base, name, {});
}

/* A kernel that our passes or the driver cannot take is built as GCC made it.
 */
status
image_modules::compile (compilation &job) const
{
  const char *name = m_names[job.index];
  std::string problem;
  for (bool unchanged : { false, true })
    try
      {
        job.made = unchanged ? m_code->build_unchanged (job.index,
                                                        "could not be rebuilt")
                             : m_code->build (job.index, job.limits,
                                              m_gang_is_warp[job.index]);
        bool refused = false;
        const std::string_view text = job.made.text;
        result<binary> code
            = link_text ({ &text, 1 }, name, job.lanes, refused);
        if (!refused || unchanged || is_strict ())
          {
            job.code = GOMP_TRY (code);
            job.made.text = {};
            return {};
          }
        GOMP_PLUGIN_debug (0, "Leaving the kernel %s as it is: %s\n", name,
                           code.message ());
      }
    catch (const ptx::malformed &error)
      {
        problem = error.what ();
        if (is_strict ())
          break;
        GOMP_PLUGIN_debug (0, "Leaving the kernel %s as it is: %s\n", name,
                           error.what ());
      }
  return failure ("cannot rewrite the kernel %s: %s; GOMP_NVPTX_REWRITE=off "
                  "runs it as it is",
                  name, problem.c_str ());
}

status
image_modules::install (compilation &job)
{
  loaded_module &module = m_modules.emplace_back ();
  GOMP_CHECK (module.load (job.code));
  std::vector<uint64_t> addresses;
  addresses.reserve (job.made.variables.size ());
  for (ptx::symbol each : job.made.variables)
    addresses.push_back (m_addresses.at (each));
  if (!addresses.empty ())
    GOMP_CHECK (write (module, ptx::variable_table, addresses.data (),
                       addresses.size () * sizeof (uint64_t)));

  kernel_version made
      = GOMP_TRY (describe (module, m_names[job.index], job.made.traits));
  made.fitted_to = job.lanes;
  GOMP_PLUGIN_debug (
      0, "Built the kernel %s, with the mapping %s and %u registers\n",
      m_names[job.index], ptx::name_of (made.limits.traits.how),
      made.limits.registers_per_lane);
  m_versions[job.index].push_back (std::move (made));
  return {};
}

/* Compiles those that have no version yet, from FIRST on, until their sizes
   come to BUDGET.  Another job may run BESIDE that, and THEN is done before any
   is loaded.  */
status
image_modules::load_kernels (size_t first, size_t budget, const job &beside,
                             const job &then)
{
  const size_t least_size = batch_size () / most_kernels;
  std::vector<compilation> batch;
  for (size_t index = first, size = 0;
       index < m_names.size () && size <= budget; index++)
    if (has_own_module (index) && m_versions[index].empty ())
      {
        batch.push_back ({ index, { .array_only = !client () } });
        size += std::max (m_code->size (index), least_size);
      }

  std::vector<job> jobs;
  if (beside)
    jobs.push_back (beside);
  for (compilation &each : batch)
    jobs.emplace_back ([this, &each] { return compile (each); });
  GOMP_CHECK (run_together (m_device, jobs));
  if (then)
    GOMP_CHECK (then ());
  for (compilation &each : batch)
    GOMP_CHECK (install (each));
  return {};
}

status
image_modules::load_all_kernels ()
{
  std::lock_guard guard (m_lock);
  return m_code ? load_kernels (0, SIZE_MAX) : status ();
}

status
image_modules::load_base (const ptx::base_module &text, const binary &code)
{
  GOMP_CHECK (m_base.load (code));
  m_takes_replies = text.takes_replies;
  if (m_device.pass_options ().runs (ptx::pass::download))
    m_download = GOMP_TRY (m_base.find_kernel ("__gomp_download"));
  m_ended_blocks = GOMP_TRY (m_base.find ("__gomp_ended_blocks")).start;
  for (const auto &[name, variables] : text.tables)
    {
      std::vector<uint64_t> addresses (variables.size ());
      GOMP_CHECK (CUDA (cuMemcpyDtoH, addresses.data (),
                        GOMP_TRY (m_base.find (name.c_str ())).start,
                        addresses.size () * sizeof (uint64_t)));
      for (size_t i = 0; i < variables.size (); i++)
        m_addresses[variables[i]] = addresses[i];
    }
  return {};
}

/* Gives our own device code its memory.  Without pinned memory for a console,
   that is a PROBLEM.  */
status
image_modules::connect_services (std::string &problem)
{
  if (m_device.config ().check)
    GOMP_CHECK (set (check_memory::addresses::variable,
                     GOMP_TRY (m_device.checks ().provide ())));
  if (GOMP_TRY (m_base.find (console::addresses::variable)).start)
    {
      result<console::addresses> opened
          = m_device.output ().open (m_code->prints ());
      problem = opened.ok () ? "" : opened.message ();
      GOMP_CHECK (set (console::addresses::variable, GOMP_TRY (opened)));
    }
  if (!GOMP_TRY (m_base.find (device_heap::layout::variable)).start)
    return {};
  return set (device_heap::layout::variable,
              GOMP_TRY (m_device.heap ().attach (m_code->allocates ())));
}

/* The base module has the variables, and so is compiled only once.  It must
   suit the largest block that the compiler has fixed for one of its kernels. */
unsigned
image_modules::lanes_of_base (const image_header &header) const
{
  unsigned most = 0;
  for (size_t index = 0; index < header.kernel_count; index++)
    {
      const auto &dims = header.kernels[index].dims;
      const unsigned lanes = std::max<unsigned> (dims[GOMP_DIM_WORKER], 1)
                             * dims[GOMP_DIM_VECTOR];
      if (!has_own_module (index) && lanes <= most_lanes)
        most = std::max (most, lanes);
    }
  return most;
}

/* Loads nothing, and gives the reason as a PROBLEM, if we do not understand
   PIECES or the driver our base module.  */
status
image_modules::load_rewritten (std::span<const std::string_view> pieces,
                               const image_header &header, std::string &problem)
{
  ptx::base_module text;
  try
    {
      m_code = std::make_unique<ptx::image_code> (
          pieces, m_names, std::span (header.variables, header.variable_count),
          m_device.pass_options ());
      text = m_code->base ();
    }
  catch (const ptx::malformed &error)
    {
      problem = error.what ();
      return {};
    }
  if (is_strict () && !m_code->unparsed ().empty ())
    {
      problem = m_code->unparsed ();
      return {};
    }

  binary code;
  auto link_base = [&] () -> status {
    bool refused = false;
    result<binary> linked
        = link_text (std::vector<std::string_view> (text.pieces.begin (),
                                                    text.pieces.end ()),
                     "base", lanes_of_base (header), refused);
    problem = refused ? linked.message () : "";
    code = GOMP_TRY (linked);
    return {};
  };
  const status loaded
      = load_kernels (0, batch_size (), link_base, [&] () -> status {
          GOMP_CHECK (load_base (text, code));
          return connect_services (problem);
        });
  return problem.empty () ? loaded : status ();
}

size_t
image_modules::batch_size () const
{
  return most_copies * m_code->total_size () + small_image;
}

status
image_modules::load (const image_header &header,
                     std::vector<std::string_view> pieces)
{
  for (const image_header::entry &each :
       std::span (header.kernels, header.kernel_count))
    {
      m_names.push_back (each.name);
      m_gang_is_warp.push_back (each.dims[GOMP_DIM_WORKER] == 1
                                && each.dims[GOMP_DIM_VECTOR] == warp_size);
    }
  m_versions.resize (m_names.size ());

  std::string problem;
  const bool rewrites = m_device.config ().nvptx_rewrite != rewriting::off;
  if (!m_device.pass_options ().runs (ptx::pass::heap))
    GOMP_CHECK (m_device.size_drivers_heap ());
  if (rewrites)
    GOMP_CHECK (load_rewritten (pieces, header, problem));
  if (!rewrites || !problem.empty ())
    {
      /* Any fault of the program's own shows in the original text.  */
      m_code.reset ();
      m_download = nullptr;
      m_takes_replies = false;
      bool refused = false;
      const binary code = GOMP_TRY (
          link_text (pieces, "image", lanes_of_base (header), refused));
      if (is_strict ())
        return failure ("cannot rewrite the image: %s", problem.c_str ());
      if (rewrites)
        GOMP_PLUGIN_debug (0, "Linking the PTX untouched: %s\n",
                           problem.c_str ());
      GOMP_CHECK (m_device.size_drivers_heap ());
      GOMP_CHECK (m_base.load (code));
    }

  for (size_t index = 0; index < m_names.size (); index++)
    if (!has_own_module (index))
      {
        const ptx::kernel_traits untouched
            = { .remark = ptx::general_remark (
                    "is in an image that was not rewritten") };
        m_versions[index].push_back (
            GOMP_TRY (describe (m_base, m_names[index],
                                m_code ? m_code->traits (index) : untouched)));
      }
  return {};
}

const kernel_version *
image_modules::find_version (size_t index, ptx::launch_limits limits,
                             unsigned lanes) const
{
  if (lanes > most_lanes || !has_own_module (index))
    lanes = 0;
  for (const kernel_version &each : m_versions[index])
    if (const ptx::launch_limits &allows = each.limits.traits.allows;
        allows.teams >= limits.teams && allows.threads >= limits.threads
        && allows.array_only >= limits.array_only
        && std::max (each.limits.most_lanes_per_block, each.fitted_to) >= lanes)
      return &each;
  return nullptr;
}

/* New versions go last, so the answer never changes.  */
const kernel_version *
image_modules::ready_version (size_t index, ptx::launch_limits limits,
                              unsigned lanes)
{
  const std::unique_lock guard (m_lock, std::try_to_lock);
  return guard ? find_version (index, limits, lanes) : nullptr;
}

result<const kernel_version *>
image_modules::version_for (size_t index, ptx::launch_limits limits,
                            unsigned lanes)
{
  std::lock_guard guard (m_lock);
  if (m_versions[index].empty ())
    GOMP_CHECK (load_kernels (index, batch_size ()));
  if (const kernel_version *found = find_version (index, limits, lanes))
    return found;

  if (lanes > most_lanes)
    lanes = 0;
  compilation another = { index, limits, (lanes + warp_size - 1) & -warp_size };
  const job compile_it = [&] { return compile (another); };
  GOMP_CHECK (run_together (m_device, { &compile_it, 1 }));
  GOMP_CHECK (install (another));
  return &m_versions[index].back ();
}

} // namespace gomp::plugin::nvptx
