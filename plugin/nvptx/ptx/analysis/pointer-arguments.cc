/* The analysis ignores the order of instructions, so a value that GCC sends to
   the other lanes and workers keeps its meaning: it returns to its register. */

#include "plugin/nvptx/ptx/analysis/pointer-arguments.h"

#include "plugin/nvptx/ptx/ir/text.h"

#include <set>
#include <utility>

namespace gomp::plugin::nvptx::ptx
{

namespace
{

/* Something that a register may hold.  */
struct origin
{
  enum kind
  {
    argument_array,
    /* The address of the function's variable number INDEX.  */
    frame,
    /* The entry INDEX of that array, which is a device address.  */
    entry,
    /* An entry plus something.  */
    device_address,
    /* The word that entry INDEX leads to, plus something.  */
    word,
    /* Any 64 bits from memory, from a call or from a symbol, plus something. */
    possible_address
  } what;
  size_t index = 0;
  symbol owner = none;

  auto operator<=> (const origin &) const = default;
};
using origins = std::set<origin>;

class tracer
{
public:
  explicit tracer (const module &code) : m_module (code) {}
  std::map<size_t, bool> run (symbol kernel);

private:
  struct routine
  {
    function body;
    std::map<reg, origins> registers = {};
    std::map<size_t, origins> parameters = {};
    origins result = {};
  };

  routine &routine_for (symbol);
  void add (origins &to, const origins &from);
  void visit (routine &, const instruction &);
  void visit_access (routine &, const instruction &);
  void visit_arithmetic (routine &, const instruction &);
  void visit_call (routine &, const instruction &);

  const module &m_module;
  std::map<symbol, routine> m_routines;
  /* What is stored in a frame, by its offset.  */
  std::map<std::pair<origin, int64_t>, origins> m_cells;
  std::set<size_t> m_followed, m_refused, m_doubtful;
  std::set<std::pair<size_t, size_t>> m_compared;
  bool m_changed = false;
  /* Set once it is known which subtrahends are words.  */
  bool m_subtracting = false;
};

tracer::routine &
tracer::routine_for (symbol which)
{
  auto found = m_routines.find (which);
  if (found == m_routines.end ())
    found = m_routines.emplace (which, parse_function (m_module, which)).first;
  return found->second;
}

void
tracer::add (origins &to, const origins &from)
{
  for (const origin &each : from)
    m_changed |= to.insert (each).second;
}

origins
origins_of (auto &in, const operand &value)
{
  const auto found = in.registers.find (value.id);
  return value.is_reg () && found != in.registers.end () ? found->second
                                                         : origins ();
}

void
tracer::visit_access (routine &in, const instruction &access)
{
  const bool loads = access.op == opcode::ld;
  for (const origin &base : origins_of (in, access.operands[0]))
    if (base.what == origin::word)
      m_followed.insert (base.index);
    else if (base.what == origin::entry && !loads)
      m_refused.insert (base.index);
    else if (access.of.width != 64)
      continue;
    else if (base.what == origin::frame && loads)
      add (in.registers[access.result], m_cells[{ base, access.offset }]);
    else if (base.what == origin::frame)
      add (m_cells[{ base, access.offset }],
           origins_of (in, access.operands[1]));
    else if (base.what == origin::argument_array && loads)
      add (in.registers[access.result],
           { { origin::entry, size_t (access.offset) / sizeof (uint64_t) } });
    else if (base.what == origin::entry && access.offset == 0)
      add (in.registers[access.result], { { origin::word, base.index } });
}

/* For an add, a sub or a setp.  */
void
tracer::visit_arithmetic (routine &in, const instruction &step)
{
  const origins left = origins_of (in, step.operands[0]),
                right = origins_of (in, step.operands[1]);
  auto is_device = [] (const origin &each) {
    return each.what == origin::entry || each.what == origin::device_address;
  };
  for (const origin &first : left)
    for (const origin &second : right)
      if (first.what == origin::word && second.what == origin::word
          && step.op != opcode::add)
        m_compared.insert (
            { { first.index, second.index }, { second.index, first.index } });
      else if (step.op == opcode::add
               && is_device (first) != is_device (second))
        for (const origin &each : { first, second })
          if (each.what == origin::word)
            m_refused.insert (each.index);

  /* Only an address is compared with one, or has one taken from it.  */
  auto meets_device = [&] (const origins &words, const origins &others) {
    if (std::ranges::any_of (others, is_device))
      for (const origin &each : words)
        if (each.what == origin::word)
          m_followed.insert (each.index);
  };
  if (step.op != opcode::add)
    meets_device (left, right);
  if (step.op == opcode::setp)
    meets_device (right, left);

  if (step.op == opcode::add)
    for (auto [one, other] : { std::pair (&left, &right), { &right, &left } })
      if (other->contains ({ origin::possible_address }))
        for (const origin &each : *one)
          if (each.what == origin::word)
            m_doubtful.insert (each.index);

  auto pass_on = [&] (const origins &from) {
    for (const origin &each : from)
      if (each.what >= origin::word || is_device (each))
        add (in.registers[step.result],
             { is_device (each) ? origin{ origin::device_address } : each });
  };
  /* The difference of two words is a number.  */
  if (step.op == opcode::add
      || (step.op == opcode::sub && m_subtracting
          && !std::ranges::count (right, origin::word, &origin::what)))
    pass_on (left);
  if (step.op == opcode::add)
    pass_on (right);
}

void
tracer::visit_call (routine &in, const instruction &call)
{
  const operand &named = call.operands[0];
  if (named.is_reg ())
    return;
  const symbol callee = m_module.through_alias (named.id);
  if (!m_module.items[callee].defined)
    return;
  for (size_t i = 1; i < call.operands.size (); i++)
    if (const origins given = origins_of (in, call.operands[i]);
        !given.empty ())
      add (routine_for (callee).parameters[i - 1], given);
  if (call.result && m_routines.contains (callee))
    add (in.registers[call.result], routine_for (callee).result);
}

void
tracer::visit (routine &in, const instruction &step)
{
  if (step.result && in.body.width (step.result) == 64
      && (step.op == opcode::ld || step.op == opcode::call
          || step.op == opcode::address))
    add (in.registers[step.result], { { origin::possible_address } });
  if (step.accesses_memory ())
    return visit_access (in, step);
  switch (step.op)
    {
    case opcode::parameter:
      return add (in.registers[step.result], in.parameters[step.offset]);
    case opcode::set_result:
      return add (in.result, origins_of (in, step.operands[0]));
    case opcode::call:
      return visit_call (in, step);
    case opcode::address:
      if (step.operands[0].what == operand::kind::variable)
        add (in.registers[step.result],
             { { origin::frame, step.operands[0].id, in.body.self } });
      return;
    case opcode::add:
      /* The parser takes the address of a frame in this way.  */
      if (step.operands[1].is_constant () && step.operands[1].bits == 0)
        return add (in.registers[step.result],
                    origins_of (in, step.operands[0]));
      [[fallthrough]];
    case opcode::sub:
    case opcode::setp:
      return visit_arithmetic (in, step);
    case opcode::mov:
    case opcode::selp:
    case opcode::cvta:
      for (const operand &source : step.operands)
        add (in.registers[step.result], origins_of (in, source));
      return;
    default:
      return;
    }
}

std::map<size_t, bool>
tracer::run (symbol kernel)
{
  add (routine_for (kernel).parameters[0], { { origin::argument_array } });
  for (bool subtracting : { false, true })
    {
      m_subtracting = subtracting;
      for (m_changed = true; std::exchange (m_changed, false);)
        for (auto &[name, each] : m_routines)
          for (const instruction &step : each.body.instructions ())
            visit (each, step);
    }

  /* Words that meet must change together, or not at all.  */
  for (std::set<size_t> *group : { &m_followed, &m_refused, &m_doubtful })
    for (bool grown = true; std::exchange (grown, false);)
      for (auto [first, second] : m_compared)
        if (group->contains (first))
          grown |= group->insert (second).second;
  std::map<size_t, bool> found;
  for (size_t index : m_followed)
    if (!m_refused.contains (index))
      found[index] = !m_doubtful.contains (index);
  return found;
}

} // namespace

bool
pointer_arguments::follows (std::string_view kernel, size_t index, bool sure)
{
  std::lock_guard guard (m_lock);
  const auto [known, is_new] = m_known.try_emplace (kernel);
  try
    {
      for (std::string_view piece : std::exchange (m_unread, {}))
        m_module.add_piece (piece);
      for (uint32_t i = 0; is_new && i < m_module.pieces.size (); i++)
        if (const symbol which = m_module.find (kernel, i); which != none)
          {
            known->second = tracer (m_module).run (which);
            break;
          }
    }
  catch (const malformed &)
    {
      return false;
    }
  const auto found = known->second.find (index);
  return found != known->second.end () && (found->second || !sure);
}

} // namespace gomp::plugin::nvptx::ptx
