/* Integer values in a normal form, so that equal ones get the same number.

   A value is a constant plus multiples of atoms, modulo two to its width.  An
   atom is any value that is not such a sum: a load, say, or a quotient.  */

#ifndef GOMP_PLUGIN_NVPTX_PTX_EXPRESSIONS_H
#define GOMP_PLUGIN_NVPTX_PTX_EXPRESSIONS_H

#include "plugin/nvptx/ptx/ir/instruction.h"

#include <optional>
#include <unordered_map>

namespace gomp::plugin::nvptx::ptx
{

__extension__ using wide_int = __int128;

struct interval
{
  wide_int low, high;

  /* All that the type OF can hold.  */
  static interval of (type of);

  bool
  within (interval other) const
  {
    return low >= other.low && high <= other.high;
  }
};

/* Zero is no value.  */
using value = uint32_t;

class expressions
{
public:
  /* What tells one atom from the others that are computed in the same way.  */
  struct recipe
  {
    opcode op = opcode::opaque;
    type of = {};
    std::array<int64_t, 3> operands = {};

    bool operator== (const recipe &) const = default;
  };

  value constant (int64_t, unsigned width);

  /* An atom equal to no other.  It is congruent to some integer in RANGE.  */
  value unknown (unsigned width, std::optional<interval> range = {});
  value atom (const recipe &, unsigned width, std::optional<interval> = {});

  /* The number of a lane, within RANGE.  */
  value lane (interval range);

  /* LEFT + FACTOR * RIGHT.  */
  value sum (value left, int64_t factor, value right);
  value scale (value, int64_t factor);

  /* The low bits of SOURCE, read as a FROM, in WIDTH bits.  */
  value convert (unsigned width, type from, value source);

  unsigned
  width (value which) const
  {
    return m_nodes[which].width;
  }
  /* It is sign-extended, except for a predicate.  */
  std::optional<int64_t> as_constant (value) const;

  /* The bounds of WHICH when it is read as an OF.  */
  interval bounds (value which, type of) const;

  /* The bounds of LEFT less RIGHT, both read as an OF, without wrapping.  */
  interval difference (value left, value right, type of) const;

  /* FACTOR times the number of a lane, plus CONSTANT.  */
  struct lane_multiple
  {
    int64_t factor, constant;
  };
  std::optional<lane_multiple> as_lane_multiple (value) const;

private:
  struct term
  {
    value atom;
    int64_t factor;
    bool operator== (const term &) const = default;
  };
  struct node
  {
    unsigned width;
    int64_t constant;
    /* In the order of their atoms.  An atom is its own only term.  */
    std::vector<term> terms;
    /* The bounds of the sum, computed without wrapping.  */
    interval range = {};
    recipe origin = {};
  };
  struct recipe_hash
  {
    size_t operator() (const recipe &) const;
  };

  value intern (node);
  std::optional<wide_int> wrap_of (value, type) const;
  value truncate (value, unsigned width);
  value extend (value, type from, unsigned width);

  std::vector<node> m_nodes = { {} };
  /* The atoms that are a lane's number, in any width.  */
  std::vector<value> m_lanes;
  std::unordered_multimap<size_t, value> m_sums;
  std::unordered_map<recipe, value, recipe_hash> m_atoms;
};

} // namespace gomp::plugin::nvptx::ptx

#endif
