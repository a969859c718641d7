#include "plugin/gcn/image/code-object.h"

#include <cstring>

namespace gomp::plugin::gcn
{

std::optional<Elf64_Ehdr>
code_object::header () const
{
  auto found = read<Elf64_Ehdr> (0);
  if (!found || memcmp (found->e_ident, ELFMAG, SELFMAG) != 0
      || found->e_machine != EM_AMDGPU)
    return std::nullopt;
  return found;
}

std::vector<code_object::symbol>
code_object::symbols (unsigned type) const
{
  return elf_symbols ({ bytes, size }, type);
}

std::optional<code_object::symbol>
code_object::find (unsigned type, std::string_view name) const
{
  for (const symbol &each : symbols (type))
    if (each.name == name)
      return each;
  return std::nullopt;
}

code_object
code_object::contents (const symbol &named) const
{
  const auto home = read<Elf64_Shdr> (header ().value_or (Elf64_Ehdr{}).e_shoff,
                                      named.section)
                        .value_or (Elf64_Shdr{});
  const uint64_t start = home.sh_offset + (named.address - home.sh_addr);
  if (home.sh_type != SHT_PROGBITS || start > size || named.size > size - start)
    return {};
  return { named.size, bytes + start };
}

std::vector<uint64_t>
code_object::pointers () const
{
  std::vector<uint64_t> found;
  const Elf64_Ehdr file = header ().value_or (Elf64_Ehdr{});
  auto section = [&] (size_t n) {
    return read<Elf64_Shdr> (file.e_shoff, n).value_or (Elf64_Shdr{});
  };
  for (unsigned n = 0; n < file.e_shnum; n++)
    if (const Elf64_Shdr table = section (n); table.sh_type == SHT_RELA)
      for (size_t k = 0; k < table.sh_size / sizeof (Elf64_Rela); k++)
        {
          const auto entry = read<Elf64_Rela> (table.sh_offset, k);
          if (!entry)
            break;
          const auto base = read<Elf64_Sym> (section (table.sh_link).sh_offset,
                                             ELF64_R_SYM (entry->r_info));
          found.push_back (base.value_or (Elf64_Sym{}).st_value
                           + entry->r_addend);
        }
  return found;
}

} // namespace gomp::plugin::gcn
