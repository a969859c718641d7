/* Parsing a function.  The parser also makes the code regular: it splits
   vectors and mad, holds parameters in registers, makes a call one instruction,
   and takes the address of a variable in one way.  */

#include "plugin/nvptx/ptx/ir/builder.h"
#include "plugin/nvptx/ptx/ir/decode.h"
#include "plugin/nvptx/ptx/ir/scopes.h"
#include "plugin/nvptx/ptx/ir/text.h"

#include <charconv>

namespace gomp::plugin::nvptx::ptx
{

namespace
{

/* An operand as it is written.  */
struct written
{
  std::array<operand, 4> parts = {};
  unsigned length = 1;
  int64_t offset = 0;
  bool in_brackets = false, is_parameter = false;
  /* It is the special register of this name.  */
  std::string_view special = {};
};

class parser
{
public:
  parser (const module &code, symbol which)
      : m_module (code), m_item (code.items[which]), m_in (m_item.text),
        m_scopes (m_function), m_out (m_function, 0)
  {
    m_function.self = which;
  }

  function read ();

private:
  void read_header ();
  void read_statement ();
  void read_instruction (std::string_view mnemonic);
  void read_call ();
  void read_opaque (std::string_view mnemonic);
  bool read_operand (written &);
  bool read_atom (written &);

  bool translate (const decoded &, std::span<const written>);
  bool translate_access (const decoded &, std::span<const written>);
  bool translate_move (const decoded &, const written &to, const written &from);
  void translate_product (const decoded &, instruction);
  reg address_in (space, const written &);
  space space_of (operand) const;
  void leave (terminator);

  const module &m_module;
  const item &m_item;
  lexer m_in;
  function m_function;
  scopes m_scopes;
  builder m_out;
  operand m_result;

  /* Of the statement in hand.  */
  reg m_guard = 0;
  bool m_negated = false;
};

void
parser::read_header ()
{
  m_function.is_kernel = m_item.what == item::kind::kernel;
  while (!m_in.accept (m_function.is_kernel ? ".entry" : ".func"))
    m_in.take ();

  auto parameter = [&] {
    if (m_in.peek () != ".param")
      m_in.fail ("a parameter is not understood");
    const local_name declared = m_scopes.declare (m_in);
    if (!declared.meaning.id || declared.length > 1)
      m_in.fail ("a parameter is not understood");
    return declared.meaning;
  };
  if (m_in.accept ("("))
    {
      m_result = parameter ();
      m_function.result_type = m_result.of;
      m_in.expect (")");
    }
  m_in.expect (m_item.name);
  if (m_in.accept ("("))
    for (; !m_in.accept (")"); m_in.accept (","))
      {
        const operand given = parameter ();
        m_out.add ({ opcode::parameter, given.of, given.id }).offset
            = m_function.parameters.size ();
        m_function.parameters.push_back (given.of);
      }
  m_in.accept (".noreturn");
  m_in.expect ("{");
}

/* Reads a constant or a name.  Returns false if it is neither.  */
bool
parser::read_atom (written &made)
{
  const std::string_view word = m_in.peek ();
  operand &first = made.parts[0];
  if (word.empty ())
    return false;
  if (word.size () > 2 && word[0] == '0'
      && ((word[1] | 0x20) == 'f' || (word[1] | 0x20) == 'd'))
    {
      uint64_t bits = 0;
      std::from_chars (word.begin () + 2, word.end (), bits, 16);
      first = immediate (bits, (m_in.take ()[1] | 0x20) == 'f' ? f32 : f64);
    }
  else if (word == "-" || is_digit (word[0]))
    {
      if (word.find ('.') != word.npos)
        return false;
      first = immediate (read_integer (m_in));
    }
  else if (std::optional<local_name> local = m_scopes.find (m_in.take ()))
    {
      made.length = local->length;
      made.is_parameter = local->is_parameter;
      for (unsigned i = 0; i < made.length; i++)
        made.parts[i] = local->meaning, made.parts[i].id += i;
    }
  else if (symbol found = m_module.find (word, m_item.piece); found != none)
    first = { operand::kind::symbol, found };
  else if (decode_special (word) != opcode::opaque)
    made.special = word;
  else
    return false;
  return true;
}

bool
parser::read_operand (written &made)
{
  if (m_in.accept ("{"))
    {
      made.length = 0;
      do
        {
          written element;
          if (made.length == made.parts.size () || !read_atom (element)
              || element.length > 1 || !element.special.empty ())
            return false;
          made.parts[made.length++] = element.parts[0];
        }
      while (m_in.accept (","));
      return m_in.accept ("}");
    }

  made.in_brackets = m_in.accept ("[");
  if (!read_atom (made))
    return false;
  if (m_in.accept ("+") || m_in.peek () == "-")
    made.offset = read_integer (m_in);
  return !made.in_brackets || m_in.accept ("]");
}

/* The state space of the variable NAMED, or generic if it is no variable.  */
space
parser::space_of (operand named) const
{
  return named.what == operand::kind::variable
             ? m_function.variables[named.id].where
         : named.what == operand::kind::symbol ? m_module.items[named.id].where
                                               : space::generic;
}

/* The generic address of the variable that PLACE names in WHERE, or zero.  */
reg
parser::address_in (space where, const written &place)
{
  const space actual = space_of (place.parts[0]);
  if (actual == space::generic || (where != actual && where != space::generic))
    return 0;
  return m_out.value (
      { opcode::address, u64, 0, { place.parts[0] }, {}, 0, actual }, 64);
}

bool
parser::translate_access (const decoded &what, std::span<const written> given)
{
  instruction access = what.pattern;
  const size_t values = access.op == opcode::ld         ? 0
                        : access.update == opcode::selp ? 2
                                                        : 1;
  if (given.size () != what.has_result + 1 + values)
    return false;
  const written &place = given[what.has_result];
  const written &data = given[!what.has_result];
  if (!place.in_brackets || data.length != what.length || place.length > 1
      || place.is_parameter != (access.where == space::param))
    return false;

  if (place.is_parameter)
    {
      const operand held = place.parts[0];
      if (access.is_atomic () || place.offset || what.length > 1
          || held.of.width != access.of.width
          || (data.parts[0].is_reg ()
              && m_function.width (data.parts[0].id) != held.of.width))
        return false;
      m_out.add ({ opcode::mov,
                   access.of,
                   what.has_result ? data.parts[0].id : held.id,
                   { what.has_result ? held : data.parts[0] } });
      return true;
    }

  reg base = address_in (access.where, place);
  if (base)
    access.where = space::generic;
  else if (place.parts[0].is_reg ()
           && m_function.width (place.parts[0].id) == 64)
    base = what.length > 1 ? m_out.copy (u64, place.parts[0])
                           : place.parts[0].id;
  else if (place.parts[0].what == operand::kind::integer)
    base = m_out.copy (u64, place.parts[0]);
  else
    return false;

  for (unsigned i = 0; i < what.length; i++)
    {
      instruction &element = m_out.add (access);
      element.offset = uint64_t (place.offset) + i * access.of.bytes ();
      element.result = what.has_result ? data.parts[i].id : 0;
      element.operands = { base };
      for (const written &value : given.last (values))
        element.operands.push_back (value.parts[i]);
    }
  return true;
}

bool
parser::translate_move (const decoded &what, const written &to,
                        const written &from)
{
  const type of = what.pattern.of;
  const reg result = to.parts[0].id;
  if (!from.special.empty ())
    m_out.add ({ decode_special (from.special), of, result, {}, from.special });
  else if (what.length > 1 && to.length == what.length
           && from.length == what.length)
    {
      /* The source may name the destination's elements.  */
      std::array<reg, 4> saved;
      for (unsigned i = 0; i < what.length; i++)
        saved[i] = m_out.copy (of, from.parts[i]);
      for (unsigned i = 0; i < what.length; i++)
        m_out.assign (to.parts[i].id, saved[i]);
    }
  else if (what.length > 1 || to.length * from.length > 2)
    return false;
  else if (from.length == 2)
    m_out.add ({ opcode::pack, of, result, { from.parts[0], from.parts[1] } });
  else if (to.length == 2)
    {
      const type whole = of.as ('u'), half = { 'u', uint8_t (of.width / 2) };
      const reg top = m_out.apply (opcode::shr, whole,
                                   { from.parts[0], immediate (half.width) });
      m_out.assign (result, m_out.convert (half, whole, from.parts[0]));
      m_out.assign (to.parts[1].id, m_out.convert (half, whole, top));
    }
  else if (from.offset)
    m_out.add ({ opcode::add,
                 of,
                 result,
                 { m_out.copy (of, from.parts[0]), immediate (from.offset) } });
  else
    m_out.add ({ opcode::mov, of, result, { from.parts[0] } });
  return true;
}

void
parser::translate_product (const decoded &what, instruction product)
{
  if (what.widens)
    {
      const type narrow = product.of;
      product.of.width *= 2;
      for (operand &factor : std::span (product.operands).first (2))
        factor = m_out.convert (product.of, narrow,
                                factor.is_reg () ? factor.id
                                                 : m_out.copy (narrow, factor));
    }
  if (what.then_adds)
    {
      const std::vector<operand> &given = product.operands;
      const reg factors
          = m_out.apply (product.op, product.of, { given[0], given[1] });
      product
          = { opcode::add, product.of, product.result, { factors, given[2] } };
    }
  m_out.add (std::move (product));
}

/* Adds nothing with effects if it returns false.  */
bool
parser::translate (const decoded &what, std::span<const written> given)
{
  instruction made = what.pattern;
  if (made.op == opcode::opaque || given.size () < what.has_result)
    return false;
  for (size_t i = 0; i < given.size (); i++)
    for (const operand &part :
         std::span (given[i].parts).first (given[i].length))
      {
        const bool is_result = i == 0 && what.has_result;
        const bool is_source = !is_result && made.op == opcode::mov;
        const bool may_be_name
            = is_source || made.op == opcode::cvta || given[i].in_brackets;
        if ((is_result && !part.is_reg ())
            || (!given[i].special.empty () && !is_source)
            || (!may_be_name
                && (given[i].offset
                    || !(part.is_reg () || part.is_constant ())))
            || (given[i].in_brackets && !made.accesses_memory ()))
          return false;
      }

  if (made.accesses_memory ())
    return translate_access (what, given);
  if (made.op == opcode::mov)
    return given.size () == 2 && translate_move (what, given[0], given[1]);

  made.result = what.has_result ? given[0].parts[0].id : 0;
  for (const written &each : given.subspan (what.has_result))
    made.operands.push_back (each.parts[0]);
  if (std::ranges::any_of (given, [] (auto &each) { return each.length > 1; }))
    return false;

  if (made.op == opcode::cvta && given.size () == 2
      && (!made.operands[0].is_reg () || given[1].offset))
    {
      const reg start = address_in (made.where, given[1]);
      if (!start || !made.spelling.empty ())
        return false;
      made = {
        opcode::add, u64, made.result, { start, immediate (given[1].offset) }
      };
    }
  else if (made.op == opcode::mul || what.then_adds)
    {
      if (made.operands.size () != 2u + what.then_adds
          || (what.widens && made.of.width == 64))
        return false;
      translate_product (what, std::move (made));
      return true;
    }
  else if (made.op == opcode::cvt
           && made.of.width < m_function.width (made.result))
    {
      /* PTX extends the result to the width of its register.  */
      const reg result = made.result;
      const type narrow = made.of;
      const type wide = { narrow.kind, uint8_t (m_function.width (result)) };
      made.of = wide;
      const reg whole = m_out.value (std::move (made), wide.width);
      m_out.assign (result, m_out.convert (wide, narrow, whole));
      return true;
    }
  m_out.add (std::move (made));
  return true;
}

void
parser::read_opaque (std::string_view mnemonic)
{
  instruction &made = m_out.add ({ opcode::opaque });
  int depth = 0;
  for (std::string_view word = m_in.peek (); word != ";" || depth;
       word = m_in.peek ())
    {
      m_in.take ();
      depth += (word == "{") - (word == "}");
      if (depth < 0 || word == ";")
        m_in.fail ("an instruction's braces do not match");
      if (word[0] != '%' && !starts_name (word[0]))
        continue;
      /* The printer keeps a word whose operand is a constant.  */
      std::optional<local_name> local = m_scopes.find (word);
      const symbol global = m_module.find (word, m_item.piece);
      if (local && (local->length > 1 || local->is_parameter))
        m_in.fail ("an instruction is not understood");
      made.operands.push_back (local ? local->meaning
                               : global != none
                                   ? operand (operand::kind::symbol, global)
                                   : immediate (0));
    }
  made.spelling = { mnemonic.begin (), m_in.peek ().begin () };
}

void
parser::read_instruction (std::string_view mnemonic)
{
  const lexer start = m_in;
  std::array<written, 6> given;
  size_t count = 0;
  bool understood = true;
  const decoded what = decode (mnemonic);
  if (what.pattern.op == opcode::atom && m_in.accept ("_"))
    {
      given[count++].parts[0] = m_function.add_register (what.pattern.of.width);
      m_in.expect (",");
    }
  if (m_in.peek () != ";")
    do
      understood = read_operand (given[count++]);
    while (understood && count < given.size () && m_in.accept (","));

  /* A conversion may read a special register directly.  */
  if (written &source = given[1];
      what.pattern.op == opcode::cvt && !source.special.empty ())
    source = { { m_out.value ({ decode_special (source.special),
                                what.pattern.from,
                                0,
                                {},
                                source.special },
                              what.pattern.from.width) } };

  if (!understood || m_in.peek () != ";"
      || !translate (what, std::span (given).first (count)))
    {
      m_in = start;
      read_opaque (mnemonic);
    }
}

void
parser::read_call ()
{
  auto next = [&] (bool is_parameter) {
    written found;
    if (!read_atom (found) || found.is_parameter != is_parameter
        || found.length > 1 || !found.special.empty ()
        || found.parts[0].is_constant ()
        || found.parts[0].what == operand::kind::variable)
      m_in.fail ("a call is not understood");
    return found.parts[0];
  };

  instruction call = { opcode::call };
  if (m_in.accept ("("))
    {
      const operand result = next (true);
      call.result = result.id, call.of = result.of;
      m_in.expect (")");
      m_in.expect (",");
    }
  call.operands = { next (false) };
  while (m_in.accept (","))
    if (!m_in.accept ("("))
      /* The arguments tell as much as this prototype does.  */
      m_in.take ();
    else
      for (; !m_in.accept (")"); m_in.accept (","))
        call.operands.push_back (next (true));
  m_out.add (std::move (call));
}

/* Ends the block with END, if the guard holds.  */
void
parser::leave (terminator end)
{
  const block_id way = m_function.add_block (end);
  const block_id rest = m_function.add_block ();
  terminator choice = !m_guard    ? terminator::jump (way)
                      : m_negated ? terminator::branch (m_guard, rest, way)
                                  : terminator::branch (m_guard, way, rest);
  choice.uniform = end.uniform;
  m_out.end_with (choice, rest);
  if (end.what == terminator::kind::ret && m_result.id)
    builder (m_function, way)
        .add ({ opcode::set_result, m_result.of, 0, { m_result } });
}

void
parser::read_statement ()
{
  m_guard = 0, m_negated = false;
  if (m_in.accept ("@"))
    {
      m_negated = m_in.accept ("!");
      std::optional<local_name> guard = m_scopes.find (m_in.take ());
      if (!guard || guard->meaning.of != pred)
        m_in.fail ("a guard is not understood");
      m_guard = guard->meaning.id;
    }

  const std::string_view word = m_in.take ();
  const std::string_view base = word.substr (0, word.find ('.'));
  if (m_in.accept (":"))
    {
      const block_id here = m_function.add_block ();
      m_out.end_with (terminator::jump (here), here);
      return m_scopes.define_label (word, here);
    }

  if (base == "bra")
    {
      terminator jump
          = terminator::jump (m_scopes.refer_to_label (m_in.take ()));
      jump.uniform = word.ends_with (".uni");
      leave (jump);
    }
  else if (base == "ret" || base == "exit")
    leave ({ base == "ret" ? terminator::kind::ret : terminator::kind::stop });
  else if (base == "brx" || !starts_name (word[0]))
    m_in.fail ("a statement is not understood");
  else
    {
      std::vector<instruction> &code = m_function.blocks[m_out.at].code;
      const size_t first = code.size ();
      base == "call" ? read_call () : read_instruction (word);
      for (instruction &added : std::span (code).subspan (first))
        added.guard = m_guard, added.negated = m_negated;
    }
  m_in.expect (";");
}

function
parser::read ()
{
  m_function.add_block (terminator::jump (1));
  read_header ();
  m_out.at = m_function.add_block ();

  while (m_scopes.depth () > 0)
    {
      if (m_in.skipped ().find (vector_loop_end) != std::string_view::npos)
        m_out.act (opcode::collective, vector_loop_end);
      if (const std::string_view word = m_in.peek (); m_in.accept ("{"))
        m_scopes.open ();
      else if (m_in.accept ("}"))
        m_scopes.close ();
      else if (word == ".loc" || word == ".file")
        m_in.skip_line ();
      else if (word == ".pragma" || word == ".callprototype")
        while (m_in.take () != ";")
          ;
      else if (word == ".reg" || word == ".param" || word == ".local"
               || word == ".shared")
        {
          m_scopes.declare (m_in);
          m_in.expect (";");
        }
      else
        read_statement ();
    }

  m_guard = 0;
  leave ({ terminator::kind::ret });
  verify (m_function, "parsing");
  return std::move (m_function);
}

} // namespace

function
parse_function (const module &code, symbol which)
{
  return parser (code, which).read ();
}

} // namespace gomp::plugin::nvptx::ptx
