/* How the decoder turns operands into registers.  */

#include "emulator/nvptx/ptx/decoder.h"

#include <charconv>
#include <ranges>

namespace emulator::nvptx
{

/* What a register holds before it is set.  */
static constexpr u64 junk_value = UINT64_MAX / 0xff * junk;

static std::string
quoted (string_view name)
{
  return "'" + std::string (name) + "'";
}

reg
decoder::add_registers (size_t count, u64 value)
{
  std::vector<u64> &values = m_function.initial_values;
  if (count > 1 << 16)
    refuse ("A parameter is too large");
  values.insert (values.end (), count, value);
  return values.size () - count;
}

reg
decoder::constant (u64 value)
{
  auto [found, fresh] = m_constants.try_emplace (value);
  if (fresh)
    found->second = add_registers (1, value);
  return found->second;
}

reg
decoder::temporary ()
{
  if (m_temporaries_used == m_temporaries.size ())
    m_temporaries.push_back (add_registers (1, junk_value));
  return m_temporaries[m_temporaries_used++];
}

void
decoder::expect_operands (size_t count) const
{
  if (operand_count () != count)
    refuse ("Wrong number of operands");
}

const operand &
decoder::operator[] (size_t n) const
{
  if (n >= operand_count ())
    refuse ("Too few operands");
  return m_statement.operands[n];
}

local_name *
decoder::find_local (string_view name)
{
  const string_view stem
      = name.substr (0, name.find_last_not_of ("0123456789") + 1);
  u64 number = UINT64_MAX;
  std::from_chars (std::to_address (name.begin () + stem.size ()),
                   std::to_address (name.end ()), number);

  for (scope &s : m_scopes | std::views::reverse)
    if (auto found = s.names.find (name); found != s.names.end ())
      return &found->second;
    else if (auto range = s.ranges.find (stem);
             range != s.ranges.end () && number < range->second.shape.range)
      return &(s.names[name] = range->second);
  return nullptr;
}

linked_symbol *
decoder::find_symbol (string_view name) const
{
  return m_symbol.home->find (m_symbol.piece_number, name);
}

std::vector<reg>
decoder::registers_of (local_name &name)
{
  const variable &v = name.shape;
  if (name.in_memory)
    refuse (quoted (v.name) + " is not a register");
  const size_t count
      = v.where == space::param ? (v.size () + 7) / 8 : v.components;
  if (!name.first && v.where == space::param)
    if (std::vector<reg> &spares = m_spare_parameters[count]; !spares.empty ())
      {
        name.first = spares.back ();
        spares.pop_back ();
      }
  if (!name.first)
    name.first = add_registers (count, junk_value);
  auto all = std::views::iota (*name.first, reg (*name.first + count));
  return { all.begin (), all.end () };
}

reg
decoder::register_of (local_name &name, const operand &o, type t, fit rule)
{
  const variable &v = name.shape;
  if (v.where != space::reg)
    refuse (quoted (o.name) + " is not a register");
  if ((v.element.kind == 'p') != (t.kind == 'p') || v.element.bytes < t.bytes
      || (v.element.bytes > t.bytes && rule == exact))
    refuse (quoted (o.name) + " has the wrong type");

  const size_t component = o.component.size () == 2
                               ? string_view ("xyzw").find (o.component[1])
                               : 0;
  if ((v.components > 1) == o.component.empty () || component >= v.components)
    refuse (quoted (o.name) + " has no such component");
  return (name.first ? *name.first : registers_of (name)[0]) + component;
}

/* Gives a register with the address, in its own state space, of the variable
   or function that O names, and sets WINDOW for that space.  */
reg
decoder::address_of (const operand &o, u64 *window)
{
  const local_name *name = find_local (o.name);
  const linked_symbol *symbol = name ? nullptr : find_symbol (o.name);
  if (name && !name->in_memory)
    throw unknown_instruction{};

  const space where = name     ? name->shape.where
                      : symbol ? symbol->source->shape.where
                               : space::generic;
  const u64 address = name ? name->address : symbol ? symbol->address : 0;
  if (window)
    *window = window_of (where);
  const reg known = constant (address + o.number.bits);
  if (where != space::local)
    return known;
  return apply (lanes ([] (u64 a, u64 b) { return a + b; }), temporary (),
                { frame_base, known });
}

reg
decoder::source (const operand &o, type t, fit rule)
{
  if (o.kind == operand::immediate)
    return constant (literal_bits (o.number, t));
  if (o.kind != operand::named)
    refuse ("An operand has the wrong form");

  local_name *name = find_local (o.name);
  if (!name)
    if (std::optional<reg> special = read_special_register (*this, o))
      return *special;
  if (!name || name->shape.where != space::reg)
    return address_of (o, nullptr);

  const reg r = register_of (*name, o, t, rule);
  if (o.negated)
    return apply (lanes ([] (bool a) { return !a; }), temporary (), { r });
  if (o.number.bits)
    return apply (lanes ([] (u64 a, u64 b) { return a + b; }), temporary (),
                  { r, constant (o.number.bits) });
  return r;
}

reg
decoder::destination (const operand &o, type t, fit rule)
{
  if (o.kind != operand::named || o.negated || o.number.bits)
    refuse ("A destination must be a register");
  if (o.name == "_")
    return sink;
  local_name *name = find_local (o.name);
  if (!name)
    refuse ("Unknown symbol " + quoted (o.name));
  return register_of (*name, o, t, rule);
}

std::vector<operand>
decoder::components (const operand &o, unsigned count)
{
  if (o.kind == operand::vector && o.items.size () != count)
    refuse ("A vector has the wrong length");
  if (o.kind == operand::vector)
    return o.items;

  static constexpr string_view names[] = { ".x", ".y", ".z", ".w" };
  std::vector<operand> parts (count, o);
  for (unsigned n = 0; count > 1 && n < count; n++)
    parts[n].component = names[n];
  return parts;
}

std::pair<reg, u64>
decoder::address (const operand &o, space where)
{
  if (o.kind != operand::address)
    refuse ("An address must be in brackets");
  const u64 offset = o.number.bits + window_of (where);
  if (o.name.empty ())
    return { constant (0), offset };

  local_name *name = find_local (o.name);
  if (name && name->shape.where == space::reg)
    {
      const reg base = register_of (*name, o, word_type, wider);
      if (name->shape.element.bytes == 8)
        return { base, offset };
      return { apply (lanes ([] (u32 a, u32 b) { return u32 (a + b); }),
                      temporary (), { base, constant (o.number.bits) }),
               window_of (where) };
    }

  u64 window = 0;
  const reg base = address_of (o, &window);
  if (where != space::generic && window != window_of (where))
    refuse (quoted (o.name) + " is in another state space");
  return { base, window };
}

} // namespace emulator::nvptx
