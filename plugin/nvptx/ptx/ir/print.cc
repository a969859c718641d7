/* Printing a function.  */

#include "plugin/nvptx/ptx/ir/text.h"

#include <charconv>
#include <utility>

namespace gomp::plugin::nvptx::ptx
{

namespace
{

std::string
suffix (type of)
{
  if (of.kind == 'p')
    return ".pred";
  return of.width ? std::string{ '.', of.kind } + std::to_string (of.width)
                  : "";
}

/* The type in which PTX has the operation OP.  */
type
legal_type (opcode op, type of)
{
  if (of.kind == 'p' || of.kind == 'f')
    return of;
  if (op >= opcode::bit_not && op <= opcode::shl)
    return of.as ('b');
  if (op == opcode::neg)
    return of.as ('s');
  return of.kind == 'b' && op >= opcode::add && op <= opcode::max ? of.as ('u')
                                                                  : of;
}

class printer
{
public:
  printer (const module &code, const function &f, const symbol_namer &name)
      : m_module (code), m_function (f), m_name (name)
  {
  }

  std::string print ();

private:
  void
  put (const auto &...parts)
  {
    (put_one (parts), ...);
  }
  void
  put_one (std::string_view text)
  {
    m_text += text;
  }
  void
  put_one (type of)
  {
    m_text += suffix (of);
  }
  void put_one (const operand &);
  void put_number (uint64_t, int base = 10, size_t digits = 0);

  void put_declarations (const block_set &);
  void put_instruction (const instruction &);
  void put_mnemonic (const instruction &);
  void put_guard (const instruction &);
  void put_call (const instruction &);
  void put_opaque (const instruction &);
  void put_terminator (const terminator &, block_id following);

  const module &m_module;
  const function &m_function;
  const symbol_namer &m_name;
  std::string m_text;
};

void
printer::put_number (uint64_t value, int base, size_t digits)
{
  char text[24];
  const char *end = std::to_chars (text, std::end (text), value, base).ptr;
  m_text.append (std::max<ptrdiff_t> (digits - (end - text), 0), '0');
  m_text.append (text, end - text);
}

void
printer::put_one (const operand &what)
{
  switch (what.what)
    {
    case operand::kind::reg:
      put (m_function.width (what.id) == 1 ? "%p" : "%r");
      return put_number (what.id);
    case operand::kind::variable:
      put ("%v");
      return put_number (what.id);
    case operand::kind::symbol:
      return put (m_name (what.id));
    case operand::kind::floating:
      put (what.of.width == 32 ? "0f" : "0d");
      return put_number (what.of.width == 32 ? uint32_t (what.bits) : what.bits,
                         16, what.of.width / 4);
    case operand::kind::integer:
      if (what.bits >= 0)
        return put_number (what.bits);
      if (what.bits > INT64_MIN)
        return put ("-"), put_number (-what.bits);
      put ("0x");
      return put_number (what.bits, 16);
    }
}

void
printer::put_declarations (const block_set &reached)
{
  std::vector<bool> registers (m_function.registers.size ()),
      variables (m_function.variables.size ());
  for (block_id id : m_function.block_ids ())
    if (reached[id])
      {
        registers[m_function.blocks[id].end.predicate] = true;
        for (const instruction &each : m_function.blocks[id].code)
          {
            registers[each.result] = registers[each.guard] = true;
            for (const operand &used : each.operands)
              if (used.is_reg () || used.what == operand::kind::variable)
                (used.is_reg () ? registers : variables)[used.id] = true;
          }
      }

  for (reg id = 1; id < registers.size (); id++)
    if (const uint8_t width = m_function.width (id); registers[id])
      put (".reg ", type{ width == 1 ? 'p' : 'b', width }, " ", operand (id),
           ";\n");
  for (uint32_t id = 0; id < variables.size (); id++)
    if (const variable &each = m_function.variables[id]; variables[id])
      put (space_names[size_t (each.where)], " .align ",
           immediate (each.alignment), " .b8 ",
           operand (operand::kind::variable, id), "[",
           immediate (std::max<size_t> (each.size, 1)), "];\n");
}

void
printer::put_guard (const instruction &what)
{
  if (what.guard)
    put (what.negated ? "@!" : "@", operand (what.guard), " ");
}

void
printer::put_call (const instruction &call)
{
  const operand callee = call.operands[0];
  const auto arguments = std::span (call.operands).subspan (1);
  std::string names, prototype;
  put ("{\n");
  if (call.of.width)
    put (".param ", call.of, " %out;\n");
  for (const operand &each : arguments)
    {
      const std::string name
          = "%in" + std::to_string (&each - arguments.data ());
      put (".param ", each.of, " ", name, ";\nst.param", each.of, " [", name,
           "],", each, ";\n");
      names += "," + name;
      prototype += ",.param " + suffix (each.of) + " _";
    }
  if (!arguments.empty ())
    {
      names = ",(" + names.substr (1) + ")";
      prototype = "(" + prototype.substr (1) + ")";
    }

  if (callee.is_reg ())
    put ("$prototype: .callprototype ",
         call.of.width ? "(.param " + suffix (call.of) + " _) " : "", "_ ",
         prototype, ";\n");
  put_guard (call);
  put ("call ", call.of.width ? "(%out)," : "", callee, names,
       callee.is_reg () ? ",$prototype;\n" : ";\n");
  if (call.result)
    put ("ld.param", call.of, " ", operand (call.result), ",[%out];\n");
  put ("}\n");
}

void
printer::put_opaque (const instruction &what)
{
  lexer in (what.spelling);
  put (in.take ());
  for (auto next = what.operands.begin (); !in.peek ().empty ();)
    {
      const std::string_view word = in.take ();
      const operand named
          = word[0] == '%' || starts_name (word[0]) ? *next++ : immediate (0);
      if (!named.is_constant ())
        put (" ", named);
      else
        put (word == ":" || m_text.back () == ':' || word[0] == '.' ? "" : " ",
             word);
    }
}

void
printer::put_mnemonic (const instruction &what)
{
  const std::string_view name = opcode_names[size_t (what.op)];
  const std::string_view where = space_names[size_t (what.where)];
  if (name.empty ())
    return put (what.spelling);

  put (name, what.spelling, where);
  type of = legal_type (what.op, what.of);
  if (what.is_atomic () || what.op == opcode::omp_combine)
    {
      const bool moves
          = what.update == opcode::mov || what.update == opcode::selp;
      put (".", !moves ? opcode_names[size_t (what.update)]
                : what.update == opcode::mov ? "exch"
                                             : "cas");
      of = moves ? of.as ('b')
           : what.update == opcode::add && of.kind != 'f'
               ? of.as ('u')
               : legal_type (what.update, of);
    }
  else if (what.op == opcode::setp)
    put (condition_names[size_t (what.test)]);
  else if (what.op == opcode::mul && of.kind != 'f')
    put (".lo");
  else if (what.invariant && what.where == space::global)
    put (".nc");
  put (of, what.from);
}

void
printer::put_instruction (const instruction &what)
{
  if (what.op == opcode::call)
    return put_call (what);

  const operand result = what.result;
  const operand first = what.operands.empty () ? result : what.operands[0];
  put_guard (what);
  switch (what.op)
    {
    case opcode::opaque:
      put_opaque (what);
      break;
    case opcode::special:
    case opcode::clock:
      put ("mov", what.of, " ", result, ",", what.spelling);
      break;
    case opcode::assume:
    case opcode::rounded:
      put ("mov", what.of, " ", result, ",", first);
      break;
    case opcode::pack:
      put ("mov", what.of, " ", result, ",{", first, ",", what.operands[1],
           "}");
      break;
    case opcode::address:
      put ("cvta",
           space_names[size_t (first.what == operand::kind::symbol
                                   ? m_module.items[first.id].where
                                   : m_function.variables[first.id].where)],
           ".u64 ", result, ",", first);
      break;
    case opcode::parameter:
      put ("ld.param", what.of, " ", result, ",[%param",
           immediate (what.offset), "]");
      break;
    case opcode::set_result:
      put ("st.param", what.of, " [%result],", first);
      break;
    default:
      put_mnemonic (what);
      std::string_view separator = " ";
      if (what.result)
        put (std::exchange (separator, ","), result);
      for (const operand &each : what.operands)
        if (put (std::exchange (separator, ","));
            what.accesses_memory () && &each == what.operands.data ())
          put ("[", each, "+", immediate (what.offset), "]");
        else if (what.op == opcode::phi)
          put ("[$L", immediate (each.bits), ":", each, "]");
        else
          put (each);
    }
  put (";\n");
}

void
printer::put_terminator (const terminator &end, block_id following)
{
  const std::string_view branch = end.uniform ? "bra.uni $L" : "bra $L";
  block_id otherwise = end.next[0];
  if (end.count () == 0)
    return put (end.what == terminator::kind::ret ? "ret;\n" : "exit;\n");
  if (end.what == terminator::kind::branch)
    {
      const bool falls_if_true = end.next[0] == following;
      put (falls_if_true ? "@!" : "@", operand (end.predicate), " ", branch,
           immediate (end.next[falls_if_true]), ";\n");
      otherwise = end.next[!falls_if_true];
    }
  if (otherwise != following)
    put (branch, immediate (otherwise), ";\n");
}

std::string
printer::print ()
{
  const block_set reached = m_function.reached_from (0);
  put (print_header (m_function, m_name), "\n{\n");
  put_declarations (reached);
  for (block_id id = 0, next = 0; id < reached.size (); id = next)
    {
      next = std::find (reached.begin () + id + 1, reached.end (), true)
             - reached.begin ();
      put ("$L", immediate (id), ":\n");
      for (const instruction &each : m_function.blocks[id].code)
        put_instruction (each);
      put_terminator (m_function.blocks[id].end, next);
    }
  put ("}\n");
  return std::move (m_text);
}

} // namespace

std::string
print_header (const function &f, const symbol_namer &name)
{
  std::string text = f.is_kernel ? ".entry " : ".func ";
  if (f.result_type.width)
    text += "(.param " + suffix (f.result_type) + " %result) ";
  text += name (f.self);
  for (size_t i = 0; i < f.parameters.size (); i++)
    text += (i ? ", .param " : " (.param ") + suffix (f.parameters[i])
            + " %param" + std::to_string (i);
  return f.parameters.empty () ? text : text + ")";
}

std::string
print_function (const module &code, const function &f, const symbol_namer &name)
{
  return printer (code, f, name).print ();
}

} // namespace gomp::plugin::nvptx::ptx
