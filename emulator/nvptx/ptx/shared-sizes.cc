/* How much shared memory each kernel needs.  Like NVIDIA's linker, this counts
   every variable that the kernel's code can reach, whether or not it runs.  */

#include "emulator/nvptx/ptx/program.h"

#include <unordered_set>

namespace emulator::nvptx
{
namespace
{

/* What the text of one function or variable adds.  */
struct contribution
{
  u64 shared_bytes = 0;
  std::unordered_set<const linked_symbol *> named;
};

contribution
contribution_of (const linked_symbol &symbol)
{
  contribution found;
  if (symbol.is_data () && symbol.source->shape.where == space::shared)
    found.shared_bytes = symbol.source->shape.size ();

  string_view previous = ";";
  for (token_reader in (symbol.source->text); !in.peek ().empty ();)
    if (in.peek () == ".shared"
        && (previous == ";" || previous == "{" || previous == "}"))
      {
        variable v = read_variable_type (in);
        do
          {
            read_variable_name (in, v);
            found.shared_bytes += v.size ();
          }
        while (in.accept (","));
      }
    else if (in.peek () == ".loc")
      in.skip_line ();
    else
      {
        if (in.at_name () && in.peek ()[0] != '%')
          if (auto *s = symbol.home->look_up (symbol.piece_number, in.peek ()))
            found.named.insert (s);
        previous = in.take ();
      }
  return found;
}

} // namespace

void
size_shared_memory (program &code)
{
  std::unordered_map<const linked_symbol *, contribution> known;
  for (linked_symbol &kernel : code.symbols)
    {
      if (kernel.source->kind != declaration::entry)
        continue;
      std::vector<const linked_symbol *> pending = { &kernel };
      std::unordered_set<const linked_symbol *> reached = { &kernel };
      while (!pending.empty ())
        {
          auto [place, fresh] = known.try_emplace (pending.back ());
          pending.pop_back ();
          if (fresh)
            place->second = contribution_of (*place->first);
          kernel.static_shared_bytes += place->second.shared_bytes;
          for (const linked_symbol *next : place->second.named)
            if (next->source->kind != declaration::entry
                && reached.insert (next).second)
              pending.push_back (next);
        }

      if (kernel.static_shared_bytes > static_shared_limit)
        throw syntax_error{ format (
            "Entry function '%s' uses too much shared data (%#lx bytes, %#lx "
            "max)",
            std::string (kernel.source->name).c_str (),
            kernel.static_shared_bytes, static_shared_limit) };
      kernel.dynamic_shared_limit
          = static_shared_limit - kernel.static_shared_bytes;
    }
}

} // namespace emulator::nvptx
