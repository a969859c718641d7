#include "plugin/nvptx/ptx/ir/function.h"

#include <numeric>

namespace gomp::plugin::nvptx::ptx
{

reg
function::add_register (unsigned width, std::string_view name)
{
  registers.push_back ({ uint8_t (width), name });
  return registers.size () - 1;
}

reg
function::register_named (std::string_view name) const
{
  auto found = std::ranges::find (registers, name, &register_info::name);
  return found == registers.end () ? 0 : found - registers.begin ();
}

block_id
function::add_block (terminator end)
{
  blocks.push_back ({ {}, end });
  return blocks.size () - 1;
}

operand
function::add_variable (variable added)
{
  variables.push_back (added);
  return { operand::kind::variable, uint32_t (variables.size () - 1) };
}

block_id
function::split (block_id whole, size_t index)
{
  const block_id tail = add_block (blocks[whole].end);
  std::vector<instruction> &code = blocks[whole].code;
  blocks[tail].code.assign (std::move_iterator (code.begin () + index),
                            std::move_iterator (code.end ()));
  code.resize (index);
  blocks[whole].end = terminator::jump (tail);
  return tail;
}

std::vector<block_id>
function::clone (const block_set &originals)
{
  std::vector<block_id> copy_of (blocks.size ());
  std::iota (copy_of.begin (), copy_of.end (), 0);
  for (block_id id = 0; id < originals.size (); id++)
    if (originals[id])
      {
        copy_of[id] = blocks.size ();
        blocks.push_back (block (blocks[id]));
      }
  for (block &copy : std::span (blocks).subspan (copy_of.size ()))
    for (block_id &target : copy.end.targets ())
      target = copy_of[target];
  return copy_of;
}

block_set
function::reached_from (block_id from, block_id barrier) const
{
  block_set reached (blocks.size ());
  std::vector<block_id> left = { from };
  reached[from] = true;
  while (!left.empty ())
    {
      const block &next = blocks[left.back ()];
      left.pop_back ();
      for (block_id target : next.end.targets ())
        if (target != barrier && !reached[target])
          {
            reached[target] = true;
            left.push_back (target);
          }
    }
  return reached;
}

bool
function::has (opcode op) const
{
  return std::ranges::any_of (
      blocks, [op] (const block &each) { return each.has (op); });
}

size_t
function::size () const
{
  size_t count = blocks.size ();
  for (const block &each : blocks)
    count += each.code.size ();
  return count;
}

} // namespace gomp::plugin::nvptx::ptx
