/* Naming host memory by the variable that holds it, or that points to it.

   A search follows members, and up to two pointers to structures, which gives
   names such as "grid->cells" and "state%u".  It reads the program's memory
   only where that is readable, since a variable may not have been set yet.  */

#include "trace/debug-info.h"

#if __has_include(<elfutils/libdwfl.h>)

#include "base/host-pages.h"
#include "trace/libdw.h"

#include <cstring>

namespace gomp::trace
{

namespace
{

std::optional<Dwarf_Attribute>
attribute_of (Dwarf_Die die, unsigned name)
{
  Dwarf_Attribute found;
  if (!libdw ().dwarf_attr_integrate (&die, name, &found))
    return std::nullopt;
  return found;
}

Dwarf_Word
number_of (Dwarf_Die die, unsigned name)
{
  Dwarf_Word number = 0;
  if (auto found = attribute_of (die, name))
    libdw ().dwarf_formudata (&*found, &number);
  return number;
}

/* Without typedefs and qualifiers.  */
std::optional<Dwarf_Die>
type_of (Dwarf_Die die)
{
  auto found = attribute_of (die, DW_AT_type);
  if (!found || !libdw ().dwarf_formref_die (&*found, &die)
      || libdw ().dwarf_peel_type (&die, &die) != 0)
    return std::nullopt;
  return die;
}

int
tag_of (Dwarf_Die die)
{
  return libdw ().dwarf_tag (&die);
}

bool
is_structure (Dwarf_Die type)
{
  return tag_of (type) == DW_TAG_structure_type
         || tag_of (type) == DW_TAG_class_type;
}

/* Calls WANTED on each child of PARENT until it gives true.  */
bool
any_child (Dwarf_Die parent, const auto &wanted)
{
  Dwarf_Die child;
  for (int end = libdw ().dwarf_child (&parent, &child); !end;
       end = libdw ().dwarf_siblingof (&child, &child))
    if (wanted (child))
      return true;
  return false;
}

uintptr_t
word_at (uintptr_t address)
{
  uintptr_t word = 0;
  if (is_readable (address) && is_readable (address + sizeof word - 1))
    std::memcpy (&word, as_pointer (address), sizeof word);
  return word;
}

/* A variable is in memory, or else only its value is known.  */
struct location
{
  uintptr_t address = 0, value = 0;
  bool is_on_stack = false;
};

/* This knows the expressions that GCC gives to pointers and aggregates.  */
location
locate_variable (Dwarf_Die variable, const frame &in, uintptr_t bias)
{
  auto found = attribute_of (variable, DW_AT_location);
  Dwarf_Op *steps = nullptr;
  size_t count = 0;
  if (!found
      || libdw ().dwarf_getlocation_addr (&*found, in.code - bias, &steps,
                                          &count, 1)
             != 1)
    return {};
  uintptr_t top = 0;
  for (size_t i = 0; i < count; i++)
    if (const unsigned atom = steps[i].atom; i == 0 && atom == DW_OP_addr)
      top = bias + steps[i].number;
    else if (i == 0 && atom == DW_OP_fbreg)
      top = in.base + steps[i].number;
    else if (i == 0 && atom - DW_OP_breg0 < in.registers.size ())
      top = in.registers[atom - DW_OP_breg0] + steps[i].number;
    else if (count == 1 && atom - DW_OP_reg0 < in.registers.size ())
      return { .value = in.registers[atom - DW_OP_reg0] };
    else if (atom == DW_OP_deref)
      top = word_at (top);
    else if (atom == DW_OP_plus_uconst)
      top += steps[i].number;
    else
      return { .value = atom == DW_OP_stack_value ? top : 0 };
  return { .address = top,
           .is_on_stack = count == 1 && steps->atom == DW_OP_fbreg };
}

class variable_search
{
public:
  variable_search (sought &wanted, Dwarf_Die unit) : m_wanted (wanted)
  {
    const Dwarf_Word language = number_of (unit, DW_AT_language);
    m_fortran = language == DW_LANG_Fortran90 || language == DW_LANG_Fortran95
                || language == DW_LANG_Fortran03
                || language == DW_LANG_Fortran08;
  }

  bool in_variable (Dwarf_Die, location);
  bool in_scope (Dwarf_Die, const frame &, uintptr_t bias, bool is_live);

private:
  bool in_object (Dwarf_Die type, location, const std::string &name,
                  int pointers);
  bool in_members (Dwarf_Die type, uintptr_t address, const std::string &name,
                   const char *separator, int pointers);

  bool
  found (const std::string &name, bool is_pointee)
  {
    m_wanted.name = name;
    m_wanted.is_pointee = is_pointee;
    return true;
  }

  sought &m_wanted;
  bool m_fortran;
};

/* The private members of libraries and compilers start with an underscore, and
   are left out of names.  */
bool
variable_search::in_members (Dwarf_Die type, uintptr_t address,
                             const std::string &name, const char *separator,
                             int pointers)
{
  return any_child (type, [&] (Dwarf_Die member) {
    const bool is_base = tag_of (member) == DW_TAG_inheritance;
    if ((!is_base && tag_of (member) != DW_TAG_member)
        || !attribute_of (member, DW_AT_data_member_location))
      return false;
    const std::optional<Dwarf_Die> inner = type_of (member);
    const uintptr_t start
        = address + number_of (member, DW_AT_data_member_location);
    const char *own = libdw ().dwarf_diename (&member);
    if (inner && is_base)
      return in_members (*inner, start, name, separator, pointers);
    return inner
           && in_object (*inner, { start },
                         own && *own != '_'
                             ? name + (m_fortran ? "%" : separator) + own
                             : name,
                         pointers);
  });
}

bool
variable_search::in_object (Dwarf_Die type, location where,
                            const std::string &name, int pointers)
{
  const range bytes = m_wanted.bytes;
  const int tag = tag_of (type);
  const bool has_descriptor
      = attribute_of (type, DW_AT_data_location).has_value ();
  Dwarf_Word size = pointer_size;
  if (!has_descriptor && libdw ().dwarf_aggregate_size (&type, &size) != 0)
    size = 1;
  const range whole = range::of (where.address, where.address ? size : 0);

  if (has_descriptor || tag == DW_TAG_pointer_type
      || tag == DW_TAG_reference_type)
    {
      const uintptr_t value
          = where.address ? word_at (where.address) : where.value;
      const std::optional<Dwarf_Die> target
          = has_descriptor ? std::nullopt : type_of (type);
      if (value && pointers < 2 && target && is_structure (*target)
          && (value != bytes.start
              || bytes.size () < number_of (*target, DW_AT_byte_size))
          && in_members (*target, value, name,
                         tag == DW_TAG_pointer_type ? "->" : ".", pointers + 1))
        return true;
      if (value == bytes.start)
        return found (name, true);
    }
  else if (is_structure (type) && where.address
           && (whole.start != bytes.start || bytes.size () < size
               || bytes.size () == pointer_size)
           && in_members (type, where.address, name, ".", pointers))
    return true;
  return whole.contains (range::of (bytes.start, 1)) && found (name, false);
}

bool
variable_search::in_variable (Dwarf_Die variable, location where)
{
  const char *name = libdw ().dwarf_diename (&variable);
  std::optional<Dwarf_Die> type = type_of (variable);
  if (!name || std::strchr (name, '.') || !type
      || !(where.address || where.value) || !in_object (*type, where, name, 0))
    return false;
  if (Dwarf_Word size = 0; where.is_on_stack
                           && !attribute_of (*type, DW_AT_data_location)
                           && libdw ().dwarf_aggregate_size (&*type, &size) == 0
                           && m_wanted.bytes.start - where.address < size)
    m_wanted.extent = range::of (where.address, size);
  return true;
}

bool
has_variables (int tag)
{
  return tag == DW_TAG_subprogram || tag == DW_TAG_lexical_block
         || tag == DW_TAG_inlined_subroutine || tag == DW_TAG_module
         || tag == DW_TAG_namespace || tag == DW_TAG_common_block;
}

/* A scope that is not live may hold a nested function that is.  */
bool
variable_search::in_scope (Dwarf_Die scope, const frame &in, uintptr_t bias,
                           bool is_live)
{
  return any_child (scope, [&] (Dwarf_Die child) {
    const int tag = tag_of (child);
    if (tag == DW_TAG_variable || tag == DW_TAG_formal_parameter)
      return is_live && in_variable (child, locate_variable (child, in, bias));
    return has_variables (tag)
           && in_scope (child, in, bias,
                        libdw ().dwarf_haspc (&child, in.code - bias) > 0);
  });
}

/* Calls ADD on each variable in SCOPE that has a fixed address.  */
void
list_statics (Dwarf_Die scope, const auto &add)
{
  any_child (scope, [&] (Dwarf_Die child) {
    if (has_variables (tag_of (child)))
      list_statics (child, add);
    else if (const location where = locate_variable (child, {}, 0);
             !where.is_on_stack
             && intptr_t (where.address) > intptr_t (smallest_page))
      add (child, where.address);
    return false;
  });
}

} // namespace

bool
debug_info::search_frame (const frame &in, uintptr_t bias, sought &wanted)
{
  Dwarf_Addr unused;
  Dwarf_Die *unit
      = m_module
            ? libdw ().dwfl_module_addrdie (m_module, in.code - bias, &unused)
            : nullptr;
  return unit
         && variable_search (wanted, *unit).in_scope (*unit, in, bias, false);
}

bool
debug_info::search_statics (uintptr_t bias, sought &wanted)
{
  if (!m_statics)
    {
      m_statics.emplace ();
      Dwarf_Addr unused;
      for (Dwarf_Die *unit = nullptr;
           m_module
           && (unit = libdw ().dwfl_module_nextcu (m_module, unit, &unused));)
        list_statics (*unit, [&] (Dwarf_Die variable, uintptr_t address) {
          m_statics->push_back ({ unit->addr, variable.addr, address });
        });
    }
  return std::ranges::any_of (*m_statics, [&] (const static_variable &each) {
    Dwarf_Addr unused;
    Dwarf *all = libdw ().dwfl_module_getdwarf (m_module, &unused);
    Dwarf_Die unit, variable;
    return libdw ().dwarf_die_addr_die (all, each.unit, &unit)
           && libdw ().dwarf_die_addr_die (all, each.entry, &variable)
           && variable_search (wanted, unit)
                  .in_variable (variable, { bias + each.address });
  });
}

} // namespace gomp::trace

#endif
