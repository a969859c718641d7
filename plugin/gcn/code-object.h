/* The ELF file in an offload image.  */

#ifndef GOMP_PLUGIN_GCN_CODE_OBJECT_H
#define GOMP_PLUGIN_GCN_CODE_OBJECT_H

#include <cstddef>
#include <elf.h>
#include <optional>
#include <string_view>

namespace gomp::plugin::gcn
{

/* Laid out as in the image.  The file need not be aligned.  */
struct code_object
{
  size_t size;
  const char *bytes;

  /* Nothing, unless it is a file for an AMD GPU.  */
  std::optional<Elf64_Ehdr> header () const;

  /* The variable NAME, even if it is a local one, which the runtime ignores. */
  std::optional<Elf64_Sym> variable (std::string_view name) const;
};

} // namespace gomp::plugin::gcn

#endif
