/* The code is scanned a word at a time and not decoded.  A literal that is
   taken for an instruction can only add to a kernel's needs.  The fields that
   matter here are alike from gfx9 to gfx11.  */

#include "plugin/gcn/image/call-graph.h"

#include <algorithm>

namespace gomp::plugin::gcn
{

namespace
{

/* GCC's registers, and the operands with a special meaning.  */
constexpr uint32_t frame_pointer = 14, stack_pointer = 16, link_register = 18;
constexpr uint32_t zero = 128, sixty_four = 192, literal = 255;

struct scalar_instruction
{
  uint32_t word;

  /* s_add_u32, which starts each addition of 64 bits.  */
  bool
  is_addition () const
  {
    return word >> 23 == 0b1'0000'0000;
  }

  /* s_swappc_b64, under its number on gfx9, gfx10 or gfx11.  */
  bool
  is_call () const
  {
    return word >> 23 == 0b1'0111'1101 && target () == link_register
           && (second () == 30 || second () == 33 || second () == 73);
  }

  /* s_endpgm, under its number before gfx11 or from then on.  */
  bool
  is_end () const
  {
    return word == 0xbf810000 || word == 0xbfb00000;
  }

  // clang-format off
  uint32_t target () const { return word >> 16 & 0x7f; }
  uint32_t first () const { return word & 0xff; }
  uint32_t second () const { return word >> 8 & 0xff; }
  // clang-format on
};

/* Whether NAME is surely of GCC's libraries or newlib.  All that such a
   function calls by name is too.  Their frames fit in the stack that every
   thread gets. */
bool
is_library_name (std::string_view name)
{
  return name.starts_with ("gomp_") || name.starts_with ("GOMP_")
         || name.starts_with ("GOACC_") || name.starts_with ("_gfortran")
         || (name.starts_with ('_') && name.ends_with ("_r")
             && !name.starts_with ("_Z") && name.find ("_MOD_") == name.npos);
}

} // namespace

std::optional<uint64_t>
address_made_at (const code_object::symbol &function, const code_object &text,
                 size_t at)
{
  const scalar_instruction i = { text.read<uint32_t> (at).value_or (0) };
  if (!i.is_addition () || i.second () != literal)
    return std::nullopt;
  return function.address + at + text.read<int32_t> (at + 4).value_or (0);
}

call_graph::call_graph (const code_object &file)
{
  add_functions (file);
  mark_libraries ();
  add_pointers (file);
  find_depths ();
}

void
call_graph::add_functions (const code_object &file)
{
  std::vector<code_object::symbol> distinct;
  for (const code_object::symbol &each : file.symbols (STT_FUNC))
    {
      const auto [entry, is_new]
          = m_by_address.emplace (each.address, m_functions.size ());
      if (is_new)
        {
          m_functions.emplace_back ();
          distinct.push_back (each);
        }
      const std::string_view name = each.name;
      m_by_name[name] = entry->second;
      function &f = m_functions[entry->second];
      f.in_library |= is_library_name (name);
      f.is_malloc |= name == "malloc" || name == "calloc" || name == "realloc";
      f.is_allocator
          |= (name.starts_with ("omp_") || name.starts_with ("GOMP_"))
             && name.find ("alloc") != name.npos;
    }

  for (const code_object::symbol &each : file.symbols (STT_OBJECT))
    if (std::string_view name = each.name; name.ends_with (".kd"))
      if (auto kernel = m_by_name.find (name.substr (0, name.size () - 3));
          kernel != m_by_name.end ())
        m_functions[kernel->second].is_kernel = true;

  for (size_t n = 0; n < distinct.size (); n++)
    scan (file, distinct[n], m_functions[n]);
}

/* A prologue adds a constant to the stack pointer, or in a kernel to the frame
   pointer.  Only alloca adds a register.  */
void
call_graph::scan (const code_object &file, const code_object::symbol &named,
                  function &f)
{
  const code_object text = file.contents (named);
  for (size_t at = 0; auto word = text.read<uint32_t> (at); at += 4)
    {
      const scalar_instruction i = { *word };
      f.calls |= i.is_call ();
      f.ends |= i.is_end ();
      if (!i.is_addition ())
        continue;
      if (i.target () != stack_pointer)
        {
          if (auto address = address_made_at (named, text, at))
            if (auto callee = m_by_address.find (*address);
                callee != m_by_address.end ())
              f.callees.push_back (callee->second);
        }
      else if (i.second () < zero)
        f.allocas = true;
      else if (i.first () != stack_pointer && i.first () != frame_pointer)
        continue;
      else if (i.second () == literal)
        f.frame += std::max (text.read<int32_t> (at + 4).value_or (0), 0);
      else if (i.second () <= sixty_four)
        f.frame += i.second () - zero;
    }
}

/* Gives ROOTS, and all that they lead to.  */
std::vector<size_t>
call_graph::reached_from (std::vector<size_t> roots) const
{
  std::vector<bool> seen (m_functions.size ());
  for (size_t root : roots)
    seen[root] = true;
  for (size_t n = 0; n < roots.size (); n++)
    for (size_t callee : m_functions[roots[n]].callees)
      if (!seen[callee])
        {
          seen[callee] = true;
          roots.push_back (callee);
        }
  return roots;
}

/* Each function of a library becomes a leaf with no frame.  */
void
call_graph::mark_libraries ()
{
  std::vector<size_t> roots;
  for (size_t n = 0; n < m_functions.size (); n++)
    if (m_functions[n].in_library)
      roots.push_back (n);
  for (size_t n : reached_from (std::move (roots)))
    {
      function &f = m_functions[n];
      f = { .ends = f.ends,
            .in_library = true,
            .is_malloc = f.is_malloc,
            .is_allocator = f.is_allocator };
    }
}

/* Any call may be through a pointer in data, such as a virtual table.  One more
   function stands for those calls, and calls all that the relocations name.  */
void
call_graph::add_pointers (const code_object &file)
{
  function indirect;
  for (uint64_t address : file.pointers ())
    if (const auto named = m_by_address.find (address);
        named != m_by_address.end () && !m_functions[named->second].is_kernel
        && !m_functions[named->second].in_library)
      indirect.callees.push_back (named->second);

  for (function &f : m_functions)
    if (f.calls)
      f.callees.push_back (m_functions.size ());
  m_functions.push_back (std::move (indirect));
}

/* Works up from the leaves.  What is never reached that way leads to a cycle.
 */
void
call_graph::find_depths ()
{
  std::vector<std::vector<size_t>> callers (m_functions.size ());
  std::vector<size_t> unknown (m_functions.size ()), ready;
  for (size_t n = 0; n < m_functions.size (); n++)
    {
      for (size_t callee : m_functions[n].callees)
        callers[callee].push_back (n);
      unknown[n] = m_functions[n].callees.size ();
      if (unknown[n] == 0)
        ready.push_back (n);
    }

  for (size_t next = 0; next < ready.size (); next++)
    {
      function &f = m_functions[ready[next]];
      size_t below = 0;
      for (size_t callee : f.callees)
        below = std::max (below, m_functions[callee].depth.value_or (0));
      f.depth = f.frame + below;
      for (size_t caller : callers[ready[next]])
        if (--unknown[caller] == 0)
          ready.push_back (caller);
    }
}

code_needs
call_graph::needs_of (std::string_view kernel) const
{
  const auto entry = m_by_name.find (kernel);
  if (entry == m_by_name.end ())
    return {};

  code_needs needs
      = { .uses_allocators = false, .ends = m_functions[entry->second].ends };
  size_t deepest = 0;
  for (size_t n : reached_from ({ entry->second }))
    {
      const function &f = m_functions[n];
      needs.uses_heap |= f.is_malloc;
      needs.uses_allocators |= f.is_allocator;
      needs.unbounded_stack |= f.allocas || !f.depth;
      deepest = std::max (deepest, f.depth.value_or (0));
      if (f.depth)
        continue;
      needs.stack_bytes += f.frame;
      if (!f.is_kernel)
        needs.recursive_frame = std::max (needs.recursive_frame, f.frame);
    }
  needs.stack_bytes += deepest;
  return needs;
}

} // namespace gomp::plugin::gcn
