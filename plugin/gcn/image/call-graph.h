/* What a kernel's code needs, found by following its calls.  */

#ifndef GOMP_PLUGIN_GCN_IMAGE_CALL_GRAPH_H
#define GOMP_PLUGIN_GCN_IMAGE_CALL_GRAPH_H

#include "plugin/gcn/image/code-object.h"

#include <unordered_map>

namespace gomp::plugin::gcn
{

/* The defaults are for a kernel of which nothing is known.  */
struct code_needs
{
  /* The frames of the program's deepest chain of calls, without those of GCC's
     libraries, and with each recursive function once.  */
  size_t stack_bytes = 0;
  /* Whether recursion or alloca can take more.  If so, the largest frame that
     recursion can repeat.  */
  bool unbounded_stack = false;
  size_t recursive_frame = 0;
  /* Whether the program calls malloc, and omp_alloc, or one of their kin.  */
  bool uses_heap = false, uses_allocators = true;
  /* Whether the kernel has an instruction that ends it in the usual way.  */
  bool ends = true;
};

/* The functions of a code object.  Taking a function's address counts as
   calling it, which covers the bodies of parallel regions and of tasks.  */
class call_graph
{
public:
  explicit call_graph (const code_object &);

  code_needs needs_of (std::string_view kernel) const;

private:
  struct function
  {
    /* Indices of M_FUNCTIONS.  */
    std::vector<size_t> callees = {};
    size_t frame = 0;
    bool calls = false, allocas = false, ends = false;
    bool is_kernel = false, in_library = false, is_malloc = false,
         is_allocator = false;
    /* Set if it cannot reach a recursive function.  */
    std::optional<size_t> depth = {};
  };

  void add_functions (const code_object &);
  void scan (const code_object &, const code_object::symbol &, function &);
  void add_pointers (const code_object &);
  void mark_libraries ();
  void find_depths ();
  std::vector<size_t> reached_from (std::vector<size_t> roots) const;

  std::vector<function> m_functions;
  std::unordered_map<uint64_t, size_t> m_by_address;
  std::unordered_map<std::string_view, size_t> m_by_name;
};

/* If the instruction AT bytes into FUNCTION, whose code is TEXT, adds a literal
   to the program counter, gives the sum.  Any addition of a literal counts.  */
std::optional<uint64_t> address_made_at (const code_object::symbol &function,
                                         const code_object &text, size_t at);

} // namespace gomp::plugin::gcn

#endif
