/* The parts of plugin/nvptx that know no driver.  */

#include "plugin/nvptx/geometry.h"
#include "plugin/nvptx/solo-kernels.h"
#include "plugin/nvptx/team-exit.h"
#include "plugin/nvptx/team-heap.h"
#include "testsuite/host/testing.h"
#include "testsuite/nvptx/device-library.h"

#include <climits>

using namespace gomp::plugin;
using namespace gomp::plugin::nvptx;
using test::containing;

TEST_CASE ("the default OpenMP launch fills an H100")
{
  geometry size = openmp_geometry (0, 0, { 132, 65536 }, { 72, 896 });
  CHECK (size.teams == 396);
  CHECK (size.threads == 8);
  CHECK (size.scratch_bytes == size_t{ 396 } * 8 * 128 * 1024);
}

TEST_CASE ("an OpenMP launch is never empty, nor more than was asked or fits")
{
  for (kernel_limits kernel :
       { kernel_limits{ 0, 1024 }, { 72, 896 }, { 255, 256 }, { 64, 32 } })
    for (int teams : { -1, 0, 1, 7, INT_MAX })
      for (int threads : { -1, 0, 1, 33, INT_MAX })
        {
          geometry size
              = openmp_geometry (teams, threads, { 132, 65536 }, kernel);
          CHECK ((size.teams >= 1 && size.threads >= 1 && size.lanes == 32));
          CHECK ((teams <= 0 || size.teams <= unsigned (teams)));
          CHECK ((threads <= 0 || size.threads <= unsigned (threads)));
          CHECK (size.threads * size.lanes <= kernel.most_lanes_per_block);
          CHECK (size.scratch_bytes
                 == size.teams * soft_stack_size * size.threads);
        }
}

TEST_CASE ("the OpenACC dimensions that are chosen can be launched")
{
  for (unsigned lanes : { 128u, 896u, 1024u })
    for (unsigned vector : { 0u, 32u, 64u, 128u })
      {
        openacc_dims dims
            = complete_dims ({ 0, 0, vector }, {}, { 132, lanes });
        CHECK (dims[GOMP_DIM_GANG] >= 132);
        CHECK (dims[GOMP_DIM_VECTOR] == (vector ? vector : 32));
        CHECK (openacc_geometry ("k", dims, { 64, lanes }).ok ());
      }
  CHECK (complete_dims ({ 3, 0, 0 }, { 10, 11, 128 }, { 1, 32 })
         == openacc_dims{ 3, 11, 32 });
}

TEST_CASE ("OpenACC dimensions are refused just beyond each limit")
{
  auto accepted = [] (unsigned workers, unsigned vector) {
    return openacc_geometry ("k", { 1, workers, vector }, { 64, 1024 }).ok ();
  };
  CHECK (accepted (32, 32));
  CHECK (!accepted (33, 32));
  CHECK (accepted (15, 64));
  CHECK (!accepted (16, 64));
  CHECK (!accepted (1 << 16, 1 << 16));
}

TEST_CASE ("renaming in PTX changes whole identifiers only")
{
  CHECK (renamed ("call free,(%free);free", "free", "give")
         == "call give,(%free);give");
  CHECK (renamed ("_free free_ free$1 freed", "free", "give")
         == "_free free_ free$1 freed");
  CHECK (renamed ("", "free", "give") == "");
}

TEST_CASE ("a function's definer is the one piece that has its exact name")
{
  ptx_program program (
      { "// BEGIN GLOBAL FUNCTION DECL: f\n",
        "// BEGIN GLOBAL FUNCTION DEF: f\n// BEGIN VAR DEF: v\n",
        "// BEGIN GLOBAL FUNCTION DEF: f2\n" });
  CHECK (program.definer ("f") == 1u);
  CHECK (!program.definer ("v"));
  CHECK (program.declarers ("f") == std::vector<size_t>{ 0 });
  CHECK (count_definitions (program.pieces ()[1]) == 2);

  program.append ("// BEGIN GLOBAL FUNCTION DEF: f\n");
  CHECK (!program.definer ("f"));
}

/* What link_team_heap makes of PIECES.  */
static std::vector<std::string>
with_team_heap (const std::vector<std::string> &pieces)
{
  ptx_program program ({ pieces.begin (), pieces.end () });
  bool linked = link_team_heap (program);
  CHECK (linked == (program.pieces ().size () > pieces.size ()));
  return { program.pieces ().begin (), program.pieces ().end () };
}

TEST_CASE (
    "the team heap serves libgomp, and leaves the program's malloc alone")
{
  std::vector<std::string> before = test::device_library (),
                           after = with_team_heap (before);
  REQUIRE (after.size () == before.size () + 2);
  CHECK (after[test::team_piece] == before[test::team_piece]);
  CHECK (after[test::malloc_piece] == before[test::malloc_piece]);
  CHECK (after[test::gomp_malloc_piece]
         == containing{ "call (%value_in),__gomp_team_malloc," });
  CHECK (after[before.size ()]
         == containing{ "call (%value_in),__gomp_team_heap_take," });
  CHECK (after[test::free_piece]
         == containing{ "call __gomp_team_heap_give," });
}

TEST_CASE ("an allocator that is not as expected is left untouched")
{
  auto untouched = [] (void (*change) (std::vector<std::string> &)) {
    std::vector<std::string> pieces = test::device_library ();
    change (pieces);
    return with_team_heap (pieces) == pieces;
  };
  for (size_t missing = 0; missing < test::device_library ().size (); missing++)
    {
      std::vector<std::string> pieces = test::device_library ();
      pieces[missing].clear ();
      CHECK (with_team_heap (pieces) == pieces);
    }
  CHECK (untouched ([] (auto &p) {
    p[test::malloc_piece] += "// BEGIN GLOBAL VAR DEF: total\n";
  }));
  CHECK (untouched (
      [] (auto &p) { p.push_back ("// BEGIN GLOBAL FUNCTION DECL: free\n"); }));
  CHECK (untouched ([] (auto &p) {
    p[test::free_piece] = renamed (p[test::free_piece], "u64", "u32");
  }));
}

TEST_CASE ("only the two fences around a team's last update are removed")
{
  std::string head = "// BEGIN GLOBAL FUNCTION DEF: gomp_free_thread\n{\n";
  std::string next = "}\n// BEGIN GLOBAL FUNCTION DEF: other\n{\n";
  std::string fence = "@%r71 membar.sys;\n",
              store = "@%r71 st.u64 [%r2],%r3;\n";
  std::string update
      = "@%r71 atom.global.add.u64 _,[gomp_managed_threads],%r5;\n";
  auto rewritten = [] (const std::string &piece) {
    ptx_program program ({ piece });
    bool changed = unfence_team_exit (program);
    CHECK (changed == (program.pieces ()[0] != piece));
    return std::string (program.pieces ()[0]);
  };

  CHECK (rewritten (head + fence + fence + update + fence + next + fence
                    + update + fence)
         == head + fence + update + next + fence + update + fence);
  const std::string others[]
      = { head + fence + store + update + fence, head + fence + update,
          head + next + fence + update + fence, next + fence + update + fence };
  for (const std::string &other : others)
    CHECK (rewritten (other) == other);
}

TEST_CASE ("only a kernel that cannot reach its team skips setting one up")
{
  auto function = [] (const std::string &name, const std::string &body) {
    return "// BEGIN GLOBAL FUNCTION DEF: " + name + "\n.func " + name
           + " (.param .u64 %in_ar0)\n{\n" + body + "\nret;\n}\n";
  };
  const std::string entry = R"(.visible .entry k (.param .u64 %arg)
{
mov.u64 %R0,k$impl;
ld.param.u64 %R1,[%arg];
{
.param .u64 %P<2>;
st.param.u64 [%P0],%R0;
st.param.u64 [%P1],%R1;
call.uni gomp_nvptx_main,(%P0,%P1);
}
ret;
}
)";
  const std::string library
      = function ("gomp_nvptx_main", "st.shared.u64 [nvptx_thrs],%r1;")
        + function ("thread_num", "ld.shared.u64 %r1,[nvptx_thrs];")
        + function ("wrapper", "@%r1 call (%value_in),thread_num;")
        + function ("recursive", "call recursive,(%out_arg1);")
        + function ("print", "@%r2 call (%value_in),vprintf,(%a,%b);");

  auto is_solo = [&] (const std::string &body) {
    const std::string user
        = function ("neighbour", "") + entry + function ("k$impl", body);
    ptx_program program ({ user, library });
    size_t count = shorten_solo_kernels (program);
    std::string_view text = program.pieces ()[0];
    CHECK (program.pieces ()[1] == library);
    CHECK ((text != user) == (count == 1));
    CHECK ((text.find ("call.uni k$impl,(%P0);\n}\nret;") != text.npos)
           == (count == 1));
    CHECK ((text.find ("gomp_nvptx_main") == text.npos) == (count == 1));
    return count == 1;
  };

  for (const char *body :
       { "", "call neighbour;", "call recursive,(%a);",
         "call (%value_in),print,(%a);", "bar.warp.sync 0xffffffff;" })
    CHECK (is_solo (body));
  for (const char *body :
       { "call (%value_in),thread_num;", "call print;\ncall wrapper;",
         "call %r5,(%a),$LCT0;", "call.uni undefined;",
         "\tcall\t(%r), wrapper ;", "call", "bar.sync 0;",
         "mov.u64 %r1,gomp_global_icv;" })
    CHECK (!is_solo (body));
}
