/* Turns the text of a function into instructions.

   The decoder reads declarations, labels and scopes itself.  It hands each
   statement to the function that a table lists for its opcode, which takes the
   modifiers that it knows, and emits instructions.  A statement with an unknown
   opcode or modifier becomes an instruction that faults, and names it.  */

#pragma once

#include "emulator/nvptx/ptx/lanes.h"
#include "emulator/nvptx/ptx/statement.h"

#include <span>

namespace emulator::nvptx
{

class decoder;

struct opcode
{
  string_view name;
  void (*decode) (decoder &);
};

/* Each is at the end of the file of that name.  */
extern const std::span<const opcode> control_opcodes, conversion_opcodes,
    cross_lane_opcodes, floating_opcodes, integer_opcodes, load_store_opcodes,
    logic_opcodes, system_opcodes;

/* In special-registers.cc.  Gives nothing if O names none.  */
std::optional<reg> read_special_register (decoder &, const operand &o);

/* What a name in a function stands for.  */
struct local_name
{
  variable shape;
  /* For .reg and .param: the first of its registers, once it has been used.  */
  std::optional<reg> first = {};
  /* For what is in memory: its offset in the frame or the parameters, or its
     shared address.  */
  u64 address = 0;
  bool in_memory = false;
  /* For .branchtargets.  */
  std::vector<string_view> targets = {};
};

class decoder
{
public:
  decoder (const linked_symbol &, function &);
  void decode_body ();

  /* The modifiers of the statement.  Each can be taken once.  */

  bool has (string_view modifier) const;
  bool take (string_view modifier);
  /* The index of the one of CHOICES that was there, or -1.  */
  int take_one_of (std::initializer_list<string_view> choices);
  type take_type ();
  space take_space ();
  /* One, unless there is .v2 or .v4.  */
  unsigned take_components ();

  /* Its operands.  */

  size_t
  operand_count () const
  {
    return m_statement.operands.size ();
  }

  void expect_operands (size_t count) const;
  const operand &operator[] (size_t n) const;

  /* A register must have the size of its use, unless that lets it be WIDER.  */
  enum fit
  {
    exact,
    wider
  };
  reg source (const operand &, type, fit = exact);
  reg destination (const operand &, type, fit = exact);

  /* The COUNT scalars that O consists of.  */
  std::vector<operand> components (const operand &o, unsigned count);

  /* The register and the offset that give the address in O.  If WHERE is
     generic, so is the address of a variable.  */
  std::pair<reg, u64> address (const operand &o, space where);

  /* Null if NAME is not declared in the function.  */
  local_name *find_local (string_view name);
  linked_symbol *find_symbol (string_view name) const;

  /* All the registers of a .reg or .param variable.  */
  std::vector<reg> registers_of (local_name &);

  reg constant (u64 value);
  /* A register that lasts until the end of the statement.  */
  reg temporary ();

  /* What it becomes.  Each instruction gets the statement's guard.  */

  instruction &emit (handler, std::initializer_list<reg> operands = {});
  /* Emits F, and gives DESTINATION.  */
  reg apply (const lane_function &f, reg destination,
             std::initializer_list<reg> sources);
  void copy (reg destination, reg source);

  /* Emits F for the whole statement, whose operands match those of F.  */
  void compute (const lane_function &f);

  /* Makes the latest instruction jump to LABEL.  */
  void jump_to (string_view label);
  void jump_to_return ();
  /* Says that the lanes which do the latest instruction skip the next.  */
  void no_fall_through ();
  call_site &add_call ();

  [[noreturn]] void refuse (const std::string &reason) const;

private:
  using name_table = std::unordered_map<string_view, local_name>;

  struct scope
  {
    name_table names, ranges;
    std::unordered_map<string_view, u32> labels;
    /* The jumps whose labels are yet to be found.  */
    std::vector<std::pair<u32, string_view>> jumps;
  };

  void declare_parameters ();
  void declare (const variable &);
  void read_directive ();
  void read_label (string_view name);
  void read_statement ();
  void translate ();
  void close_scope ();
  void finish ();
  reg add_registers (size_t count, u64 value);
  reg register_of (local_name &, const operand &, type, fit);
  reg address_of (const operand &, u64 *window);

  const linked_symbol &m_symbol;
  function &m_function;
  token_reader m_in;

  std::deque<scope> m_scopes;
  std::unordered_map<u64, reg> m_constants;
  std::vector<reg> m_temporaries;
  size_t m_temporaries_used = 0;
  /* The registers of .param variables whose scopes have ended, by number.  */
  std::unordered_map<size_t, std::vector<reg>> m_spare_parameters;
  u64 m_frame_size = 0, m_frame_alignment = 1;

  std::vector<successors> m_flow;
  std::vector<u32> m_returns;

  statement m_statement;
  reg m_guard = no_guard;
};

} // namespace emulator::nvptx
