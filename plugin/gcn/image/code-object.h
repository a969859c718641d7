/* The ELF file in an offload image.  */

#ifndef GOMP_PLUGIN_GCN_IMAGE_CODE_OBJECT_H
#define GOMP_PLUGIN_GCN_IMAGE_CODE_OBJECT_H

#include "base/elf-file.h"
#include "base/status.h"

#include <cstring>
#include <elf.h>
#include <optional>
#include <string_view>
#include <vector>

namespace gomp::plugin::gcn
{

/* Laid out as in the image.  The file need not be aligned.  */
struct code_object
{
  size_t size;
  const char *bytes;

  /* Element INDEX of the array at OFFSET, if that lies within the file.  */
  template <typename T>
  std::optional<T>
  read (size_t offset, size_t index = 0) const
  {
    if (offset > size || index >= (size - offset) / sizeof (T))
      return std::nullopt;
    T value;
    memcpy (&value, bytes + offset + index * sizeof value, sizeof value);
    return value;
  }

  /* Fails unless the runtime can safely be given it.  */
  status check () const;

  /* Nothing, unless it is a file for an AMD GPU.  */
  std::optional<Elf64_Ehdr> header () const;

  using symbol = elf_symbol;

  /* Those of the ELF TYPE, and the local ones too, which the runtime ignores.
   */
  std::vector<symbol> symbols (unsigned type) const;
  std::optional<symbol> find (unsigned type, std::string_view name) const;

  /* The bytes that it names, or none if they are not in the file.  */
  code_object contents (const symbol &) const;

  /* The addresses that its relocations put in its data.  */
  std::vector<uint64_t> pointers () const;
};

} // namespace gomp::plugin::gcn

#endif
