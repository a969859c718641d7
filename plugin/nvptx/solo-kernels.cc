#include "plugin/nvptx/solo-kernels.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>
#include <utility>

namespace gomp::plugin::nvptx
{

namespace
{

/* What gomp_nvptx_main sets up, and what would involve the other warps.  A
   kernel that calls the host stays general too.  Otherwise the driver might put
   off setting up its heap for a later launch, and wait for this one then.  */
constexpr std::string_view signs_of_a_team[] = { "nvptx_thrs",
                                                 "gomp_global_icv",
                                                 "__gomp_team_num",
                                                 "__nvptx_lowlat_pool",
                                                 "bar.sync",
                                                 "bar.arrive",
                                                 "bar.red",
                                                 "barrier.",
                                                 "__gomp_rev_offload_var" };

/* What the driver defines.  */
constexpr std::string_view system_calls[] = { "vprintf", "malloc", "free" };

/* The operand that names the target, if LINE is a call.  */
std::optional<std::string_view>
callee_of (std::string_view line)
{
  size_t start = line.find ("call");
  if (start == line.npos
      || (start > 0 && line[start - 1] != ' ' && line[start - 1] != '\t'))
    return std::nullopt;

  /* Pass the mnemonic, and the place for the result.  */
  line.remove_prefix (
      std::min (line.find_first_of (" \t", start), line.size ()));
  if (line.starts_with (" ("))
    line.remove_prefix (std::min (line.find (')'), line.size ()));
  line.remove_prefix (
      std::min (line.find_first_not_of (" \t),"), line.size ()));
  return line.substr (0, line.find_first_of (",; \t"));
}

/* A program's functions, read only as far as they are asked about.  Those of
   one name count as one, which can only make us more careful.  */
class call_graph
{
public:
  explicit call_graph (const ptx_program &program)
  {
    constexpr std::string_view marker = " FUNCTION DEF: ";
    for (std::string_view piece : program.pieces ())
      for (size_t at = 0; (at = piece.find (marker, at)) != piece.npos;)
        {
          at += marker.size ();
          std::string_view text
              = piece.substr (at, piece.find ("\n// BEGIN ", at) - at);
          /* A kernel has no marker of its own.  */
          text = text.substr (0, text.find ("\n.visible .entry "));
          m_functions[text.substr (0, text.find ('\n'))].texts.push_back (text);
        }
  }

  /* Whether NAME is defined once, and takes the one argument of a region.  */
  bool
  is_region (std::string_view name) const
  {
    auto found = m_functions.find (name);
    return found != m_functions.end () && found->second.texts.size () == 1
           && found->second.texts[0]
                  .substr (name.size ())
                  .starts_with ("\n.func " + std::string (name)
                                + " (.param .u64 %in_ar0)\n");
  }

  /* A call through a register has a callee that no piece defines.  */
  bool
  may_need_team (std::string_view root)
  {
    std::unordered_set<std::string_view> seen = { root };
    for (std::vector<std::string_view> to_visit = { root }; !to_visit.empty ();)
      {
        std::string_view name = to_visit.back ();
        to_visit.pop_back ();
        auto found = m_functions.find (name);
        if (found == m_functions.end ())
          {
            if (std::ranges::count (system_calls, name) == 0)
              return true;
            continue;
          }
        const function &callee = found->second.read ();
        if (callee.shows_team)
          return true;
        for (std::string_view next : callee.calls)
          if (seen.insert (next).second)
            to_visit.push_back (next);
      }
    return false;
  }

private:
  struct function
  {
    std::vector<std::string_view> texts;
    bool is_read = false, shows_team = false;
    std::vector<std::string_view> calls;

    const function &
    read ()
    {
      if (!std::exchange (is_read, true))
        for (std::string_view text : texts)
          read (text);
      return *this;
    }

    void
    read (std::string_view text)
    {
      for (std::string_view sign : signs_of_a_team)
        shows_team = shows_team || text.find (sign) != text.npos;
      /* The first line is the rest of the marker.  */
      for (size_t at = text.find ('\n'); !shows_team && at != text.npos;)
        {
          size_t end = text.find ('\n', ++at);
          if (auto callee = callee_of (text.substr (at, end - at)))
            calls.push_back (*callee);
          at = end;
        }
    }
  };

  std::unordered_map<std::string_view, function> m_functions;
};

/* How a kernel ends, around the name of its region.  */
constexpr std::string_view before_region = "\nmov.u64 %R0,";
constexpr std::string_view after_region = R"(;
ld.param.u64 %R1,[%arg];
{
.param .u64 %P<2>;
st.param.u64 [%P0],%R0;
st.param.u64 [%P1],%R1;
call.uni gomp_nvptx_main,(%P0,%P1);
}
)";

/* And what takes the place of that.  */
constexpr std::string_view before_call = R"(
{
.reg .pred %spare_warp;
.param .u64 %P0;
mov.u32 %r0,%tid.y;
setp.ne.u32 %spare_warp,%r0,0;
@%spare_warp ret;
ld.param.u64 %R1,[%arg];
st.param.u64 [%P0],%R1;
call.uni )";
constexpr std::string_view after_call = ",(%P0);\n}\n";

} // namespace

size_t
shorten_solo_kernels (ptx_program &program)
{
  if (!program.definer ("gomp_nvptx_main"))
    return 0;

  /* It refers to the old pieces, which a replacement leaves in existence.  */
  call_graph graph (program);
  size_t count = 0;
  for (size_t index = 0; index < program.pieces ().size (); index++)
    {
      std::string_view piece = program.pieces ()[index];
      std::string text;
      size_t copied = 0;
      for (size_t at = 0; (at = piece.find (after_region, at)) != piece.npos;
           at++)
        {
          size_t line = piece.rfind ('\n', at);
          if (line == piece.npos || line < copied
              || !piece.substr (line).starts_with (before_region))
            continue;
          std::string_view region
              = piece.substr (line, at - line).substr (before_region.size ());
          if (!graph.is_region (region) || graph.may_need_team (region))
            continue;

          text.append (piece, copied, line - copied)
              .append (before_call)
              .append (region)
              .append (after_call);
          copied = at + after_region.size ();
          count++;
        }
      if (copied > 0)
        program.replace (index, text.append (piece, copied));
    }
  return count;
}

} // namespace gomp::plugin::nvptx
