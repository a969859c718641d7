#include "emulator/nvptx/ptx/program.h"

#include <algorithm>
#include <bit>
#include <cstring>

namespace emulator::nvptx
{

/* What the driver adds to every program.  The "system" instruction is ours.  */
static constexpr char driver_library[] = R"(
.version 6.0
.weak .func (.reg .u64 r) malloc (.reg .u64 a) { system.malloc r, a; }
.weak .func free (.reg .u64 a) { system.free _, a; }
.weak .func (.reg .u32 r) vprintf (.reg .u64 a, .reg .u64 b)
{ system.vprintf r, a, b; }
.weak .func __assertfail (.reg .u64 a, .reg .u64 b, .reg .u32 c, .reg .u64 d,
                          .reg .u64 e)
{ system.assert _, a, b, c; }
.weak .shared .u8 $dynamic_shared[];
)";

static syntax_error
error_about (const char *words, string_view name)
{
  return { std::string (words) + " '" + std::string (name) + "'" };
}

program::program (std::string text)
    : m_text (std::move (text)), m_pieces (read_pieces (m_text))
{
  m_pieces.push_back (std::move (read_pieces (driver_library).front ()));
  m_names.resize (m_pieces.size ());
  define_all ();
  for (size_t n = 0; n < m_pieces.size (); n++)
    resolve_imports (n);
  size_shared_memory (*this);
}

void
program::define_all ()
{
  size_t count = 0;
  for (const piece &p : m_pieces)
    count += std::ranges::count_if (p.declarations, [] (const declaration &d) {
      return !d.is_import () && d.kind != declaration::alias;
    });
  symbols = std::vector<linked_symbol> (count);

  auto define = [&] (size_t n, const declaration &d, linked_symbol *symbol) {
    if (!m_names[n].emplace (d.name, symbol).second)
      throw error_about ("Multiple definition of", d.name);
    if (d.linkage == declaration::local)
      return;
    linked_symbol *&exported = m_exports[d.name];
    if (exported && d.linkage == declaration::visible
        && exported->source->linkage == declaration::visible)
      throw error_about ("Multiple definition of", d.name);
    if (!exported || d.linkage == declaration::visible)
      exported = symbol;
  };

  auto next = symbols.begin ();
  for (size_t n = 0; n < m_pieces.size (); n++)
    for (const declaration &d : m_pieces[n].declarations)
      if (d.kind == declaration::alias)
        continue;
      else if (!d.is_import ())
        {
          linked_symbol &symbol = *next++;
          symbol.source = &d;
          symbol.home = this;
          symbol.piece_number = n;
          if (!symbol.is_data ())
            symbol.address = reinterpret_cast<u64> (&symbol);
          else if (d.shape.where == space::shared)
            symbol.address = d.shape.elements
                                 ? place_shared (d.shape.size ())
                                 : dynamic_shared_place * shared_stride;
          define (n, d, &symbol);
        }

  for (size_t n = 0; n < m_pieces.size (); n++)
    for (const declaration &d : m_pieces[n].declarations)
      if (d.kind == declaration::alias)
        define (n, d, find (n, d.text));
}

/* Whether TEXT names NAME more than DECLARED times.  */
static bool
is_used (string_view text, string_view name, size_t declared)
{
  size_t count = 0;
  for (token_reader in (text); !in.peek ().empty ();)
    count += in.take () == name;
  return count > declared;
}

void
program::resolve_imports (size_t piece_number)
{
  const piece &p = m_pieces[piece_number];
  name_table &names = m_names[piece_number];
  for (const declaration &d : p.declarations)
    {
      if (d.linkage == declaration::local
          || (d.is_import () && names.contains (d.name)))
        continue;
      const bool dynamic = d.kind == declaration::data && !d.shape.elements
                           && d.shape.where == space::shared;
      if (auto found = m_exports.find (d.name); found != m_exports.end ())
        names[d.name] = found->second;
      else if (dynamic)
        names[d.name] = m_exports["$dynamic_shared"];
      else if (d.linkage == declaration::weak_external
               || !is_used (p.text, d.name,
                            std::ranges::count (p.declarations, d.name,
                                                &declaration::name)))
        names[d.name] = nullptr;
      else
        throw error_about ("Undefined reference to", d.name);
    }
}

linked_symbol *
program::find (size_t piece_number, string_view name) const
{
  auto found = m_names[piece_number].find (name);
  if (found == m_names[piece_number].end ())
    throw error_about ("Unknown symbol", name);
  return found->second;
}

linked_symbol *
program::look_up (size_t piece_number, string_view name) const
{
  auto found = m_names[piece_number].find (name);
  return found == m_names[piece_number].end () ? nullptr : found->second;
}

linked_symbol *
program::find (string_view name) const
{
  if (auto found = m_exports.find (name); found != m_exports.end ())
    return found->second;
  for (const name_table &names : m_names)
    if (auto found = names.find (name); found != names.end () && found->second)
      return found->second;
  return nullptr;
}

linked_symbol *
program::function_at (u64 address)
{
  const u64 index = (address - reinterpret_cast<u64> (symbols.data ()))
                    / sizeof (linked_symbol);
  return index < symbols.size () && !symbols[index].is_data ()
                 && symbols[index].address == address
             ? &symbols[index]
             : nullptr;
}

u64
program::place_shared (u64 size)
{
  std::lock_guard guard (m_shared_lock);
  if (size > shared_stride
      || m_shared_sizes.size () == window_size / shared_stride)
    throw syntax_error{ "The shared variables are too large or too many" };
  m_shared_sizes.push_back (size);
  return (m_shared_sizes.size () - 1) * shared_stride;
}

u64
program::shared_size (u64 place)
{
  std::lock_guard guard (m_shared_lock);
  return place < m_shared_sizes.size () ? m_shared_sizes[place] : 0;
}

void
program::initialize (const linked_symbol &variable, char *bytes) const
{
  const auto &shape = variable.source->shape;
  token_reader in (variable.source->text);
  auto take_address = [&] {
    const bool generic = in.accept ("generic");
    if (generic)
      in.expect ("(");
    const linked_symbol *named = find (variable.piece_number, in.take_name ());
    if (generic)
      in.expect (")");
    u64 address = named ? named->address : 0;
    if (in.accept ("+") || in.peek () == "-")
      address += in.take_integer ();
    return address;
  };

  for (u64 offset = 0; !in.peek ().empty ();)
    {
      if (in.accept ("{") || in.accept ("}") || in.accept (","))
        continue;
      u64 value = in.at_name ()
                      ? take_address ()
                      : literal_bits (take_literal (in), shape.element);

      /* As in "0xff00(name)", which is one byte of an address.  */
      if (in.accept ("("))
        {
          value = value ? (take_address () & value) >> std::countr_zero (value)
                        : 0;
          in.expect (")");
        }
      if (offset >= shape.size ())
        throw error_about ("Too many initial values for", shape.name);
      memcpy (bytes + offset, &value, shape.element.bytes);
      offset += shape.element.bytes;
    }
}

std::string
program::source_line (const linked_symbol &function, const char *at) const
{
  const string_view body = function.source->text;
  const size_t mark = body.rfind (".loc ", at - body.data ());
  if (mark == body.npos)
    return {};
  token_reader location (body.substr (mark));
  location.take ();
  const string_view number = location.take (), line = location.take ();

  for (token_reader in (m_pieces[function.piece_number].text);
       !in.peek ().empty ();)
    if (in.take () == ".file" && in.take () == number && in.peek ().size () > 2)
      return std::string (in.peek ().substr (1, in.peek ().size () - 2)) + ":"
             + std::string (line);
  return {};
}

} // namespace emulator::nvptx
