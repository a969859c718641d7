#include "plugin/nvptx/heap.h"

#include "plugin/nvptx/driver.h"

#include <algorithm>
#include <span>

namespace gomp::plugin::nvptx
{

/* The libraries' pieces do not count: libgomp needs little, and every image
   has it.  */
static bool
program_allocates (const image_header::piece &piece)
{
  static constexpr const char *allocators[]
      = { "__nvptx_malloc", "__nvptx_realloc",         "calloc",
          "_Znwm",          "_gfortran_internal_pack", "_Znam" };
  const std::string_view text (piece.text, piece.size);
  return text.find ("$_omp_fn$") != text.npos
         && std::ranges::any_of (allocators, [text] (const char *name) {
              return text.find (format (" FUNCTION DECL: %s\n", name))
                     != text.npos;
            });
}

void
provide_heap (const image_header &image, size_t free_memory)
{
  constexpr size_t drivers_default = 8 << 20;
  const size_t wanted = free_memory / 32 / drivers_default * drivers_default;
  size_t present = 0;
  if (wanted <= drivers_default
      || std::ranges::none_of (std::span (image.pieces, image.piece_count),
                               program_allocates)
      || driver.cuCtxGetLimit (&present, CU_LIMIT_MALLOC_HEAP_SIZE)
             != CUDA_SUCCESS
      || present != drivers_default)
    return;
  const status set = CUDA (cuCtxSetLimit, CU_LIMIT_MALLOC_HEAP_SIZE, wanted);
  GOMP_PLUGIN_debug (0, "Asking for a heap of %zu MiB: %s\n", wanted >> 20,
                     set.message ());
}

} // namespace gomp::plugin::nvptx
