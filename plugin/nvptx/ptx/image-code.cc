#include "plugin/nvptx/ptx/image-code.h"

#include "plugin/nvptx/ptx/ir/text.h"
#include "plugin/nvptx/ptx/libm/elementary.h"
#include "plugin/nvptx/ptx/mending.h"
#include "plugin/nvptx/ptx/passes/check-accesses.h"
#include "plugin/nvptx/ptx/pipeline.h"
#include "plugin/nvptx/ptx/runtime.h"

#include <unordered_set>

namespace gomp::plugin::nvptx::ptx
{

/* The first GPU that has the atomic operations of our heap.  */
static constexpr unsigned oldest_target = 35;

std::string
general_remark (const std::string &obstacle)
{
  return "It " + obstacle
         + ", so each thread takes a whole warp.  Avoid that, or add 'simd' to "
           "its loop.";
}

image_code::image_code (std::span<const std::string_view> pieces,
                        std::span<const char *const> kernels,
                        std::span<const char *const> variables, options chosen)
    : m_options (std::move (chosen))
{
  for (std::string_view text : pieces)
    {
      const piece &added = m_module.pieces[m_module.add_piece (text)];
      m_version = std::max (m_version, added.version);
      m_target = std::max (m_target, added.target);
    }
  m_pieces = m_module.pieces.size ();
  const std::unordered_set<std::string_view> mapped (variables.begin (),
                                                     variables.end ());
  for (symbol each = 0; each < m_module.items.size (); each++)
    if (m_module.items[each].what == item::kind::variable
        && mapped.contains (m_module.items[each].name))
      m_host_variables.push_back (each);

  link_runtime ();

  std::unordered_map<std::string_view, symbol> by_name;
  for (symbol each = 0; each < m_module.items.size (); each++)
    if (m_module.items[each].what == item::kind::kernel
        && m_module.items[each].defined)
      by_name.emplace (m_module.items[each].name, each);
  for (const char *name : kernels)
    {
      auto found = by_name.find (name);
      m_kernels.push_back (
          examine (found == by_name.end () ? none : found->second));
    }
  edit_general_kernels ();
}

void
image_code::link_runtime ()
{
  std::vector<uint32_t> replacements = { m_module.add_piece (gomp_ptx_team),
                                         m_module.add_piece (gomp_ptx_loops) };
  if (m_options.runs (pass::libm))
    replacements.push_back (m_module.add_piece (gomp_ptx_libm));

  if (m_options.runs (pass::elementary))
    replacements.push_back (
        m_module.add_piece (m_module.keep (elementary_headers ())));

  const uint32_t first_service = m_module.add_piece (gomp_ptx_console);
  m_module.add_piece (gomp_ptx_stack_limits);
  m_module.add_piece (gomp_ptx_team_counts);
  m_module.add_piece (gomp_ptx_answer);
  m_module.add_piece (gomp_ptx_replies);
  if (m_options.checks)
    m_module.add_piece (gomp_ptx_check);
  for (auto [name, ours] :
       { std::pair ("_exit", "__gomp_exit"),
         { "_gfortrani_exit_error", "__gomp_exit" },
         { "_gfortran_stop_numeric", "__gomp_stop_numeric" },
         { "_gfortran_stop_string", "__gomp_stop_string" },
         { "_gfortran_error_stop_numeric", "__gomp_error_stop_numeric" },
         { "_gfortran_error_stop_string", "__gomp_error_stop_string" } })
    m_module.replace (name, ours);
  /* GCC 17 has other names for the same lock where it ends a reduction.  */
  if (m_module.find_visible ("GOMP_atomic_start") != none)
    {
      m_module.replace ("GOMP_reduction_start", "GOMP_atomic_start");
      m_module.replace ("GOMP_reduction_end", "GOMP_atomic_end");
    }
  /* The C library's own vprintf, if that is linked in, hides the driver's.  */
  if (m_module.find_visible ("vprintf") == none)
    m_module.replace ("vprintf", "__gomp_vprintf");

  if (m_options.runs (pass::heap))
    {
      m_module.add_piece (gomp_ptx_heap);
      m_module.replace ("malloc", "__gomp_malloc");
      m_module.replace ("free", "__gomp_free");
      if (admits_blocks (m_options))
        replacements.push_back (m_module.add_piece (gomp_ptx_admission));
    }

  m_calls = std::make_unique<call_graph> (m_module, replacements, first_service,
                                          prepare);
  /* The passes add calls of these.  */
  if (m_options.checks)
    m_calls->add (m_module.find_visible (access_checker));
  m_calls->add (m_module.find_visible ("__gomp_stack_overflow"));
  for (const char *name :
       { "__gomp_nested_parallel", "__gomp_start_block", "__gomp_end_block" })
    if (const symbol ours = m_calls->ours (name); ours != none)
      m_calls->add (ours);
}

void
image_code::edit_general_kernels ()
{
  bool has_checks = false, has_openmp = false;
  std::unordered_set<symbol> moved;
  for (kernel_entry &each : m_kernels)
    if (each.obstacle.empty ())
      moved.insert (each.kernel);
    else if (each.kernel != none)
      {
        has_openmp |= each.region != none;
        if (m_options.runs (pass::stack_checks))
          has_checks
              |= secure_stacks (m_module, each.kernel, m_edits, each.traits);
      }

  std::vector<symbol> staying;
  for (symbol each = 0; each < m_module.items.size (); each++)
    if (m_module.items[each].what == item::kind::kernel
        && m_module.items[each].defined && !moved.contains (each))
      staying.push_back (each);
  /* A kernel that stays may call through any pointer.  */
  std::vector<symbol> roots = staying;
  if (moved.size () < m_kernels.size ())
    for (symbol each = 0; each < m_module.items.size (); each++)
      if (const item &named = m_module.items[each];
          named.visible || named.what == item::kind::variable)
        roots.push_back (each);
  keep_polling_from (m_module, roots, moved, m_edits);
  if (has_checks)
    for (symbol each : staying)
      set_stack_limit (m_module, each, m_edits);

  if (has_openmp && m_options.runs (pass::team_counts)
      && give_blocks_own_counts (m_module, staying, m_edits))
    for (kernel_entry &each : m_kernels)
      each.traits.has_own_counts = !each.obstacle.empty ();
}

bool
image_code::prints () const
{
  if (std::ranges::all_of (m_kernels, &std::string::empty,
                           &kernel_entry::obstacle))
    return m_calls->find (m_module.find_visible ("__gomp_vprintf")) != nullptr;
  return std::ranges::any_of (m_module.pieces, [] (const piece &each) {
    return each.names.contains ("vprintf");
  });
}

bool
image_code::allocates () const
{
  /* libgomp needs little, and every image has it.  Code that frees memory may
     have got it from any library.  */
  static constexpr const char *allocators[] = { "__nvptx_malloc",
                                                "__nvptx_realloc",
                                                "__nvptx_free",
                                                "calloc",
                                                "omp_alloc",
                                                "omp_calloc",
                                                "omp_aligned_alloc",
                                                "omp_free",
                                                "omp_free_",
                                                "GOMP_alloc",
                                                "_Znwm",
                                                "_Znam",
                                                "_ZnwmRKSt9nothrow_t",
                                                "_ZnamRKSt9nothrow_t",
                                                "_gfortran_internal_pack" };
  return std::ranges::any_of (m_module.pieces, [] (const piece &each) {
    return each.has_kernel
           && std::ranges::any_of (allocators, [&] (const char *name) {
                return each.names.contains (name);
              });
  });
}

image_code::kernel_entry
image_code::examine (symbol kernel)
{
  kernel_entry found = { kernel };
  bool is_openmp = false;
  if (kernel != none)
    m_module.for_each_reference (kernel, [&] (symbol each) {
      const item &named = m_module.items[each];
      is_openmp |= named.name == "gomp_nvptx_main";
      if (named.defined
          && named.name == std::string (m_module.items[kernel].name) + "$impl")
        found.region = each;
    });

  if (kernel == none || is_openmp != (found.region != none))
    found.obstacle = "does not start as GCC's kernels do";
  else if (!m_options.runs (pass::kernels)
           || m_options.forced == mapping::general)
    found.obstacle = "is left alone, as the settings ask";
  else if (m_module.pieces[m_module.items[kernel].piece].version < 60)
    found.obstacle = "was compiled with an -mptx before 6.0";
  else if (const routine &facts
           = m_calls->add (is_openmp ? found.region : kernel);
           !facts.obstacle.empty ())
    found.obstacle = facts.obstacle;
  else if (!is_openmp && facts.code.parameters.size () != 1)
    found.obstacle = "has parameters that OpenACC does not pass";
  else if (is_openmp ? facts.knows_grid : facts.uses_team)
    found.obstacle = "uses the GPU's blocks or shared memory directly";
  else if (!is_openmp && facts.uses_stack)
    found.obstacle = "calls code that was compiled for OpenMP";
  else
    {
      found.traits.recurses = facts.recurses;
      found.traits.may_allocate = facts.uses_heap;
    }
  found.traits.is_miscompiled = found.obstacle == nested_simd;
  if (found.traits.is_miscompiled)
    found.traits.remark = "It " + found.obstacle
                          + ", which GCC compiles wrongly for NVIDIA GPUs.  "
                            "Write the outer one as "
                            "'teams distribute' or 'parallel for', without "
                            "'simd', or join them with 'collapse'.";
  else if (!found.obstacle.empty ())
    found.traits.remark = general_remark (found.obstacle);
  return found;
}

size_t
image_code::size (size_t index) const
{
  const kernel_entry &entry = m_kernels[index];
  return m_calls->closure_size (entry.region == none ? entry.kernel
                                                     : entry.region);
}

size_t
image_code::total_size () const
{
  return m_calls->total_size ();
}

base_module
image_code::base () const
{
  base_contents wanted = { m_host_variables };
  for (const kernel_entry &each : m_kernels)
    if (each.obstacle.empty ())
      wanted.moved.push_back (each.kernel);

  const bool is_openmp = m_module.find_visible ("gomp_nvptx_main") != none;
  if (is_openmp)
    wanted.added = { m_module.find_visible ("__gomp_stack_overflow") };
  wanted.edits = m_edits;
  mend_functions (m_module, m_pieces, wanted.edits);
  if (m_options.checks)
    check_base_accesses (m_module, wanted);
  if (m_options.runs (pass::team_exit))
    unfence_team_exit (m_module, wanted.edits);
  const bool takes_replies
      = m_options.runs (pass::host_call)
        && shorten_host_call (m_module, m_options.architecture, wanted.edits);
  wanted.prunes = m_options.runs (pass::prune);
  wanted.pieces = m_pieces;

  base_module made = make_base_module (m_module, wanted);
  made.takes_replies = takes_replies;
  if (m_options.runs (pass::download))
    made.pieces.emplace_back (gomp_ptx_download);
  /* An image's first variable costs a page of 2 MiB.  */
  if (m_options.runs (pass::download) && is_openmp)
    made.pieces.emplace_back (gomp_ptx_ended_blocks);
  for (pass each : { pass::heap, pass::stack_checks, pass::team_counts,
                     pass::team_exit, pass::host_call, pass::prune })
    for (const std::string &piece : made.pieces)
      m_options.show (each, [&] { return piece; });
  return made;
}

/* Prints KERNEL, and what MAKE_CALLEE gives for each function that it needs. */
std::string
image_code::print_module (
    function kernel, unsigned least_target, std::vector<symbol> &variables,
    const std::function<function (symbol)> &make_callee) const
{
  /* Two pieces may each have a function or a variable of one name.  */
  const symbol table = m_calls->ours (variable_table);
  std::unordered_map<symbol, size_t> numbers
      = { { kernel.self, 0 }, { table, 0 } };
  std::vector<symbol> left;
  auto name = [&] (symbol which) {
    const item &named = m_module.items[which];
    auto [entry, is_new] = numbers.try_emplace (which, numbers.size ());
    if (is_new)
      left.push_back (which);
    const bool is_unique = !entry->second || !named.defined || named.visible;
    return std::string (named.name)
           + (is_unique ? "" : "$" + std::to_string (entry->second));
  };

  std::string declarations, definitions;
  auto add = [&] (function f) {
    for (instruction &each : f.instructions ())
      for (operand &named : each.operands)
        if (named.what == operand::kind::symbol)
          named.id = m_module.through_alias (named.id);
    if (m_options.checks && m_module.items[f.self].piece < m_pieces)
      check_accesses (f, m_module);
    call_self_by_address (f);
    link_variables (f, m_module, table, variables);
    if (!f.is_kernel)
      declarations += print_header (f, name) + ";\n";
    definitions += (f.is_kernel ? ".visible " : "")
                   + print_function (m_module, f, name);
  };
  for (add (std::move (kernel)); !left.empty ();)
    {
      const symbol next = left.back ();
      const item &needed = m_module.items[next];
      left.pop_back ();
      if (!needed.defined)
        declarations += std::string (needed.text) + "\n";
      else if (needed.what != item::kind::variable)
        add (make_callee (next));
      else
        declarations
            += std::string (needed.header.begin (), needed.name.begin ())
               + name (next)
               + std::string (needed.name.end (), needed.header.end ()) + ";\n";
    }

  if (!variables.empty ())
    declarations += format (".visible .const .align 8 .u64 %s[%zu];\n",
                            variable_table, variables.size ());
  const unsigned version = std::max (m_version, least_target >= 70 ? 63u : 0u);
  return format (".version %u.%u\n.target sm_%u\n.address_size 64\n",
                 version / 10, version % 10, std::max (m_target, least_target))
         + declarations + definitions;
}

kernel_module
image_code::build (size_t index, launch_limits limits, bool gang_is_warp) const
{
  const kernel_entry &entry = m_kernels[index];
  kernel_module made = { .traits = entry.traits };
  try
    {
      function kernel
          = entry.region == none
                ? build_openacc_kernel (*m_calls, m_options, entry.kernel,
                                        gang_is_warp, limits, made.traits)
                : build_openmp_kernel (*m_calls, m_options, entry.kernel,
                                       entry.region, limits, made.traits);

      /* A thread on each lane needs the lanes to be independent, as does a wait
         for a lock or the heap.  Otherwise a thread that is a warp keeps them
         in step, and needs sm_60 only for its atomic sums.  */
      const bool by_lanes
          = made.traits.how >= mapping::block || made.traits.lanes_wait
            || (entry.region == none && m_calls->find (entry.kernel)->uses_heap
                && admits_blocks (m_options));
      made.text = print_module (std::move (kernel),
                                by_lanes                       ? 70
                                : m_options.architecture >= 60 ? 60
                                                               : oldest_target,
                                made.variables, [&] (symbol callee) {
                                  return build_function (*m_calls, m_options,
                                                         callee, by_lanes);
                                });
    }
  catch (const refusal &why)
    {
      return build_unchanged (index, why.what ());
    }
  m_options.show (pass::kernels, [&] { return made.text; });
  return made;
}

kernel_module
image_code::build_unchanged (size_t index, const std::string &reason) const
{
  const symbol kernel = m_kernels[index].kernel;
  kernel_module made = { .traits = { .remark = general_remark (reason) } };
  function_edits edits;
  if (m_options.runs (pass::stack_checks)
      && secure_stacks (m_module, kernel, edits, made.traits))
    set_stack_limit (m_module, kernel, edits);
  keep_polling_from (m_module, { kernel }, {}, edits);
  auto parse = [&] (symbol which) {
    function f = as_edited (m_module, edits, which);
    mend (f, m_module);
    return f;
  };
  made.text
      = print_module (parse (kernel), oldest_target, made.variables, parse);
  return made;
}

} // namespace gomp::plugin::nvptx::ptx
