/* Vector comparisons.  The low bits of such an opcode list the outcomes for
   which it is true, so one function serves all those of a type.  */

#include "emulator/gcn/isa/lanes.h"

namespace emulator::gcn::isa
{
namespace
{

template <typename T>
bool
compare (T a, T b, variant opcode)
{
  u32 less = a < b, equal = a == b, greater = a > b;
  u32 unordered = is_floating<T> ? (less | equal | greater) ^ 1 : 0;
  return (less | equal << 1 | greater << 2 | unordered << 3) & u32 (opcode);
}

/* The v_cmpx instructions also write their result to EXEC.  */
template <typename T>
void
run_and_mask (wave &w, const instruction &i)
{
  all_lanes<compare<T>>.run (w, i);
  w.set_pair (reg::exec, w.pair (i.flag_out));
}

constexpr const char *integer_relations[]
    = { "f", "lt", "eq", "le", "gt", "ne", "ge", "t" };
constexpr const char *floating_relations[]
    = { "f", "lt",  "eq",  "le",  "gt",  "lg",  "ge",  "o",
        "u", "nge", "nlg", "ngt", "nle", "neq", "nlt", "tru" };

struct comparison_group
{
  unsigned first;
  const char *type;
  semantics meaning;
  handler *and_mask;
};

template <typename T>
constexpr comparison_group
group (unsigned first, const char *type)
{
  return { vopc + first, type, all_lanes<compare<T>>, run_and_mask<T> };
}

constexpr comparison_group groups[] = {
  group<half> (0x20, "f16"),   group<float> (0x40, "f32"),
  group<double> (0x60, "f64"), group<i16> (0xa0, "i16"),
  group<u16> (0xa8, "u16"),    group<i32> (0xc0, "i32"),
  group<u32> (0xc8, "u32"),    group<i64> (0xe0, "i64"),
  group<u64> (0xe8, "u64"),
};

} // namespace

void
add_comparison_opcodes (opcode_table &table)
{
  for (const comparison_group &g : groups)
    {
      std::span<const char *const> relations = integer_relations;
      if (g.meaning.sources[0].kind == value_type::floating)
        relations = floating_relations;
      semantics masking = g.meaning;
      masking.run = g.and_mask;

      unsigned number = g.first;
      for (const char *relation : relations)
        {
          std::string name = format ("%s_%s", relation, g.type);
          table.add (family::valu, { number, "v_cmp_" + name, g.meaning });
          table.add (family::valu, { number + 16, "v_cmpx_" + name, masking });
          number++;
        }
    }
}

} // namespace emulator::gcn::isa
