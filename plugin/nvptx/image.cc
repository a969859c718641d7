#include "plugin/nvptx/image.h"

#include "plugin/common/libgomp-version.h"
#include "plugin/common/trace.h"
#include "plugin/nvptx/descriptor.h"
#include "plugin/nvptx/device.h"
#include "plugin/nvptx/kernel.h"
#include "plugin/nvptx/link.h"
#include "plugin/nvptx/mailbox.h"
#include "plugin/nvptx/ptx/lanes.h"
#include "plugin/nvptx/ptx/rewrite.h"

#include <algorithm>

#include <cstring>
#include <span>

namespace gomp::plugin::nvptx
{

namespace
{

constexpr unsigned device_format = 1;
constexpr unsigned first_lib_format_with_indirect_count = 3;

/* The device's libgomp builds its table of indirect functions in team 0 of the
   first kernel, while the other teams may already be reading it.  This kernel
   has it built beforehand.  It takes an OpenMP kernel's arguments, and one
   warp.  */
constexpr const char *table_builder_name = "__gomp_build_indirect_table";
constexpr const char *table_builder_code = R"(.version 6.0
.target sm_30
.address_size 64

.extern .func build_indirect_map;
.extern .shared .u64 __nvptx_stacks[32];
.extern .shared .u32 __nvptx_uni[32];

.visible .entry __gomp_build_indirect_table (.param .u64 %arg, .param .u64 %stack, .param .u64 %sz)
{
  .reg .u64 %top, %size;
  ld.param.u64 %top, [%stack];
  ld.param.u64 %size, [%sz];
  add.u64 %top, %top, %size;
  st.shared.u64 [__nvptx_stacks], %top;
  st.shared.u32 [__nvptx_uni], 0;
  call.uni build_indirect_map;
  ret;
}
)";

class cuda_image final : public native_image
{
public:
  explicit cuda_image (cuda_device &device)
      : m_device (device), m_mailbox (device)
  {
    function_table = "$offload_func_table";
    indirect_table = "$offload_ind_func_table";
  }

  ~cuda_image () override
  {
    if (m_module)
      driver.cuModuleUnload (m_module);
  }

  status load (const image_header &);
  result<addr_pair> find (const char *name) override;
  result<bool> allow_host_calls () override;

private:
  status link (const image_header &);
  status link_with_console (std::span<const std::string_view> pieces,
                            std::span<const char *const> variables);
  status link_rewritten (std::span<const std::string_view> pieces,
                         std::span<const char *const> variables);
  result<std::unique_ptr<kernel>> find_kernel (const char *name,
                                               openacc_dims = {});

  /* Sets the variable NAME, if the image has it.  */
  template <typename T>
  status
  set (const char *name, const T &value)
  {
    addr_pair range = GOMP_TRY (find (name));
    if (range.end - range.start < sizeof value)
      return {};
    return CUDA (cuMemcpyHtoD, range.start, &value, sizeof value);
  }

  cuda_device &m_device;
  mailbox m_mailbox;
  CUmodule m_module = nullptr;
  ptx::lean_kernels m_lean;
  std::set<std::string_view> m_one_lane;
};

result<addr_pair>
cuda_image::find (const char *name)
{
  CUdeviceptr start = 0;
  size_t size = 0;
  CUresult code = driver.cuModuleGetGlobal (&start, &size, m_module, name);
  if (code == CUDA_ERROR_NOT_FOUND)
    return addr_pair{ 0, 0 };
  GOMP_CHECK (to_status ("cuModuleGetGlobal", code));
  return addr_pair{ start, start + size };
}

result<std::unique_ptr<kernel>>
cuda_image::find_kernel (const char *name, openacc_dims built_in)
{
  auto lean = m_lean.find (name);
  return cuda_kernel::find (
      m_device, m_module, m_mailbox, name, built_in,
      lean == m_lean.end () ? std::nullopt : std::optional (lean->second));
}

/* The pointer is linked in only if device code has an ancestor region.  */
result<bool>
cuda_image::allow_host_calls ()
{
  addr_pair pointer = GOMP_TRY (find ("__gomp_rev_offload_var"));
  if (!pointer.start)
    return false;
  GOMP_CHECK (m_mailbox.open (reinterpret_cast<void *> (pointer.start)));
  GOMP_CHECK (m_device.expect_host_calls ());
  return true;
}

/* Loads nothing if we do not understand PIECES, or the driver our version of
   them.  Any fault of the program's own then shows in the original text.  */
status
cuda_image::link_rewritten (std::span<const std::string_view> pieces,
                            std::span<const char *const> variables)
{
  std::optional<ptx::rewritten> code
      = ptx::rewrite (pieces, variables, m_device.architecture ());
  if (!code)
    {
      GOMP_PLUGIN_debug (0,
                         "Linking the PTX untouched: it is not understood\n");
      return {};
    }

  bool refused = false;
  result<CUmodule> module
      = link_and_load (std::vector<std::string_view> (code->pieces.begin (),
                                                      code->pieces.end ()),
                       m_device.config ().nvptx_jit_level, refused);
  if (refused)
    {
      GOMP_PLUGIN_debug (0, "Linking the PTX untouched: %s\n",
                         module.message ());
      return {};
    }
  m_module = GOMP_TRY (module);
  m_lean = std::move (code->lean);
  GOMP_PLUGIN_debug (0,
                     "Linked %zu of %zu pieces of PTX, with %zu lean kernels "
                     "and %zu atomic sums\n",
                     code->pieces.size (), pieces.size (), m_lean.size (),
                     code->atomic_sums);
  if (code->uses_team_heap)
    return set (ptx::team_heap_variable, GOMP_TRY (m_device.heap ()));
  return {};
}

/* Without a console, device code is left with the driver's printf.  */
status
cuda_image::link_with_console (std::span<const std::string_view> pieces,
                               std::span<const char *const> variables)
{
  const std::vector<std::string> edited = console::redirect (pieces);
  if (edited.empty ())
    return link_rewritten (pieces, variables);
  result<console::addresses> opened = m_device.output ().open ();
  if (!opened.ok ())
    {
      GOMP_PLUGIN_debug (0, "Using the driver's printf: %s\n",
                         opened.message ());
      return link_rewritten (pieces, variables);
    }
  GOMP_CHECK (link_rewritten (
      std::vector<std::string_view> (edited.begin (), edited.end ()),
      variables));
  return m_module ? set (console::addresses::variable, *opened) : status ();
}

bool
mentions (std::span<const std::string_view> pieces, const std::string &text)
{
  return std::ranges::any_of (pieces, [&] (std::string_view piece) {
    return piece.find (text) != piece.npos;
  });
}

bool
defines (std::span<const std::string_view> pieces, const std::string &function)
{
  return mentions (pieces, " FUNCTION DEF: " + function + '\n');
}

status
cuda_image::link (const image_header &header)
{
  std::vector<std::string_view> pieces;
  for (auto [text, size] : std::span (header.pieces, header.piece_count))
    pieces.emplace_back (text, strnlen (text, size));
  if (trace::on () && trace::active ().wants_times ())
    m_one_lane = ptx::one_lane_kernels (pieces);

  bool with_builder = indirect_count > 0
                      && !mentions (pieces, "__gomp_indirect_addr_hmap")
                      && defines (pieces, "build_indirect_map")
                      && defines (pieces, "gomp_nvptx_main");
  if (with_builder)
    pieces.emplace_back (table_builder_code);

  if (m_device.config ().nvptx_rewrite)
    GOMP_CHECK (link_with_console (
        pieces, { header.variables, header.variable_count }));
  if (bool refused = false; !m_module)
    m_module = GOMP_TRY (
        link_and_load (pieces, m_device.config ().nvptx_jit_level, refused));

  if (with_builder)
    constructors.push_back (GOMP_TRY (find_kernel (table_builder_name)));

  /* From GCC 15.  */
  for (auto [constructor, destructor] :
       { std::pair ("__do_global_ctors__entry", "__do_global_dtors__entry"),
         { "__do_global_ctors__entry__mgomp",
           "__do_global_dtors__entry__mgomp" } })
    if (defines (pieces, constructor))
      {
        constructors.push_back (GOMP_TRY (find_kernel (constructor)));
        destructors.push_back (GOMP_TRY (find_kernel (destructor)));
      }
  return {};
}

status
cuda_image::load (const image_header &header)
{
  GOMP_CHECK (link (header));

  for (const auto &[name, dims] :
       std::span (header.kernels, header.kernel_count))
    kernels.push_back (
        GOMP_TRY (find_kernel (name, { dims[0], dims[1], dims[2] })));
  for (const auto &each : kernels)
    each->uses_one_lane = m_one_lane.contains (each->name ());

  for (const char *name : std::span (header.variables, header.variable_count))
    {
      variables.push_back (GOMP_TRY (find (name)));
      if (!variables.back ().start)
        return failure (
            "the offload image is damaged: it lacks the variable %s", name);
    }

  return set ("__nvptx_clocktick", m_device.seconds_per_clock ());
}

} // namespace

result<std::unique_ptr<native_image>>
load_image (cuda_device &device, unsigned version, const void *data)
{
  /* The first compilers gave no version.  */
  if (version != 0)
    GOMP_CHECK (check_image_version (version, device_format));

  const auto &header = *static_cast<const image_header *> (data);
  GOMP_CHECK (header.check ());
  auto image = std::make_unique<cuda_image> (device);
  if (gomp_version_lib (version) >= first_lib_format_with_indirect_count)
    image->indirect_count = header.indirect_count;
  GOMP_CHECK (image->load (header));
  return image;
}

} // namespace gomp::plugin::nvptx
