#include "emulator/nvptx/ptx/declarations.h"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <memory>
#include <unordered_map>

namespace emulator::nvptx
{

std::optional<type>
find_type (string_view name)
{
  if (name == ".pred")
    return predicate_type;
  if (name.size () < 3 || name[0] != '.'
      || string_view ("busf").find (name[1]) == name.npos)
    return std::nullopt;
  const string_view bits = name.substr (2);
  const u8 bytes = bits == "8"    ? 1
                   : bits == "16" ? 2
                   : bits == "32" ? 4
                   : bits == "64" ? 8
                                  : 0;
  return bytes ? std::optional (type{ name[1], bytes }) : std::nullopt;
}

u64
literal_bits (literal number, type wanted)
{
  if (wanted.kind == 'p')
    return number.bits != 0;
  if (wanted.kind != 'f' || (number.kind == literal::f32 && wanted.bytes == 4))
    return number.bits;
  const double value
      = number.kind == literal::integer ? double (i64 (number.bits))
        : number.kind == literal::f32 ? std::bit_cast<float> (u32 (number.bits))
                                      : std::bit_cast<double> (number.bits);
  return wanted.bytes == 4 ? std::bit_cast<u32> (float (value))
                           : std::bit_cast<u64> (value);
}

std::optional<space>
find_space (string_view name)
{
  static constexpr std::pair<string_view, space> spaces[]
      = { { ".global", space::global }, { ".const", space::constant },
          { ".shared", space::shared }, { ".shared::cta", space::shared },
          { ".local", space::local },   { ".param", space::param },
          { ".reg", space::reg } };
  for (auto [known, where] : spaces)
    if (known == name)
      return where;
  return std::nullopt;
}

variable
read_variable_type (token_reader &in)
{
  variable v;
  std::optional<space> where = find_space (in.peek ());
  if (!where)
    in.fail ();
  v.where = *where;
  in.take ();

  bool is_pointer = false;
  while (in.peek ().starts_with ('.'))
    if (std::optional<type> element = find_type (in.peek ()))
      {
        v.element = *element;
        in.take ();
      }
    else if (in.accept (".align"))
      {
        const u64 alignment = in.take_integer ();
        if (!std::has_single_bit (alignment) || alignment > 1 << 30)
          in.fail ();
        if (!is_pointer)
          v.alignment = alignment;
      }
    else if (in.peek () == ".v2" || in.peek () == ".v4")
      v.components = in.take ()[2] - '0';
    else if (in.peek () == ".ptr" || (is_pointer && find_space (in.peek ())))
      is_pointer = !in.take ().empty ();
    else
      in.fail ();

  if (!v.element.bytes)
    in.fail ();
  v.alignment = std::max (v.alignment, v.element.bytes * v.components);
  return v;
}

void
read_variable_name (token_reader &in, variable &v)
{
  constexpr u64 most_elements = u64 (1) << 40;
  v.name = in.take_name ();
  v.elements = 1;
  v.range = 0;
  if (in.accept ("<"))
    {
      v.range = in.take_integer ();
      in.expect (">");
    }
  while (in.accept ("["))
    {
      const u64 length = in.peek () == "]" ? 0 : in.take_integer ();
      if (length && v.elements > most_elements / length)
        in.fail ();
      v.elements *= length;
      in.expect ("]");
    }
}

static void
read_data (token_reader &in, declaration &d)
{
  d.shape = read_variable_type (in);
  read_variable_name (in, d.shape);
  d.name = d.shape.name;
  if (!in.accept ("="))
    return in.expect (";");
  d.text = in.take_statement ();
  if (!d.shape.elements)
    d.shape.elements = std::ranges::count (d.text, ',') + 1;
}

static std::vector<variable>
read_parameters (token_reader &in)
{
  std::vector<variable> list;
  if (!in.accept ("(") || in.accept (")"))
    return list;
  do
    read_variable_name (in, list.emplace_back (read_variable_type (in)));
  while (in.accept (","));
  in.expect (")");
  return list;
}

/* Tells whether the function has a body.  */
static bool
read_function (token_reader &in, declaration &d)
{
  d.kind = in.take () == ".func" ? declaration::function : declaration::entry;
  d.results = read_parameters (in);
  d.name = in.take_name ();
  d.parameters = read_parameters (in);
  while (in.peek () != "{")
    if (in.accept (";"))
      return false;
    else if (in.accept (".pragma"))
      in.take_statement ();
    else if (in.accept (".maxnreg"))
      d.max_registers = in.take_integer ();
    else if (in.accept (".minnctapersm") || in.accept (".maxnctapersm"))
      in.take_integer ();
    else if (in.peek () == ".maxntid" || in.peek () == ".reqntid")
      {
        const bool required = in.take () == ".reqntid";
        u64 block[3] = { in.take_integer (), 1, 1 };
        for (int axis = 1; axis < 3 && in.accept (","); axis++)
          block[axis] = in.take_integer ();
        d.max_threads = block[0] * block[1] * block[2];
        if (required)
          std::ranges::copy (block, d.required_block);
      }
    else
      in.expect (".noreturn");
  d.text = in.take_braces ();
  return true;
}

/* Skips a directive that declares nothing, and tells whether there was one.  */
static bool
read_directive (token_reader &in, piece &p)
{
  if (in.accept (".target"))
    do
      if (string_view name = in.take_name (); name.starts_with ("sm_"))
        p.target = std::strtoul (&name[3], nullptr, 10);
    while (in.accept (","));
  else if (in.accept (".address_size"))
    in.expect ("64");
  else if (in.accept (".file"))
    {
      /* GCC's tables of functions go on in the same line.  */
      in.take_integer ();
      do
        in.take ();
      while (in.accept (","));
    }
  else if (in.peek () == ".loc")
    in.skip_line ();
  else if (in.accept (".pragma"))
    in.take_statement ();
  else if (in.accept (".section"))
    {
      in.take ();
      if (in.peek () != "{")
        in.fail ();
      in.take_braces ();
    }
  else
    return false;
  return true;
}

static piece
read_piece (token_reader &in)
{
  piece p;
  const char *start = in.peek ().data ();
  if (!in.accept (".version"))
    throw syntax_error{ "Missing .version directive at start of file" };
  take_literal (in);

  /* An alias has the linkage of its prototype.  */
  std::unordered_map<string_view, decltype (declaration::linkage)> prototypes;
  while (!in.peek ().empty () && in.peek () != ".version")
    {
      if (read_directive (in, p))
        continue;
      declaration d;
      d.linkage = in.accept (".visible")  ? declaration::visible
                  : in.accept (".extern") ? declaration::external
                  : in.accept (".weak") || in.accept (".common")
                      ? declaration::weak
                      : declaration::local;
      if (in.accept (".alias"))
        {
          d.kind = declaration::alias;
          d.name = in.take_name ();
          d.linkage = prototypes[d.name];
          in.expect (",");
          d.text = in.take_name ();
          in.expect (";");
        }
      else if (in.peek () != ".func" && in.peek () != ".entry")
        read_data (in, d);
      else if (!read_function (in, d) && !d.is_import ())
        {
          prototypes[d.name] = d.linkage;
          d.linkage = d.linkage == declaration::weak
                          ? declaration::weak_external
                          : declaration::external;
        }
      p.declarations.push_back (std::move (d));
    }
  p.text = { start, std::to_address (in.peek ().begin ()) };
  return p;
}

std::vector<piece>
read_pieces (string_view text)
{
  token_reader in (text);
  std::vector<piece> pieces;
  do
    pieces.push_back (read_piece (in));
  while (!in.peek ().empty ());
  return pieces;
}

} // namespace emulator::nvptx
