#include "plugin/nvptx/image.h"

#include "base/libgomp-version.h"
#include "plugin/nvptx/device.h"
#include "plugin/nvptx/kernel.h"
#include "plugin/nvptx/mailbox.h"
#include "plugin/nvptx/ptx/analysis/pointer-arguments.h"
#include "plugin/nvptx/ptx/runtime.h"

#include <algorithm>

#include <cstring>
#include <span>

namespace gomp::plugin::nvptx
{

namespace
{

constexpr unsigned device_format = 1;
constexpr unsigned first_lib_format_with_indirect_count = 3;

/* The kernel of runtime/indirect-table.ptx.  */
constexpr const char *table_builder_name = "__gomp_build_indirect_table";

class cuda_image final : public native_image
{
public:
  explicit cuda_image (cuda_device &device)
      : m_device (device), m_mailbox (device), m_modules (device)
  {
    function_table = "$offload_func_table";
    indirect_table = "$offload_ind_func_table";
  }

  status load (const image_header &);
  result<bool> allow_host_calls () override;
  result<addr_pair>
  find (const char *name) override
  {
    return m_modules.base ().find (name);
  }
  bool
  follows_argument (const kernel &code, size_t index, bool sure) override
  {
    return m_pointers.follows (code.name (), index, sure);
  }

private:
  status link (const image_header &, std::vector<std::string_view> pieces);
  result<std::unique_ptr<kernel>> find_unlisted (const char *name);

  cuda_device &m_device;
  mailbox m_mailbox;
  image_modules m_modules;
  ptx::pointer_arguments m_pointers;
};

result<std::unique_ptr<kernel>>
cuda_image::find_unlisted (const char *name)
{
  return std::make_unique<cuda_kernel> (
      m_device, m_mailbox, name, GOMP_TRY (m_modules.find_unlisted (name)));
}

/* The pointer is linked in only if device code has an ancestor region.  */
result<bool>
cuda_image::allow_host_calls ()
{
  addr_pair pointer = GOMP_TRY (find ("__gomp_rev_offload_var"));
  if (!pointer.start)
    return false;
  GOMP_CHECK (m_mailbox.open (reinterpret_cast<void *> (pointer.start),
                              m_modules.takes_replies ()));
  GOMP_CHECK (m_modules.load_all_kernels ());
  GOMP_CHECK (m_device.stacks ().expect_host_calls ());
  return true;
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

/* The names of the OpenMP kernels whose region has no instruction to return. */
std::set<std::string_view>
endless_regions (std::span<const std::string_view> pieces)
{
  constexpr std::string_view suffix = "$impl\n";
  std::set<std::string_view> names;
  for (std::string_view text : pieces)
    for (size_t at; (at = text.find (suffix)) != text.npos;)
      {
        const size_t name = text.rfind (' ', at) + 1;
        const size_t end = std::min (text.find ("// BEGIN", at), text.size ());
        if (text.substr (0, name).ends_with (" DEF: ")
            && text.substr (at, end - at).find ("ret;") == text.npos)
          names.insert (text.substr (name, at - name));
        text.remove_prefix (end);
      }
  return names;
}

status
cuda_image::link (const image_header &header,
                  std::vector<std::string_view> pieces)
{
  bool with_builder = indirect_count > 0
                      && !mentions (pieces, "__gomp_indirect_addr_hmap")
                      && defines (pieces, "build_indirect_map")
                      && defines (pieces, "gomp_nvptx_main");
  if (with_builder)
    pieces.emplace_back (gomp_ptx_indirect_table);

  GOMP_CHECK (m_modules.load (header, pieces));

  if (with_builder)
    constructors.push_back (GOMP_TRY (find_unlisted (table_builder_name)));

  /* From GCC 15.  */
  for (auto [constructor, destructor] :
       { std::pair ("__do_global_ctors__entry", "__do_global_dtors__entry"),
         { "__do_global_ctors__entry__mgomp",
           "__do_global_dtors__entry__mgomp" } })
    if (defines (pieces, constructor))
      {
        constructors.push_back (GOMP_TRY (find_unlisted (constructor)));
        destructors.push_back (GOMP_TRY (find_unlisted (destructor)));
      }
  return {};
}

status
cuda_image::load (const image_header &header)
{
  std::vector<std::string_view> pieces;
  for (auto [text, size] : std::span (header.pieces, header.piece_count))
    pieces.emplace_back (text, strnlen (text, size));
  m_pointers.use (pieces);
  GOMP_CHECK (link (header, pieces));

  const std::set<std::string_view> endless = endless_regions (pieces);
  for (const auto &[name, dims] :
       std::span (header.kernels, header.kernel_count))
    {
      kernels.push_back (std::make_unique<cuda_kernel> (
          m_device, m_mailbox, name, m_modules, kernels.size (),
          openacc_dims{ dims[0], dims[1], dims[2] }));
      kernels.back ()->never_returns = endless.contains (name);
    }

  for (const char *name : std::span (header.variables, header.variable_count))
    {
      variables.push_back (GOMP_TRY (find (name)));
      if (!variables.back ().start)
        return failure (
            "the offload image is damaged: it lacks the variable %s", name);
    }

  return m_modules.set ("__nvptx_clocktick", m_device.seconds_per_clock ());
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
