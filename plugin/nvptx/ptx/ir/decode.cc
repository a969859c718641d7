#include "plugin/nvptx/ptx/ir/decode.h"

#include <algorithm>
#include <optional>
#include <span>

namespace gomp::plugin::nvptx::ptx
{

namespace
{

using words = std::span<const std::string_view>;

std::optional<size_t>
index_in (words table, std::string_view word)
{
  auto found = std::ranges::find (table, word);
  if (found == table.end ())
    return std::nullopt;
  return found - table.begin ();
}

/* These have one result, and neither read nor change anything else.  */
constexpr std::string_view computations[]
    = { "abs",   "add",      "and",      "bfe",  "bfi",  "bfind", "brev",
        "clz",   "cnot",     "copysign", "cos",  "cvt",  "div",   "ex2",
        "fma",   "isspacep", "lg2",      "lop3", "mad",  "mad24", "max",
        "min",   "mul",      "mul24",    "neg",  "popc", "prmt",  "rcp",
        "rsqrt", "sad",      "set",      "setp", "shf",  "sin",   "slct",
        "sqrt",  "sub",      "tanh",     "testp" };

constexpr std::string_view unsigned_tests[] = { ".lo", ".ls", ".hi", ".hs" };

constexpr std::string_view orders[]
    = { ".volatile", ".relaxed", ".acquire", ".release",
        ".acq_rel",  ".cta",     ".gpu",     ".sys" };

/* A mnemonic, as its first word and the suffixes that have not been used.  */
class mnemonic_parts
{
public:
  explicit mnemonic_parts (std::string_view whole)
      : base (whole.substr (0, whole.find ('.')))
  {
    for (whole.remove_prefix (base.size ()); !whole.empty ();
         whole.remove_prefix (m_left[m_count++].size ()))
      {
        const bool last = m_count + 1 == m_left.size ();
        m_left[m_count] = last ? whole : whole.substr (0, whole.find ('.', 1));
      }
  }

  /* Removes the first suffix that SUITS, and returns it.  */
  std::string_view
  take_if (const auto &suits)
  {
    auto end = m_left.begin () + m_count;
    auto found = std::find_if (m_left.begin (), end, suits);
    if (found == end)
      return {};
    std::rotate (found, found + 1, end);
    return m_left[--m_count];
  }

  std::optional<size_t>
  take_one_of (words table)
  {
    std::string_view found = take_if (
        [&] (std::string_view each) { return index_in (table, each); });
    return found.empty () ? std::nullopt : index_in (table, found);
  }

  bool
  take (std::string_view suffix)
  {
    return take_one_of ({ &suffix, 1 }).has_value ();
  }

  type
  take_type ()
  {
    return decode_type (take_if (
        [] (std::string_view each) { return decode_type (each).width > 0; }));
  }

  bool
  done () const
  {
    return m_count == 0;
  }

  const std::string_view base;

private:
  std::array<std::string_view, 8> m_left;
  size_t m_count = 0;
};

bool
decode_access (mnemonic_parts &parts, decoded &made)
{
  instruction &access = made.pattern;
  made.has_result = access.op == opcode::ld || access.op == opcode::atom;
  access.where = space (parts.take_one_of (space_names).value_or (0));
  auto is_order
      = [] (std::string_view each) { return index_in (orders, each); };
  for (std::string_view order; !(order = parts.take_if (is_order)).empty ();)
    if (access.spelling.empty ())
      access.spelling = order;
    else if (access.spelling.end () == order.begin ())
      access.spelling = { access.spelling.begin (), order.end () };
    else
      return false;

  if (!access.is_atomic ())
    {
      access.invariant = parts.take (".nc");
      return true;
    }
  constexpr std::string_view names[]
      = { ".add", ".min", ".max", ".and", ".or", ".xor", ".exch", ".cas" };
  constexpr opcode updates[]
      = { opcode::add,    opcode::min,     opcode::max, opcode::bit_and,
          opcode::bit_or, opcode::bit_xor, opcode::mov, opcode::selp };
  std::optional<size_t> update = parts.take_one_of (names);
  access.update = updates[update.value_or (0)];
  return update && made.length == 1;
}

/* Whether PARTS is one of the operations that opcodes.def spells out.  */
bool
decode_interpreted (mnemonic_parts parts, decoded &made)
{
  made.then_adds = parts.base == "mad";
  std::optional<size_t> index
      = index_in (opcode_names, made.then_adds ? "mul" : parts.base);
  if (!index)
    return false;

  instruction &pattern = made.pattern = { opcode (*index), parts.take_type () };
  const bool floating = pattern.of.kind == 'f';
  made.length = parts.take (".v2") ? 2 : parts.take (".v4") ? 4 : 1;
  if (pattern.accesses_memory ())
    return decode_access (parts, made) && parts.done () && pattern.of.width;
  if (pattern.op >= opcode::omp_teams)
    {
      made.has_result = pattern.of.width > 0;
      return parts.done ();
    }
  if (pattern.op > opcode::cvta || !pattern.of.width
      || (made.length > 1 && pattern.op != opcode::mov))
    return false;

  switch (pattern.op)
    {
    case opcode::mov:
    case opcode::selp:
    case opcode::add:
    case opcode::sub:
    case opcode::min:
    case opcode::max:
      return parts.done ();
    case opcode::mul:
      made.widens = parts.take (".wide");
      if (floating ? made.then_adds : !made.widens && !parts.take (".lo"))
        return false;
      return parts.done ();
    case opcode::setp:
      if (std::optional<size_t> test = parts.take_one_of (condition_names))
        pattern.test = condition (*test);
      else if (std::optional<size_t> order = parts.take_one_of (unsigned_tests))
        pattern.test = condition (*order + size_t (condition::lt)),
        pattern.of.kind = 'u';
      break;
    case opcode::cvt:
      pattern.from = parts.take_type ();
      if (pattern.from.kind == 'f' || !pattern.from.width)
        return false;
      break;
    case opcode::cvta:
      pattern.spelling = parts.take (".to") ? ".to" : "";
      pattern.where = space (parts.take_one_of (space_names).value_or (0));
      break;
    default:
      break;
    }
  return parts.done () && !floating;
}

} // namespace

type
decode_type (std::string_view suffix)
{
  if (suffix == ".pred")
    return pred;
  if (suffix.size () < 3
      || std::string_view ("busf").find (suffix[1]) == suffix.npos)
    return {};
  constexpr std::string_view widths[] = { "8", "16", "32", "64" };
  std::optional<size_t> index = index_in (widths, suffix.substr (2));
  return index ? type{ suffix[1], uint8_t (8 << *index) } : type ();
}

decoded
decode (std::string_view mnemonic)
{
  /* GCC sums three terms with these, which recent GPUs only emulate.  */
  if (mnemonic == "vadd.u32.u32.u32.add" || mnemonic == "vsub.u32.u32.u32.add")
    return { .pattern = { mnemonic[1] == 'a' ? opcode::add : opcode::sub, u32 },
             .then_adds = true };

  mnemonic_parts parts (mnemonic);
  if (decoded made; decode_interpreted (parts, made))
    return made;

  decoded made;
  opcode &op = made.pattern.op;
  const std::string_view base = parts.base;
  made.pattern.spelling = mnemonic;
  made.pattern.of = parts.take_type ();
  /* The carry flag is state that we do not track.  */
  if (index_in (computations, base) && !parts.take (".cc"))
    op = opcode::compute;
  else if (base == "shfl" || base == "vote" || base == "activemask")
    op = opcode::collective;
  else if (base == "bar" || base == "barrier")
    {
      op = parts.take (".warp") ? opcode::collective : opcode::barrier;
      made.has_result = parts.take (".red");
    }
  else
    {
      made.has_result = false;
      op = base == "membar" || base == "fence" ? opcode::fence
           : base == "nanosleep"               ? opcode::sleep
           : base == "trap"                    ? opcode::trap
                                               : opcode::opaque;
    }
  return made;
}

opcode
decode_special (std::string_view name)
{
  constexpr std::string_view fixed[] = { "%tid",    "%ntid",
                                         "%ctaid",  "%nctaid",
                                         "%laneid", "%dynamic_smem_size" };
  constexpr std::string_view changing[]
      = { "%clock", "%clock64", "%globaltimer", "%gridid", "%smid", "%warpid" };
  name = name.substr (0, name.find ('.'));
  return index_in (fixed, name)      ? opcode::special
         : index_in (changing, name) ? opcode::clock
                                     : opcode::opaque;
}

} // namespace gomp::plugin::nvptx::ptx
