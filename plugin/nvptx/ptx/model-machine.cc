#include "plugin/nvptx/ptx/model-machine.h"

#include <algorithm>
#include <array>
#include <charconv>

namespace gomp::plugin::nvptx::ptx
{

namespace
{

enum class operation : uint8_t
{
  unknown,
  nothing,
  jump,
  pass,
  call,
  take,
  store,
  load,
  move,
  add,
  subtract,
  multiply,
  divide,
  remainder,
  negate,
  invert,
  both,
  either,
  differ,
  shift_left,
  shift_right,
  least,
  greatest,
  select,
  compare
};

/* The first that fits counts.  Those up to "selp" serve floating types too.  */
constexpr std::pair<std::string_view, operation> operations[]
    = { { "bra", operation::jump },          { "ret", operation::jump },
        { "st.param", operation::pass },     { "call", operation::call },
        { "ld.param", operation::take },     { "st", operation::store },
        { "ld", operation::load },           { "mov", operation::move },
        { "setp", operation::compare },      { "selp", operation::select },
        { "cvt", operation::move },          { "add", operation::add },
        { "sub", operation::subtract },      { "mul.lo", operation::multiply },
        { "mul.wide", operation::multiply }, { "mad.lo", operation::multiply },
        { "mad.wide", operation::multiply }, { "div", operation::divide },
        { "rem", operation::remainder },     { "neg", operation::negate },
        { "not", operation::invert },        { "and", operation::both },
        { "or", operation::either },         { "xor", operation::differ },
        { "shl", operation::shift_left },    { "shr", operation::shift_right },
        { "min", operation::least },         { "max", operation::greatest } };
constexpr size_t for_all_types = 10;

/* The outcomes for which a comparison holds.  */
enum : uint8_t
{
  less = 1,
  equal = 2,
  greater = 4
};
constexpr std::pair<std::string_view, uint8_t> comparisons[]
    = { { "setp.lt", less },    { "setp.le", less | equal },
        { "setp.eq", equal },   { "setp.ne", less | greater },
        { "setp.gt", greater }, { "setp.ge", greater | equal } };

uint64_t
mixed (uint64_t a, uint64_t b)
{
  a = (a ^ a >> 29) * 0x9e3779b97f4a7c15 + b;
  a = (a ^ a >> 32) * 0xd6e8feb86659fd93;
  return a ^ a >> 32;
}

uint64_t
digest (std::string_view text)
{
  return std::hash<std::string_view> () (text);
}

/* From -2 to 5.  */
uint64_t
small (uint64_t bits)
{
  return bits % 8 - 2;
}

/* The type of a statement's operands.  A number that stands for a floating one
   is a signed integer of any width.  */
struct integer_type
{
  unsigned width = 64;
  bool is_signed = true;

  integer_type () = default;
  explicit integer_type (std::string_view suffix)
  {
    if (suffix == ".pred")
      width = 1;
    else if (suffix.size () > 2 && suffix[1] != 'f')
      width = std::clamp<size_t> (number (suffix.substr (2)).value_or (64), 1,
                                  64);
    is_signed = suffix.starts_with (".s") || suffix.starts_with (".f");
  }

  uint64_t
  extended (uint64_t bits) const
  {
    const unsigned spare = 64 - width;
    return is_signed ? int64_t (bits << spare) >> spare
                     : bits << spare >> spare;
  }

  bool
  below (uint64_t a, uint64_t b) const
  {
    return is_signed ? int64_t (a) < int64_t (b) : a < b;
  }
};

} // namespace

/* The sum of a constant and some registers.  */
struct model_machine::operand
{
  uint64_t constant = 0;
  std::vector<size_t> slots;
};

struct model_machine::instruction
{
  operation what = operation::nothing;
  integer_type type;
  operand guard;
  bool inverted = false;
  /* The registers that it sets, and what it reads.  */
  std::vector<size_t> results;
  std::vector<operand> sources;
  /* A jump's target, a comparison's outcomes, or else a digest of its name.  */
  uint64_t detail = 0;
  /* Which ways its guard, or the condition of a selection, has gone.  */
  std::array<bool, 2> ways = {};
};

model_machine::model_machine (std::span<const statement> body,
                              const label_table &labels)
{
  for (const statement &each : body)
    m_code.push_back (compile (each, labels));
  m_origins.resize (m_slots.size ());
}

model_machine::~model_machine () = default;

size_t
model_machine::slot_of (std::string_view name)
{
  return m_slots.emplace (name, m_slots.size ()).first->second;
}

model_machine::operand
model_machine::compile (std::string_view text, bool is_float)
{
  operand made;
  scanner in (text);
  bool negative = false;
  for (std::string_view token; !(token = in.next ()).empty ();
       negative = token == "-")
    if (uint64_t whole = 0; token[0] == '%')
      made.slots.push_back (slot_of (token));
    else if (std::from_chars (token.begin (), token.end (), whole).ptr
             == token.end ())
      made.constant += negative ? -whole : whole;
    else if (is_float && token[0] == '0')
      made.constant += token.find_first_not_of ('0', 2) == token.npos
                           ? 0
                           : 1 + digest (token) % 4;
    else if (is_symbol (token))
      made.constant += digest (token);
  return made;
}

model_machine::instruction
model_machine::compile (const statement &text, const label_table &labels)
{
  instruction made;
  if (text.opcode.starts_with ('.') || text.is (":")
      || (text.operands.empty () && !text.is ("ret")))
    return made;

  const bool is_float = text.opcode.find (".f") != text.opcode.npos;
  const auto known
      = std::span (operations)
            .first (is_float ? for_all_types : std::size (operations));
  const auto found = std::ranges::find_if (
      known, [&] (const auto &entry) { return text.is (entry.first); });
  made.what = found == known.end () ? operation::unknown : found->second;
  made.type = integer_type (text.type ());
  made.guard = compile (text.guard.empty () ? "1" : text.guard, false);
  made.inverted = text.guard_is_inverted ();
  made.detail = digest (text.is ("call") ? text.callee () : text.opcode);

  if (made.what == operation::jump)
    made.detail = target_of (text, labels).value_or (SIZE_MAX);
  else if (made.what == operation::compare)
    {
      const auto *test = std::ranges::find_if (comparisons, [&] (auto entry) {
        return text.opcode.starts_with (entry.first);
      });
      if (test != std::end (comparisons) && text.operands.size () == 3)
        made.detail = test->second;
      else
        made.what = operation::unknown;
    }
  if (made.what == operation::call || made.what == operation::jump)
    return made;

  for (std::string_view each : text.operands)
    made.sources.push_back (compile (each, is_float));
  if (!text.operand (0).starts_with ('['))
    made.results = made.sources[0].slots;
  /* A part of a vector register leaves the rest as it was.  */
  if (text.operand (0).find ('.') != text.opcode.npos && !made.results.empty ())
    made.what = operation::unknown;
  else if (made.what != operation::store)
    made.sources.erase (made.sources.begin ());
  made.sources.resize (std::max<size_t> (made.sources.size (), 3));
  return made;
}

void
model_machine::reset (uint64_t seed)
{
  m_seed = seed;
  m_registers.assign (m_slots.size (), {});
  m_arguments = m_returned = {};
}

void
model_machine::write (size_t slot, value made)
{
  m_registers[slot] = made;
  m_origins[slot] = std::max (m_origins[slot], made.from);
}

void
model_machine::set (std::string_view name, value made)
{
  if (const auto found = m_slots.find (name); found != m_slots.end ())
    write (found->second, made);
}

model_machine::origin
model_machine::origin_of (std::string_view name) const
{
  const auto found = m_slots.find (name);
  return found == m_slots.end () ? origin::invariant : m_origins[found->second];
}

bool
model_machine::is_one_sided (size_t at) const
{
  const instruction &code = m_code[at];
  return code.what != operation::jump
         && (code.what == operation::select || !code.guard.slots.empty ())
         && !(code.ways[0] && code.ways[1]);
}

model_machine::value
model_machine::read (const operand &source) const
{
  value sum = { source.constant };
  for (size_t slot : source.slots)
    sum = { sum.bits + m_registers[slot].bits,
            std::max (sum.from, m_registers[slot].from) };
  return sum;
}

/* A digest of what CODE does, in which the order of its operands does not
   count: that may differ between the copies of an unrolled loop.  */
model_machine::value
model_machine::made_up (const instruction &code) const
{
  value made = { code.detail };
  for (const operand &source : code.sources)
    {
      const value part = read (source);
      made.bits += mixed (m_seed, code.type.extended (part.bits));
      if (part.from != origin::invariant)
        made.from = origin::iteration;
    }
  made.bits = mixed (made.bits, m_seed);
  return made;
}

/* Some seeds give the unit strides that GCC has special code for, and some give
   bounds that go round an unrolled inner loop.  GCC relies on those among a
   body's arguments not being negative.  */
model_machine::value
model_machine::loaded (value address) const
{
  const uint64_t bits = mixed (m_seed, address.bits) % (m_seed % 2 ? 6 : 16);
  if (address.from != origin::invariant)
    return { bits - 2, origin::iteration };
  return { m_seed % 7 == 0 ? 1 : bits };
}

model_machine::value
model_machine::compute (const instruction &code) const
{
  const integer_type type = code.type;
  const value x = read (code.sources[0]), y = read (code.sources[1]),
              z = read (code.sources[2]);
  const uint64_t a = type.extended (x.bits), b = type.extended (y.bits);
  const origin from = std::max ({ x.from, y.from, z.from });
  auto is_row_length = [&] (size_t index, value length) {
    return length.from == origin::invariant
           && !code.sources[index].slots.empty ();
  };

  switch (code.what)
    {
    case operation::move:
      return { a, from };
    case operation::add:
      return { a + b, from };
    case operation::subtract:
      return { a - b, from };
    case operation::multiply:
      return { a * b + z.bits, from };
    case operation::negate:
      return { -a, from };
    case operation::invert:
      return { type.extended (~a), from };
    case operation::both:
      return { a & b, from };
    case operation::either:
      return { a | b, from };
    case operation::differ:
      return { a ^ b, from };
    case operation::shift_left:
      return { a << b % 64, from };
    case operation::shift_right:
      return { type.is_signed ? int64_t (a) >> b % 64 : a >> b % 64, from };
    case operation::least:
      return { type.below (a, b) ? a : b, from };
    case operation::greatest:
      return { type.below (a, b) ? b : a, from };
    case operation::select:
      return { z.bits & 1 ? a : b, from };

    case operation::divide:
    case operation::remainder:
      if (x.from != origin::invariant && is_row_length (1, y))
        return { code.what == operation::divide ? m_seed % 3 : a,
                 origin::coordinate };
      if (int64_t (a) >= 0 && int64_t (b) > 0)
        return { code.what == operation::divide ? a / b : a % b, from };
      break;

    case operation::compare:
      {
        const uint8_t outcome
            = x.from == origin::coordinate && is_row_length (1, y)   ? less
              : y.from == origin::coordinate && is_row_length (0, x) ? greater
              : a == b                                               ? equal
              : type.below (a, b)                                    ? less
                                                                     : greater;
        return { (code.detail & outcome) != 0 };
      }

    case operation::load:
      return loaded (x);
    case operation::take:
      return { small (m_returned.bits), m_returned.from };
    default:
      break;
    }
  const value made = made_up (code);
  return { small (made.bits), made.from };
}

size_t
model_machine::step (size_t at)
{
  instruction &code = m_code[at];
  if (code.what == operation::nothing)
    return at + 1;
  const bool selects = code.what == operation::select;
  code.ways[read (selects ? code.sources[2] : code.guard).bits & 1] = true;
  if ((read (code.guard).bits & 1) == code.inverted)
    return at + 1;

  if (code.what == operation::jump)
    return code.detail;
  if (code.what == operation::store)
    effects = mixed (mixed (effects, read (code.sources[0]).bits),
                     code.type.extended (read (code.sources[1]).bits));
  else if (code.what == operation::pass)
    {
      const value passed = made_up (code);
      m_arguments = { mixed (m_arguments.bits, passed.bits),
                      std::max (m_arguments.from, passed.from) };
    }
  else if (code.what == operation::call)
    {
      m_returned = { mixed (m_arguments.bits, code.detail), m_arguments.from };
      m_arguments = {};
      effects = mixed (effects, m_returned.bits);
    }
  else
    {
      const value made = compute (code);
      for (size_t slot : code.results)
        write (slot, made);
    }
  return at + 1;
}

} // namespace gomp::plugin::nvptx::ptx
