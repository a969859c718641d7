#include "plugin/nvptx/ptx/base-module.h"

#include "plugin/nvptx/ptx/ir/text.h"

#include <set>
#include <utility>

namespace gomp::plugin::nvptx::ptx
{

namespace
{

/* Whether GCC's code or ours talks to the plugin through VARIABLE.  */
bool
is_for_plugin (const item &variable)
{
  return variable.visible && variable.where != space::shared
         && (variable.name.starts_with ("__gomp_")
             || variable.name.starts_with ("__nvptx_")
             || variable.name.starts_with ("$offload_"));
}

/* Adds TEXT to OUT, with global memory for constant memory.  */
void
append_as_global (std::string &out, std::string_view text)
{
  constexpr std::string_view constant = ".const";
  for (size_t at; (at = text.find (constant)) != text.npos;
       text.remove_prefix (at + constant.size ()))
    {
      const size_t end = at + constant.size ();
      const bool is_word
          = end == text.size ()
            || !(starts_name (text[end]) || is_digit (text[end]));
      out.append (text.substr (0, at)).append (is_word ? ".global" : constant);
    }
  out += text;
}

class base_builder
{
public:
  base_builder (const module &code, const base_contents &wanted)
      : m_code (code), m_wanted (wanted), m_is_moved (code.items.size ()),
        m_is_live (m_is_moved), m_is_exported (m_is_moved),
        m_named (code.pieces.size ())
  {
  }

  base_module build ();

private:
  void for_each_reference (symbol, const auto &visit) const;
  void export_variables ();
  void keep (symbol root);
  bool is_replaced (symbol) const;
  std::string with_replacements (const item &) const;
  std::string print_piece (uint32_t number, base_module &) const;

  const module &m_code;
  const base_contents &m_wanted;
  std::vector<bool> m_is_moved, m_is_live, m_is_exported;
  /* What the live items of each piece refer to.  */
  std::vector<std::set<symbol>> m_named;
};

void
base_builder::for_each_reference (symbol user, const auto &visit) const
{
  auto edited = m_wanted.edits.find (user);
  if (edited == m_wanted.edits.end ())
    return m_code.for_each_reference (user, visit);
  for (const instruction &each : edited->second.instructions ())
    for (const operand &named : each.operands)
      if (named.what == operand::kind::symbol)
        visit (named.id);
}

/* A moved kernel may yet have to be built as GCC made it, with libgomp.  */
void
base_builder::export_variables ()
{
  std::vector<bool> seen (m_code.items.size ());
  std::vector<symbol> roots = m_wanted.moved;
  roots.insert (roots.end (), m_wanted.added.begin (), m_wanted.added.end ());
  for (std::vector<symbol> left = roots; !left.empty ();)
    {
      const symbol next = left.back ();
      left.pop_back ();
      m_code.for_each_reference (next, [&] (symbol each) {
        const item &named = m_code.items[each];
        if (seen[each] || !named.defined)
          return;
        seen[each] = true;
        if (named.what != item::kind::variable)
          left.push_back (each);
        else if (named.where != space::shared)
          m_is_exported[each] = true;
      });
    }
}

void
base_builder::keep (symbol root)
{
  for (std::vector<symbol> left = { root }; !left.empty ();)
    {
      const symbol next = left.back ();
      const item &kept = m_code.items[next];
      left.pop_back ();
      if (m_is_live[next] || !kept.defined || is_replaced (next))
        continue;
      m_is_live[next] = true;
      if (kept.twin != none)
        left.push_back (kept.twin);
      m_named[kept.piece].insert (next);
      if (!m_is_moved[next])
        for_each_reference (next, [&] (symbol each) {
          if (m_named[kept.piece].insert (each).second)
            left.push_back (each);
        });
    }
}

bool
base_builder::is_replaced (symbol which) const
{
  const item &original = m_code.items[which];
  const symbol meant = m_code.find (original.name, original.piece);
  return meant != none && m_code.items[meant].name != original.name;
}

std::string
base_builder::with_replacements (const item &user) const
{
  std::string text;
  const char *copied = user.text.begin ();
  for (lexer in (user.text); !in.peek ().empty ();)
    if (const std::string_view word = in.take (); starts_name (word[0]))
      if (const symbol meant = m_code.find (word, user.piece);
          meant != none && m_code.items[meant].name != word)
        text.append (std::exchange (copied, word.end ()), word.begin ())
            .append (m_code.items[meant].name);
  return text.append (copied, user.text.end ());
}

std::string
base_builder::print_piece (uint32_t number, base_module &made) const
{
  const piece &whole = m_code.pieces[number];
  auto name
      = [this] (symbol each) { return std::string (m_code.items[each].name); };
  address_table table = { "__gomp_addresses_" + std::to_string (number), {} };
  std::string text, addresses;

  /* Our own functions and variables, which the piece has come to use.  */
  std::string imports;
  for (symbol each : m_named[number])
    if (!whole.names.contains (m_code.items[each].name))
      imports += ".extern " + std::string (m_code.items[each].header) + ";\n";

  for (symbol id = whole.first; id < whole.last; id++)
    {
      const item &each = m_code.items[id];
      auto edited = m_wanted.edits.find (id);
      if (each.what != item::kind::directive)
        {
          text += std::exchange (imports, {});
          if (each.defined ? !m_is_live[id]
                           : is_replaced (id)
                                 || !m_named[number].contains (
                                     m_code.find (each.name, number)))
            continue;
        }

      const char *linkage = each.weak      ? ".weak "
                            : each.visible ? ".visible "
                                           : "";
      if (edited != m_wanted.edits.end ())
        append_as_global (
            text, linkage + print_function (m_code, edited->second, name));
      /* A table of the image's functions needs only its address.  */
      else if (m_is_moved[id])
        text += linkage + std::string (each.header) + "\n{\ntrap;\n}";
      else
        append_as_global (text, with_replacements (each));
      text += '\n';

      if (m_is_exported[id])
        {
          table.variables.push_back (id);
          addresses += ",generic(" + name (id) + ")";
        }
    }

  if (!addresses.empty ())
    {
      text += ".visible .global .align 8 .u64 " + table.name + "["
              + std::to_string (table.variables.size ()) + "] = {"
              + addresses.substr (1) + "};\n";
      made.tables.push_back (std::move (table));
    }
  return text;
}

base_module
base_builder::build ()
{
  for (symbol each : m_wanted.moved)
    m_is_moved[each] = true;
  export_variables ();

  for (symbol each : m_wanted.host_variables)
    keep (each);
  for (symbol id = 0; id < m_code.items.size (); id++)
    if (const item &each = m_code.items[id];
        m_is_exported[id]
        || (each.piece < m_wanted.pieces && !m_is_moved[id]
            && (!m_wanted.prunes || each.what == item::kind::kernel
                || (each.what == item::kind::variable
                    && is_for_plugin (each)))))
      keep (id);

  base_module made;
  for (uint32_t each = 0; each < m_code.pieces.size (); each++)
    if (!m_named[each].empty ())
      made.pieces.push_back (print_piece (each, made));
  if (made.pieces.empty ())
    made.pieces.emplace_back (
        ".version 6.0\n.target sm_30\n.address_size "
        "64\n.visible .func __gomp_nothing\n{\nret;\n}\n");
  return made;
}

} // namespace

base_module
make_base_module (const module &code, const base_contents &wanted)
{
  return base_builder (code, wanted).build ();
}

} // namespace gomp::plugin::nvptx::ptx
