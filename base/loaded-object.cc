#include "base/loaded-object.h"

#include "base/processor.h"

#include <algorithm>
#include <span>
#include <sys/mman.h>
#include <unistd.h>

namespace gomp
{
namespace
{

/* GNU's hash table has a header, a Bloom filter, the buckets, and then the hash
   of each exported symbol, whose low bit ends a bucket.  */
class gnu_hash
{
public:
  explicit gnu_hash (const uint32_t *header)
  {
    if (!header)
      return;
    buckets = { header + 4 + 2 * size_t{ header[2] }, header[0] };
    m_first_hashed = header[1];
  }

  /* The symbol after INDEX in its bucket, or zero.  */
  uint32_t
  next (uint32_t index) const
  {
    return buckets.end ()[index - m_first_hashed] & 1 ? 0 : index + 1;
  }

  /* The first symbol of each, or zero.  */
  std::span<const uint32_t> buckets;

private:
  uint32_t m_first_hashed = 0;
};

template <typename Entry>
const Entry *
at_offset (const void *start, size_t offset)
{
  return static_cast<const Entry *> (as_pointer (as_address (start) + offset));
}

} // namespace

loaded_object::loaded_object (const dl_phdr_info &info)
    : m_path (info.dlpi_name), m_bias (info.dlpi_addr)
{
  for (const Elf64_Phdr &segment : std::span (info.dlpi_phdr, info.dlpi_phnum))
    if (const uintptr_t start = m_bias + segment.p_vaddr;
        segment.p_type == PT_LOAD)
      m_extent = m_extent.spanning (range::of (start, segment.p_memsz));
    else if (segment.p_type == PT_GNU_RELRO)
      m_protected = { start & -getpagesize (),
                      (start + segment.p_memsz) & -getpagesize () };
    else if (segment.p_type == PT_DYNAMIC)
      m_dynamic = static_cast<const Elf64_Dyn *> (as_pointer (start));
}

std::optional<loaded_object>
loaded_object::first (const std::function<bool (const loaded_object &)> &wanted)
{
  struct search
  {
    const std::function<bool (const loaded_object &)> &wanted;
    std::optional<loaded_object> found;
  } state{ wanted, {} };
  dl_iterate_phdr (
      [] (dl_phdr_info *info, size_t, void *data) -> int {
        auto &[wanted, found] = *static_cast<search *> (data);
        if (const loaded_object each (*info); each.m_dynamic && wanted (each))
          found = each;
        return found.has_value ();
      },
      &state);
  return state.found;
}

std::optional<loaded_object>
loaded_object::holding (const void *address)
{
  return first (
      [=] (const loaded_object &each) { return each.holds (address); });
}

uintptr_t
loaded_object::value_of (int64_t tag) const
{
  for (const Elf64_Dyn *entry = m_dynamic; entry->d_tag != DT_NULL; entry++)
    if (entry->d_tag == tag)
      return entry->d_un.d_val;
  return 0;
}

/* The loader relocates these addresses unless the section is read-only.  */
template <typename Entry>
const Entry *
loaded_object::table (int64_t tag) const
{
  const uintptr_t value = value_of (tag);
  return static_cast<const Entry *> (
      as_pointer (value && value < m_bias ? value + m_bias : value));
}

std::vector<loaded_object>
loaded_object::defining (const char *symbol)
{
  std::vector<loaded_object> found;
  first ([&] (const loaded_object &each) {
    if (each.find (symbol))
      found.push_back (each);
    return false;
  });
  return found;
}

std::string_view
loaded_object::name () const
{
  const uintptr_t offset = value_of (DT_SONAME);
  return offset ? table<char> (DT_STRTAB) + offset : m_path;
}

void *
loaded_object::find (std::string_view symbol) const
{
  const gnu_hash exported (table<uint32_t> (DT_GNU_HASH));
  if (exported.buckets.empty ())
    return nullptr;

  uint32_t hash = 5381;
  for (const unsigned char each : symbol)
    hash = hash * 33 + each;

  const Elf64_Sym *symbols = table<Elf64_Sym> (DT_SYMTAB);
  const char *strings = table<char> (DT_STRTAB);
  for (uint32_t i = exported.buckets[hash % exported.buckets.size ()]; i != 0;
       i = exported.next (i))
    if (symbols[i].st_shndx != SHN_UNDEF
        && symbol == strings + symbols[i].st_name)
      return as_pointer (m_bias + symbols[i].st_value);
  return nullptr;
}

size_t
loaded_object::count_exported_functions () const
{
  const gnu_hash exported (table<uint32_t> (DT_GNU_HASH));
  const Elf64_Sym *symbols = table<Elf64_Sym> (DT_SYMTAB);
  size_t count = 0;
  for (const uint32_t start : exported.buckets)
    for (uint32_t i = start; i != 0; i = exported.next (i))
      count += symbols[i].st_shndx != SHN_UNDEF
               && ELF64_ST_TYPE (symbols[i].st_info) == STT_FUNC;
  return count;
}

bool
loaded_object::mentions (std::string_view text) const
{
  const std::string_view names (table<char> (DT_STRTAB), value_of (DT_STRSZ));
  return names.find (text) != names.npos;
}

void
loaded_object::for_each_reference (
    const std::function<void (void *&, std::string_view)> &visit) const
{
  const Elf64_Sym *symbols = table<Elf64_Sym> (DT_SYMTAB);
  const char *strings = table<char> (DT_STRTAB);
  for (auto [where, size] :
       { std::pair (DT_JMPREL, DT_PLTRELSZ), { DT_RELA, DT_RELASZ } })
    for (const Elf64_Rela &each : std::span (
             table<Elf64_Rela> (where), value_of (size) / sizeof (Elf64_Rela)))
      if (const auto type = ELF64_R_TYPE (each.r_info);
          type == jump_slot_relocation || type == got_relocation
          || (type == pointer_relocation && each.r_addend == 0))
        visit (*static_cast<void **> (as_pointer (m_bias + each.r_offset)),
               strings + symbols[ELF64_R_SYM (each.r_info)].st_name);
}

bool
loaded_object::refers_to (const loaded_object &other) const
{
  bool found = false;
  for_each_reference (
      [&] (void *entry, std::string_view) { found |= other.holds (entry); });
  return found;
}

void
loaded_object::with_writable_references (
    const std::function<void ()> &change) const
{
  auto protect = [this] (int access) {
    return mprotect (as_pointer (m_protected.start), m_protected.size (),
                     access)
           == 0;
  };
  if (!protect (PROT_READ | PROT_WRITE))
    return;
  change ();
  protect (PROT_READ);
}

std::vector<std::string_view>
loaded_object::needed_libraries () const
{
  std::vector<std::string_view> found;
  const char *strings = table<char> (DT_STRTAB);
  for (const Elf64_Dyn *entry = m_dynamic; entry && entry->d_tag != DT_NULL;
       entry++)
    if (entry->d_tag == DT_NEEDED)
      found.emplace_back (strings + entry->d_un.d_val);
  return found;
}

bool
loaded_object::needs (std::string_view prefix) const
{
  return std::ranges::any_of (needed_libraries (), [=] (std::string_view each) {
    return each.starts_with (prefix);
  });
}

/* A library without a soname is known by its file.  */
bool
loaded_object::is_called (std::string_view wanted) const
{
  const std::string_view file = m_path;
  return name () == wanted || file == wanted
         || file.substr (file.rfind ('/') + 1) == wanted;
}

/* An object that needs a later one was loaded by the same call.  */
std::optional<loaded_object>
loaded_object::first_in_scope (
    const std::function<bool (const loaded_object &)> &wanted) const
{
  const std::optional<loaded_object> parent
      = first ([this] (const loaded_object &each) {
          return each == *this
                 || std::ranges::any_of (each.needed_libraries (),
                                         [this] (std::string_view needed) {
                                           return is_called (needed);
                                         });
        });
  if (parent && parent != *this)
    return parent->first_in_scope (wanted);

  std::vector<loaded_object> scope = { *this };
  for (size_t i = 0; i < scope.size (); i++)
    {
      if (wanted (scope[i]))
        return scope[i];
      for (std::string_view needed : scope[i].needed_libraries ())
        if (const auto found = first ([=] (const loaded_object &each) {
              return each.is_called (needed);
            });
            found && std::ranges::count (scope, *found) == 0)
          scope.push_back (*found);
    }
  return std::nullopt;
}

std::vector<std::string_view>
loaded_object::needed_versions (std::string_view prefix) const
{
  std::vector<std::string_view> found;
  const char *strings = table<char> (DT_STRTAB);
  const auto *library = table<Elf64_Verneed> (DT_VERNEED);
  for (size_t left = value_of (DT_VERNEEDNUM); left > 0;
       left--, library = at_offset<Elf64_Verneed> (library, library->vn_next))
    if (std::string_view (strings + library->vn_file).starts_with (prefix))
      {
        const auto *each = at_offset<Elf64_Vernaux> (library, library->vn_aux);
        for (size_t i = 0; i < library->vn_cnt;
             i++, each = at_offset<Elf64_Vernaux> (each, each->vna_next))
          found.emplace_back (strings + each->vna_name);
      }
  return found;
}

uint64_t
objects_loaded ()
{
  uint64_t count = 0;
  dl_iterate_phdr (
      [] (dl_phdr_info *object, size_t, void *found) {
        *static_cast<uint64_t *> (found) = object->dlpi_adds;
        return 1;
      },
      &count);
  return count;
}

} // namespace gomp
