#include "plugin/nvptx/ptx/ir/scopes.h"

#include "plugin/nvptx/ptx/ir/decode.h"

#include <bit>
#include <charconv>

namespace gomp::plugin::nvptx::ptx
{

int64_t
read_integer (lexer &in)
{
  const bool negative = in.accept ("-");
  std::string_view digits = in.peek ();
  if (digits.ends_with ('U'))
    digits.remove_suffix (1);
  int base = digits.starts_with ('0') ? 8 : 10;
  if (digits.starts_with ("0x") || digits.starts_with ("0X"))
    base = 16, digits.remove_prefix (2);

  uint64_t value = 0;
  auto [end, error]
      = std::from_chars (digits.begin (), digits.end (), value, base);
  if (error != std::errc () || end != digits.end ())
    in.fail ("an integer is missing");
  in.take ();
  return negative ? -value : value;
}

void
scopes::open ()
{
  constexpr size_t greatest_depth = 64;
  if (m_open.size () == greatest_depth)
    throw malformed ("braces are nested too deeply");
  m_open.emplace_back ();
}

/* A label that is wanted gets an empty block, which jumps to the real one.  */
void
scopes::close ()
{
  const scope closed = std::move (m_open.back ());
  m_open.pop_back ();
  for (auto [name, stand_in] : closed.wanted)
    {
      auto label = closed.labels.find (name);
      if (label == closed.labels.end () && m_open.empty ())
        throw malformed ("there is no label " + std::string (name));
      const block_id target = label == closed.labels.end ()
                                  ? refer_to_label (name)
                                  : label->second;
      m_function.blocks[stand_in].end = terminator::jump (target);
    }
}

block_id
scopes::refer_to_label (std::string_view name)
{
  auto [entry, is_new] = m_open.back ().wanted.try_emplace (name);
  if (is_new)
    entry->second = m_function.add_block ();
  return entry->second;
}

void
scopes::define_label (std::string_view name, block_id place)
{
  m_open.back ().labels[name] = place;
}

local_name
scopes::add (scope &home, std::string_view name, declaration kind)
{
  /* The driver has no registers of 8 bits that arithmetic could use.  */
  if (kind.of.width == 8)
    throw malformed ("a register or a parameter has only 8 bits");
  operand first = m_function.add_register (kind.of.width, name);
  first.of = kind.of;
  for (unsigned i = 1; i < kind.length; i++)
    m_function.add_register (kind.of.width);
  return home.names[name] = { first, kind.length, kind.is_parameter };
}

local_name
scopes::declare (lexer &in)
{
  const std::string_view storage = in.take ();
  uint64_t alignment = in.accept (".align") ? read_integer (in) : 1;
  const unsigned length = in.accept (".v2") ? 2 : in.accept (".v4") ? 4 : 1;
  const type of = decode_type (in.take ());
  if (!of.width || !std::has_single_bit (alignment) || alignment > 1 << 20)
    in.fail ("a declaration is not understood");

  if (storage == ".local" || storage == ".shared")
    {
      const std::string_view name = in.take ();
      uint64_t size = of.bytes () * length;
      alignment = std::max (alignment, size);
      for (; in.accept ("["); in.expect ("]"))
        if (__builtin_mul_overflow (size, read_integer (in), &size)
            || size > uint64_t{ 1 } << 40)
          in.fail ("a variable is too large");
      const bool local = storage == ".local";
      return m_open.back ().names[name] = { m_function.add_variable (
                 { size, unsigned (alignment),
                   local ? space::local : space::shared,
                   local ? unit::lane : unit::team }) };
    }

  const declaration kind = { of, length, storage == ".param" };
  local_name last;
  do
    if (const std::string_view name = in.take (); !in.accept ("<"))
      last = add (m_open.back (), name, kind);
    else
      {
        read_integer (in);
        in.expect (">");
        m_open.back ().ranges[name] = kind;
      }
  while (!kind.is_parameter && in.accept (","));
  return last;
}

std::optional<local_name>
scopes::find (std::string_view name)
{
  const size_t dot = name.find ('.');
  if (dot != name.npos)
    {
      std::optional<local_name> vector = find (name.substr (0, dot));
      const size_t index = std::string_view ("xyzw").find (name.back ());
      if (!vector || dot + 2 != name.size () || index >= vector->length)
        return std::nullopt;
      vector->meaning.id += index;
      vector->length = 1;
      return vector;
    }

  const std::string_view stem
      = name.substr (0, name.find_last_not_of ("0123456789") + 1);
  for (scope &each : m_open | std::views::reverse)
    if (auto found = each.names.find (name); found != each.names.end ())
      return found->second;
    else if (auto range = each.ranges.find (stem); range != each.ranges.end ())
      return add (each, name, range->second);
  return std::nullopt;
}

} // namespace gomp::plugin::nvptx::ptx
