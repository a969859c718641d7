/* The PTX of an image, as we give it to the driver; docs/internals/ptx.md has
   the design.

   Each kernel that we can rebuild gets a module of its own, so that several can
   be compiled at once, or later, or again.  The base module has the variables,
   and the kernels that stay as GCC made them.  */

#ifndef GOMP_PLUGIN_NVPTX_PTX_IMAGE_CODE_H
#define GOMP_PLUGIN_NVPTX_PTX_IMAGE_CODE_H

#include "plugin/nvptx/ptx/analysis/call-graph.h"
#include "plugin/nvptx/ptx/base-module.h"
#include "plugin/nvptx/ptx/options.h"

namespace gomp::plugin::nvptx::ptx
{

/* The array through which a kernel's module finds the image's variables.  */
inline constexpr const char *variable_table = "__gomp_variables";

/* What a profile says of an OpenMP kernel that has this OBSTACLE.  */
std::string general_remark (const std::string &obstacle);

struct kernel_module
{
  std::string text = {};
  /* Those whose addresses belong in its variable_table.  */
  std::vector<symbol> variables = {};
  kernel_traits traits = {};
};

/* Several threads may use the constant members.  All may throw malformed.  */
class image_code
{
public:
  /* The text of PIECES must outlive this.  KERNELS and VARIABLES are the names
     that the host knows.  */
  image_code (std::span<const std::string_view> pieces,
              std::span<const char *const> kernels,
              std::span<const char *const> variables, options);

  /* Why the kernel number INDEX is in the base module, or empty if it is not.
   */
  const std::string &
  obstacle (size_t index) const
  {
    return m_kernels[index].obstacle;
  }

  /* What is known of that kernel before it is built.  */
  const kernel_traits &
  traits (size_t index) const
  {
    return m_kernels[index].traits;
  }

  /* Whether the program's own code calls malloc.  */
  bool allocates () const;

  /* Whether a kernel may print more than a message of libgomp's.  */
  bool prints () const;

  /* In instructions, with all that it calls.  */
  size_t size (size_t index) const;
  size_t total_size () const;

  /* What the parser said of a function that it could not read, if any.  */
  const std::string &
  unparsed () const
  {
    return m_calls->unparsed;
  }

  base_module base () const;

  /* GANG_IS_WARP says that each launch has one worker, of 32 lanes.  */
  kernel_module build (size_t index, launch_limits,
                       bool gang_is_warp = false) const;

  /* The same kernel as GCC made it, for the REASON given.  */
  kernel_module build_unchanged (size_t index, const std::string &reason) const;

private:
  struct kernel_entry
  {
    symbol kernel = none;
    /* The function that an OpenMP kernel runs.  */
    symbol region = none;
    std::string obstacle = {};
    kernel_traits traits = {};
  };

  void link_runtime ();
  kernel_entry examine (symbol kernel);
  void edit_general_kernels ();
  std::string
  print_module (function kernel, unsigned least_target,
                std::vector<symbol> &variables,
                const std::function<function (symbol)> &make_callee) const;

  const options m_options;
  module m_module;
  std::unique_ptr<call_graph> m_calls;
  std::vector<kernel_entry> m_kernels;
  std::vector<symbol> m_host_variables;
  /* The functions of the base module that have changed.  */
  std::unordered_map<symbol, function> m_edits;
  /* The image's own pieces come first, and these are the greatest among them.
   */
  uint32_t m_pieces = 0;
  unsigned m_version = 0, m_target = 0;
};

} // namespace gomp::plugin::nvptx::ptx

#endif
