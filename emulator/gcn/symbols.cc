#include "emulator/gcn/symbols.h"

#include <cstdio>
#include <cstring>
#include <elf.h>
#include <fcntl.h>
#include <link.h>
#include <unistd.h>

namespace emulator::gcn
{
namespace
{

/* An ELF image, found from its URI: file://PATH or memory://PID, and then
   perhaps #offset=N&size=N.  Memory is read as a file too, because the program
   may have freed it.  */
class code_object
{
public:
  explicit code_object (const char *uri)
  {
    const char *end = strchrnul (uri, '#');
    std::sscanf (end, "#offset=%li", &m_offset);

    std::string path;
    if (std::strncmp (uri, "file://", 7) != 0)
      path = "/proc/thread-self/mem";
    else
      for (const char *c = uri + 7; c < end; c++)
        {
          unsigned char byte = *c;
          if (std::sscanf (c, "%%%2hhx", &byte) == 1)
            c += 2;
          path += byte;
        }
    m_file = open (path.c_str (), O_RDONLY | O_CLOEXEC);
  }

  code_object (const code_object &) = delete;

  ~code_object ()
  {
    if (m_file >= 0)
      close (m_file);
  }

  /* Names the function around ADDRESS, as linked, or returns nothing.  */
  std::string
  function_at (u64 address) const
  {
    auto header = read<Elf64_Ehdr> (0);
    if (std::memcmp (header.e_ident, ELFMAG, SELFMAG) != 0)
      return {};
    for (unsigned n = 0; n < header.e_shnum; n++)
      {
        auto table = read<Elf64_Shdr> (header.e_shoff, n);
        if (table.sh_type != SHT_SYMTAB && table.sh_type != SHT_DYNSYM)
          continue;
        auto strings = read<Elf64_Shdr> (header.e_shoff, table.sh_link);
        for (u64 k = 0; k < table.sh_size / sizeof (Elf64_Sym); k++)
          {
            auto symbol = read<Elf64_Sym> (table.sh_offset, k);
            u64 offset = address - symbol.st_value;
            if (ELF64_ST_TYPE (symbol.st_info) == STT_FUNC
                && (offset < symbol.st_size || offset == 0))
              return string_at (strings.sh_offset + symbol.st_name)
                     + (offset ? format ("+%#lx", offset) : "");
          }
      }
    return {};
  }

private:
  /* Element INDEX of the array at OFFSET, or zeros if it cannot be read.  */
  template <typename T>
  T
  read (u64 offset, u64 index = 0) const
  {
    T value;
    offset += m_offset + index * sizeof value;
    return pread (m_file, &value, sizeof value, offset) == sizeof value ? value
                                                                        : T ();
  }

  std::string
  string_at (u64 offset) const
  {
    std::string text;
    while (char c = read<char> (offset++))
      text += c;
    return text;
  }

  int m_file;
  long m_offset = 0;
};

} // namespace

std::string
describe_code (const r_debug *loaded, u64 address)
{
  for (link_map *m = loaded ? loaded->r_map : nullptr; m; m = m->l_next)
    {
      std::string name
          = code_object (m->l_name).function_at (address - m->l_addr);
      if (!name.empty ())
        return name;
    }
  return format ("%#lx", address);
}

} // namespace emulator::gcn
