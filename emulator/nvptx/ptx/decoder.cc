/* The decoder's way through a body: scopes, labels and statements.  */

#include "emulator/nvptx/ptx/decoder.h"

#include <algorithm>

namespace emulator::nvptx
{

const function &
code_of (linked_symbol &symbol)
{
  if (!symbol.decoded.load (std::memory_order_acquire))
    {
      std::lock_guard guard (symbol.home->decoding_lock);
      if (!symbol.code)
        {
          auto made = std::make_shared<function> ();
          decoder (symbol, *made).decode_body ();
          symbol.code = made;
          symbol.decoded.store (true, std::memory_order_release);
        }
    }
  return *symbol.code;
}

decoder::decoder (const linked_symbol &symbol, function &f)
    : m_symbol (symbol), m_function (f), m_in (symbol.source->text)
{
  f.symbol = &symbol;
  add_registers (fixed_registers, 0);
}

void
decoder::decode_body ()
try
  {
    m_scopes.emplace_back ();
    declare_parameters ();
    m_scopes.emplace_back ();
    while (!m_in.peek ().empty ())
      {
        m_statement.text = m_in.peek ().data ();
        if (m_in.accept ("{"))
          m_scopes.emplace_back ();
        else if (m_in.accept ("}"))
          close_scope ();
        else if (m_in.peek ().starts_with ('.'))
          read_directive ();
        else if (!m_in.accept (";"))
          read_statement ();
      }
    close_scope ();
    finish ();
  }
catch (syntax_error &error)
  {
    error.message += " in " + std::string (m_symbol.source->name);
    if (const char *text = m_statement.text)
      error.message += ", at " + statement_at (text);
    throw;
  }

void
decoder::refuse (const std::string &reason) const
{
  throw syntax_error{ reason };
}

void
decoder::declare_parameters ()
{
  const declaration &d = *m_symbol.source;
  name_table &names = m_scopes.back ().names;
  if (d.kind == declaration::entry)
    {
      u64 end = 0;
      for (const variable &v : d.parameters)
        {
          const u64 offset = align_up (end, v.alignment);
          names[v.name] = { .shape = v, .address = offset, .in_memory = true };
          end = offset + v.size ();
        }
      return;
    }

  for (auto [list, registers] :
       { std::pair (&d.results, &m_function.results),
         std::pair (&d.parameters, &m_function.parameters) })
    for (const variable &v : *list)
      for (reg r : registers_of (names[v.name] = { v }))
        registers->push_back (r);
}

void
decoder::declare (const variable &v)
{
  local_name name{ v };
  name.in_memory = v.where != space::reg && v.where != space::param;
  if (v.where == space::local)
    {
      name.address = align_up (m_frame_size, v.alignment);
      m_frame_size = name.address + v.size ();
      m_frame_alignment = std::max<u64> (m_frame_alignment, v.alignment);
    }
  else if (v.where == space::shared)
    name.address = m_symbol.home->place_shared (v.size ());
  else if (name.in_memory)
    refuse ("A global variable within a function is not emulated");

  scope &s = m_scopes.back ();
  if (!(v.range ? s.ranges : s.names).emplace (v.name, name).second)
    refuse ("Duplicate definition of '" + std::string (v.name) + "'");
}

void
decoder::read_directive ()
{
  if (m_in.peek () == ".loc" || m_in.peek () == ".file")
    m_in.skip_line ();
  else if (m_in.accept (".pragma"))
    m_in.take_statement ();
  else
    {
      variable v = read_variable_type (m_in);
      do
        {
          read_variable_name (m_in, v);
          declare (v);
        }
      while (m_in.accept (","));
      m_in.expect (";");
    }
}

void
decoder::read_label (string_view name)
{
  scope &s = m_scopes.back ();
  if (m_in.accept (".callprototype") || m_in.accept (".calltargets"))
    m_in.take_statement ();
  else if (m_in.accept (".branchtargets"))
    {
      do
        s.names[name].targets.push_back (m_in.take_name ());
      while (m_in.accept (","));
      m_in.expect (";");
    }
  else if (!s.labels.emplace (name, m_flow.size ()).second)
    refuse ("Duplicate definition of label '" + std::string (name) + "'");
}

void
decoder::read_statement ()
{
  statement &s = m_statement;
  s.guard = {};
  if (m_in.accept ("@"))
    {
      s.guard.negated = m_in.accept ("!");
      s.guard.name = m_in.take_name ();
    }
  s.opcode = m_in.take_name ();
  if (m_in.accept (":"))
    return read_label (s.opcode);
  s.read_rest (m_in);

  m_temporaries_used = 0;
  m_guard = no_guard;
  if (!s.guard.name.empty ())
    {
      operand plain = s.guard;
      plain.negated = false;
      m_guard = destination (plain, predicate_type);
    }

  const size_t before = m_flow.size ();
  try
    {
      translate ();
    }
  catch (const unknown_instruction &)
    {
      /* What was emitted stays, for the sake of its jumps, but cannot run.  */
      emit (nullptr);
      m_function.instructions[before].run = [] (warp &, const instruction &i) {
        throw kernel_fault{ kernel_fault::illegal_instruction,
                            "this instruction is not emulated: "
                                + statement_at (i.text) };
      };
    }
}

void
decoder::translate ()
{
  const std::vector<string_view> &modifiers = m_statement.modifiers;
  auto find_in = [&] (std::span<const opcode> table) {
    auto found = std::ranges::find (table, m_statement.opcode, &opcode::name);
    return found == table.end () ? nullptr : &*found;
  };

  const bool floating
      = !modifiers.empty ()
        && find_type (modifiers.back ()).value_or (type{}).kind == 'f';
  const opcode *found = find_in (floating ? floating_opcodes : integer_opcodes);
  for (auto table : { load_store_opcodes, conversion_opcodes, logic_opcodes,
                      control_opcodes, cross_lane_opcodes, system_opcodes })
    found = found ? found : find_in (table);
  if (found)
    found->decode (*this);
  if (!found || !modifiers.empty ())
    throw unknown_instruction{};
}

void
decoder::close_scope ()
{
  const scope closed = std::move (m_scopes.back ());
  m_scopes.pop_back ();
  for (auto [from, label] : closed.jumps)
    if (auto found = closed.labels.find (label); found != closed.labels.end ())
      m_flow[from].target = found->second;
    else if (m_scopes.size () > 1)
      m_scopes.back ().jumps.emplace_back (from, label);
    else
      {
        m_statement.text = m_function.instructions[from].text;
        refuse ("Unknown label '" + std::string (label) + "'");
      }

  for (const auto &[text, name] : closed.names)
    if (name.shape.where == space::param && name.first)
      m_spare_parameters[(name.shape.size () + 7) / 8].push_back (*name.first);
}

/* Adds the one instruction that returns, so that lanes meet there, and those
   that make the frame in local memory.  */
void
decoder::finish ()
{
  m_guard = no_guard;
  m_statement.text = m_in.peek ().data ();
  for (u32 from : m_returns)
    m_flow[from].target = m_flow.size ();
  emit ([] (warp &w, const instruction &) { w.return_to_caller (); });
  no_fall_through ();

  u32 entry = 0;
  if (m_frame_size)
    {
      entry = m_flow.size ();
      apply (lanes ([] (u64 top, u64 to) { return align_up (top + 1, to); }),
             frame_base, { stack_top, constant (m_frame_alignment) });
      apply (lanes ([] (u64 base, u64 size) { return base + size; }), stack_top,
             { frame_base, constant (m_frame_size) });
      m_flow.back ().next = 0;
    }
  arrange (m_function, std::move (m_flow), entry);
}

bool
decoder::has (string_view modifier) const
{
  return std::ranges::count (m_statement.modifiers, modifier);
}

bool
decoder::take (string_view modifier)
{
  auto found = std::ranges::find (m_statement.modifiers, modifier);
  if (found == m_statement.modifiers.end ())
    return false;
  m_statement.modifiers.erase (found);
  return true;
}

int
decoder::take_one_of (std::initializer_list<string_view> choices)
{
  auto found = std::ranges::find_if (
      choices, [&] (string_view choice) { return take (choice); });
  return found == choices.end () ? -1 : int (found - choices.begin ());
}

type
decoder::take_type ()
{
  for (string_view modifier : m_statement.modifiers)
    if (std::optional<type> found = find_type (modifier))
      {
        take (modifier);
        return *found;
      }
  throw unknown_instruction{};
}

space
decoder::take_space ()
{
  for (string_view modifier : m_statement.modifiers)
    if (std::optional<space> found = find_space (modifier))
      {
        take (modifier);
        return *found;
      }
  return space::generic;
}

unsigned
decoder::take_components ()
{
  return take (".v2") ? 2 : take (".v4") ? 4 : 1;
}

instruction &
decoder::emit (handler run, std::initializer_list<reg> operands)
{
  instruction &i = m_function.instructions.emplace_back ();
  i.run = run;
  i.guard = m_guard;
  i.negated = m_statement.guard.negated;
  std::ranges::copy (operands, i.operands.begin ());
  i.text = m_statement.text;
  i.cache_slot = m_flow.size () + m_symbol.address / sizeof m_symbol * 61;
  m_flow.push_back ({ .next = u32 (m_flow.size () + 1) });
  return i;
}

reg
decoder::apply (const lane_function &f, reg destination,
                std::initializer_list<reg> sources)
{
  std::ranges::copy (sources, &emit (f.run, { destination }).operands[1]);
  return destination;
}

void
decoder::copy (reg destination, reg source)
{
  emit (
      [] (warp &w, const instruction &i) {
        w.registers.assign (i.operands[0], w.registers.read (i.operands[1]),
                            w.active, w.whole);
      },
      { destination, source });
}

void
decoder::compute (const lane_function &f)
{
  expect_operands (1 + f.arity);
  reg sources[4] = {};
  for (unsigned n = 0; n < f.arity; n++)
    sources[n] = source ((*this)[n + 1], f.parameters[n]);
  apply (f, destination ((*this)[0], f.result),
         { sources[0], sources[1], sources[2], sources[3] });
}

void
decoder::jump_to (string_view label)
{
  m_scopes.back ().jumps.emplace_back (m_flow.size () - 1, label);
}

void
decoder::jump_to_return ()
{
  m_returns.push_back (m_flow.size () - 1);
}

void
decoder::no_fall_through ()
{
  instruction &latest = m_function.instructions.back ();
  latest.diverges = true;
  if (latest.guard == no_guard)
    m_flow.back ().next = successors::none;
}

call_site &
decoder::add_call ()
{
  return m_function.calls.emplace_back ();
}

} // namespace emulator::nvptx
