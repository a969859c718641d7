#include "plugin/nvptx/ptx/lean-kernels.h"

#include "plugin/nvptx/ptx/call-graph.h"
#include "plugin/nvptx/ptx/inliner.h"
#include "plugin/nvptx/ptx/lean-runtime.h"

#include <algorithm>

#include <unordered_set>

namespace gomp::plugin::nvptx::ptx
{

namespace
{

/* The first ISA with barrier.sync and bar.warp.sync.  */
constexpr size_t least_version = 60;

/* In one kernel: functions inlined into each other, and parallel bodies.  */
constexpr size_t greatest_depth = 16, most_bodies = 64;

/* How a kernel of GCC's ends, around the name of its region.  */
constexpr std::string_view before_region = "\nmov.u64 %R0,";
constexpr std::string_view after_region = ";\nld.param.u64 %R1,[%arg];\n";
constexpr std::string_view general_call = R"({
.param .u64 %P<2>;
st.param.u64 [%P0],%R0;
st.param.u64 [%P1],%R1;
call.uni gomp_nvptx_main,(%P0,%P1);
})";

struct kernel_end
{
  std::string_view region, call;
};

std::optional<kernel_end>
find_end (std::string_view kernel)
{
  size_t call = kernel.find (general_call);
  if (call == kernel.npos || !kernel.substr (0, call).ends_with (after_region))
    return std::nullopt;
  std::string_view head = kernel.substr (0, call - after_region.size ());
  size_t line = head.rfind ('\n');
  if (line == head.npos || !head.substr (line).starts_with (before_region))
    return std::nullopt;
  return kernel_end{ head.substr (line + before_region.size ()),
                     kernel.substr (call, general_call.size ()) };
}

std::string
name_of_copy (const item &function)
{
  return std::string (function.name) + "$lean";
}

/* A kernel takes in its region, each function on the way to a parallel
   construct, and the bodies of those constructs.  Other functions are still
   called; those that ask about their team have a copy that asks us.  */
class converter
{
public:
  converter (program &code, size_t budget)
      : m_code (code), m_graph (code), m_budget (budget)
  {
  }

  /* Converts KERNEL, unless it must stay general.  */
  std::optional<lean_needs> convert (item &kernel);

  /* Adds the copies that the kernels converted have come to need.  */
  bool finish ();

private:
  /* What a piece gains at its start and at its end.  */
  struct additions
  {
    std::string declarations, copies;
    std::unordered_set<const item *> declared;
  };

  std::string refer_to_copy (const piece &user, const item &function);
  parallel_body &body_for (const item &function);
  std::optional<std::string> in_place_of (const call &, const call_site &,
                                          size_t depth);
  std::optional<std::string>
  with_lean_calls (const std::string &text, const item &function, size_t depth);
  std::optional<std::string> expand (const item &function, const call &,
                                     size_t depth);

  program &m_code;
  call_graph m_graph;
  /* The bytes that may yet be inlined.  */
  size_t m_budget;
  size_t m_serial = 0;

  /* Of the kernel in hand.  */
  const piece *m_home = nullptr;
  std::vector<const item *> m_outlined;
  std::deque<parallel_body> m_bodies;

  std::unordered_map<const piece *, additions> m_additions;
  std::unordered_set<const item *> m_copied;
  std::vector<const item *> m_to_copy;
};

std::string
converter::refer_to_copy (const piece &user, const item &function)
{
  std::string name = name_of_copy (function);
  additions &more = m_additions[&user];
  if (more.declared.insert (&function).second)
    more.declarations += declaration_of (function, name, user);
  if (m_copied.insert (&function).second)
    m_to_copy.push_back (&function);
  return name;
}

parallel_body &
converter::body_for (const item &function)
{
  size_t index
      = std::ranges::find (m_outlined, &function) - m_outlined.begin ();
  if (index == m_outlined.size ())
    {
      m_outlined.push_back (&function);
      m_bodies.push_back ({ index + 1 });
    }
  return m_bodies[index];
}

/* Statements to replace the block of WHAT, or empty if it remains a call.  */
std::optional<std::string>
converter::in_place_of (const call &what, const call_site &site, size_t depth)
{
  const size_t serial = ++m_serial;
  switch (site.kind)
    {
    case call_site::fork:
      if (m_bodies.size () > most_bodies)
        return std::nullopt;
      return inlined (body_for (*site.target).fork (serial), what, serial);
    case call_site::runtime:
      return inlined (lean_function (what.callee), what, serial);
    case call_site::plain:
      break;
    }
  if (site.target && m_graph.of (*site.target).forks)
    return expand (*site.target, what, depth + 1);
  return "";
}

/* TEXT has the statements of FUNCTION.  */
std::optional<std::string>
converter::with_lean_calls (const std::string &text, const item &function,
                            size_t depth)
{
  const std::vector<call> calls = calls_in (statements_of (text));
  std::span<const call_site> sites = m_graph.calls (function);
  if (calls.size () != sites.size ())
    return std::nullopt;

  editor copy (text);
  for (size_t i = 0; i < calls.size (); i++)
    {
      std::optional<std::string> code = in_place_of (calls[i], sites[i], depth);
      if (!code || (!code->empty () && calls[i].block.empty ()))
        return std::nullopt;
      if (!code->empty ())
        copy.replace (calls[i].block, *code);
      else if (sites[i].target && m_graph.of (*sites[i].target).uses_team)
        copy.replace (calls[i].callee,
                      refer_to_copy (*function.home, *sites[i].target));
    }
  return copy.finish ();
}

std::optional<std::string>
converter::expand (const item &function, const call &site, size_t depth)
{
  if (function.what != item::kind::function || function.home != m_home
      || depth > greatest_depth || function.text.size () > m_budget)
    return std::nullopt;
  m_budget -= function.text.size ();

  /* A body's address is no longer needed, and would keep the original alive. */
  std::map<const char *, std::string_view> addresses;
  for (const call_site &each : m_graph.calls (function))
    if (each.kind == call_site::fork)
      addresses.emplace (each.address.data (), each.address);
  editor copy (function.text);
  for (const auto &[where, name] : addresses)
    copy.replace (name, "0");

  std::optional<std::string> text = inlined (copy.finish (), site, ++m_serial);
  return text ? with_lean_calls (*text, function, depth) : std::nullopt;
}

std::optional<lean_needs>
converter::convert (item &kernel)
{
  const kernel_end end = find_end (kernel.text).value_or (kernel_end ());
  const item *region = m_code.definition (end.region, kernel.home);
  if (!region || !is_outlined (*region) || m_graph.of (*region).general)
    return std::nullopt;

  m_home = kernel.home;
  m_outlined.clear ();
  m_bodies.clear ();
  std::optional<std::string> code
      = expand (*region, { {}, {}, { "%R1" }, {} }, 0);
  for (size_t i = 0; code && i < m_bodies.size (); i++)
    {
      const std::string argument = m_bodies[i].argument ();

      std::optional<std::string> body
          = expand (*m_outlined[i], { {}, {}, { argument }, {} }, 0);

      if (!body)
        return std::nullopt;
      m_bodies[i].code = std::move (*body);
    }
  if (!code)
    return std::nullopt;

  editor text (kernel.text);
  text.replace (end.region, "0");
  text.replace (end.call, lean_kernel_code (*code, m_bodies));
  m_code.replace (kernel, text.finish ());
  m_additions.try_emplace (m_home);
  const footprint &needs = m_graph.of (*region);
  return lean_needs{ needs.stack, needs.contended };
}

bool
converter::finish ()
{
  while (!m_to_copy.empty ())
    {
      const item &function = *m_to_copy.back ();
      m_to_copy.pop_back ();
      std::string_view body = function.text.substr (function.signature.end ()
                                                    - function.text.begin ());
      std::optional<std::string> text
          = with_lean_calls (std::string (body), function, 0);
      if (!text)
        return false;
      m_additions[function.home].copies
          += (function.exported ? "\n.visible " : "\n")
             + renamed (function.signature, function.name,
                        name_of_copy (function))
             + *text;
    }

  const std::string declarations = lean_declarations (m_code);
  for (piece &each : m_code.pieces ())
    if (auto found = m_additions.find (&each); found != m_additions.end ())
      {
        m_code.add_to_start (each, declarations + found->second.declarations);
        m_code.add_to_end (each, std::move (found->second.copies));
      }
  if (!m_additions.empty ())
    m_code.append (lean_state_piece ());
  return true;
}

} // namespace

std::optional<lean_kernels>
make_kernels_lean (program &code)
{
  size_t size = 0;
  for (const piece &each : code.pieces ())
    for (const item &part : each.items)
      size += part.text.size ();

  /* Most functions are inlined once.  */
  converter pass (code, 2 * size);
  lean_kernels converted;
  for (piece &each : code.pieces ())
    for (item &kernel : each.items)
      if (kernel.what == item::kind::kernel && each.version >= least_version)
        if (std::optional<lean_needs> needs = pass.convert (kernel))
          converted.emplace (kernel.name, *needs);
  if (!pass.finish ())
    return std::nullopt;
  return converted;
}

} // namespace gomp::plugin::nvptx::ptx
