/* Reading PTX, and making the base module of an image.  */

#include "testsuite/host/testing.h"
#include "testsuite/plugin/dice.h"
#include "testsuite/plugin/ptx/samples.h"

using namespace test;

TEST_CASE ("a piece is read as items, with or without newlines between them")
{
  ptx::module code;
  code.add_piece (
      ".version 6.3.target sm_70/* .func no; */ .extern .func f;"
      ".weak .const .u32 v[2] = { 1, 2 };.visible .entry k{{ret;}}");
  CHECK (code.pieces[0].version == 63);
  CHECK (code.pieces[0].target == 70);
  CHECK (code.find ("no", 0) == ptx::none);
  CHECK (!code.items.at (code.find ("f", 0)).defined);
  const ptx::item &variable = code.items.at (code.find_visible ("v"));
  CHECK ((variable.weak && variable.where == ptx::space::constant));
  CHECK (code.items.at (code.find ("k", 0)).text
         == ".visible .entry k{{ret;}}");

  for (const char *bad : { "junk", ".func f {", ".func;", ".address_size 32\n",
                           ".global .u32 v", ".alias a b;" })
    CHECK_THROWS_AS (ptx::module ().add_piece (bad), ptx::malformed);
}

TEST_CASE ("names are linked as the driver links them")
{
  ptx::module code;
  code.add_piece (".weak .func f {} .func g {} .visible .func a; .alias a,g;");
  code.add_piece (".visible .func f {} .visible .func g {}");
  code.add_piece (".extern .func f; .extern .func g; .extern .func a;");
  auto home = [&] (const char *name, uint32_t user) {
    return code.items.at (code.through_alias (code.find (name, user))).piece;
  };
  CHECK (home ("f", 0) == 1);
  CHECK (home ("f", 2) == 1);
  CHECK (home ("g", 0) == 0);
  CHECK (home ("g", 2) == 1);
  CHECK (home ("a", 2) == 0);
}

TEST_CASE ("an unknown instruction is printed as it was, with its guard")
{
  ptx::module code;
  const std::string text
      = plain_kernel ("@!%p1 frob.x.u64 %R0,[v+8];", ".global .u64 v[2];");
  code.add_piece (text);
  std::string printed
      = print_function (code, parse_function (code, code.find_visible ("k")),
                        [] (ptx::symbol) { return "renamed"; });
  std::erase_if (printed, [] (char c) { return c == ' ' || isdigit (c); });
  CHECK (printed == containing{ "@!%pfrob.x.u%r,[renamed+];" });
}

TEST_CASE ("a function that cannot be parsed is named, and linked untouched")
{
  const ptx_image image ({ plain_kernel ("bra $nowhere;") });
  CHECK (image.code.unparsed ().starts_with ("k: "));
  CHECK (image.base () == containing{ "bra $nowhere;" });
}

TEST_CASE ("exactly what a kernel reaches is kept, in random images")
{
  constexpr size_t functions = 30, pieces = 4;
  auto name = [] (size_t which) { return "f" + std::to_string (which) + "_"; };
  auto definitions = [] (std::string_view text, const std::string &of) {
    return occurrences (text, of + " {") + occurrences (text, of + "\n{");
  };
  for (unsigned seed = 0; seed < 50; seed++)
    {
      CAPTURE (seed);
      dice random (seed);
      std::string declarations;
      for (size_t i = 0; i < functions; i++)
        declarations += ".extern .func " + name (i) + ";\n";
      ptx_pieces texts (pieces, ptx_piece (declarations));
      texts[0] += ".visible .entry k { call f0_; }";

      std::vector<size_t> callees[functions];
      for (size_t i = 0; i < functions; i++)
        {
          std::string &text = random.pick (texts);
          text += ".visible .func " + name (i) + " {";
          for (size_t left = random.roll (4); left > 0; left--)
            text += "call "
                    + name (callees[i].emplace_back (random.roll (functions)))
                    + ";";
          text += "}\n";
        }
      std::set<size_t> reached = { 0 };
      for (size_t round = 0; round < functions; round++)
        for (size_t each : std::set (reached))
          reached.insert (callees[each].begin (), callees[each].end ());

      const std::string kept
          = ptx_image (texts, { 90, ptx::mapping::general }).base ();
      const std::string all
          = ptx_image (texts,
                       { 90, ptx::mapping::general, { ptx::pass::prune } })
                .base ();
      for (size_t i = 0; i < functions; i++)
        {
          CHECK (definitions (kept, name (i)) == reached.count (i));
          CHECK (definitions (all, name (i)) == 1);
        }
    }
}

TEST_CASE ("a rebuilt kernel leaves its variables in the base module")
{
  const ptx_image image ({ gomp_test_sum });
  const ptx::base_module base = image.code.base ();
  REQUIRE (base.tables.size () == 1);
  CHECK (image.code.build (0, {}).variables == base.tables[0].variables);
  CHECK (image.base () == containing{ "total[1]" });
  CHECK (occurrences (image.base (), "k$impl") == 0);
}

TEST_CASE ("no function calls itself by name")
{
  const ptx_pieces pieces = { plain_kernel (
      "call again;", ".visible .func again { .reg .u32 %r; .reg .pred %p;"
                     "ld.u32 %r,[8]; setp.eq.u32 %p,%r,0; @%p call again;"
                     "st.u32 [8],%r; ret; }") };
  const ptx_image rebuilt (pieces),
      left (pieces, { .architecture = 90, .forced = ptx::mapping::general });
  for (const std::string &text :
       { rebuilt.code.build (0, {}).text,
         rebuilt.code.build_unchanged (0, "").text, left.base () })
    {
      CHECK (occurrences (text, "call again") == 1);
      CHECK (occurrences (text, "call %") == 1);
    }
}

TEST_CASE ("damaged PTX is refused, or gives PTX that can be read again")
{
  const std::string_view whole = gomp_test_sum;
  CHECK (rewrite_and_read_again ({ &whole, 1 }) == ptx::mapping::flat);

  std::vector<std::string_view> words;
  for (ptx::lexer in (whole); !in.peek ().empty ();)
    words.push_back (in.take ());
  unsigned rebuilt = 0;
  for (unsigned seed = 0; seed < 300; seed++)
    {
      /* A word of the same kind as the old one often gets past the parser.  */
      dice random (seed);
      const std::string_view old = random.pick (words);
      std::string_view other = random.pick (words);
      while (seed % 4 && other[0] != old[0])
        other = random.pick (words);
      const std::string text = std::string (whole).replace (
          old.data () - whole.data (), old.size (), other);
      const std::string_view piece = text;
      CAPTURE (seed);
      rebuilt += rewrite_and_read_again ({ &piece, 1 }) > ptx::mapping::general;
    }
  CHECK (rebuilt > 50);
}

/* The base module of a kernel on the device's libgomp, with the piece MORE.  */
static std::string
base_with_library (const std::string &more, std::set<ptx::pass> skipped = {},
                   unsigned architecture = 90)
{
  ptx_pieces pieces = device_library ();
  pieces.push_back (ptx_piece (
      ".extern .func gomp_nvptx_main; .extern .func __nvptx_free;"
      ".visible .entry k { call gomp_nvptx_main; call __nvptx_free; }"));
  pieces.push_back (ptx_piece (more));
  return ptx_image (pieces, { architecture, {}, std::move (skipped) }).base ();
}

TEST_CASE ("our heap takes the place of the driver's for every caller")
{
  const std::string other
      = ".extern .func free; .visible .entry m { call free; }";
  const std::string text = base_with_library (other);
  CHECK (text == containing{ "call (%value_in),__gomp_malloc,(%out_arg1);" });
  CHECK (text == containing{ "{ call __gomp_free; }" });
  CHECK (occurrences (text, ",malloc,") + occurrences (text, "call free") == 0);
  CHECK (occurrences (base_with_library (other, { ptx::pass::heap }),
                      "__gomp_heap")
         == 0);
}

TEST_CASE ("only the two fences around a team's last update are removed")
{
  auto fences = [] (const std::string &counter, std::set<ptx::pass> skipped) {
    return occurrences (
        base_with_library (
            ".visible .global .u64 gomp_managed_threads; .global .u64 other;"
            ".visible .func gomp_free_thread { .reg .u64 %r; membar.sys;"
            "membar.sys; atom.global.add.u64 %r,["
                + counter
                + "],-1; membar.sys; }"
                  ".visible .entry e { call gomp_free_thread; }",
            std::move (skipped)),
        "membar.sys");
  };
  const size_t all = fences ("gomp_managed_threads", { ptx::pass::team_exit });
  CHECK (fences ("gomp_managed_threads", {}) == all - 2);
  CHECK (fences ("other", {}) == all);
}

TEST_CASE (
    "each block has its own counts, unless a use of them cannot be moved")
{
  auto base = [] (const std::string &use, std::set<ptx::pass> skipped = {}) {
    ptx_pieces pieces = device_library ();
    pieces.push_back (ptx_piece (
        ".visible .global .align 8 .u64 gomp_global_icv[5] = {1,2,3,4,5};"
        ".visible .global .align 4 .u32 gomp_num_teams_var[1];"
        ".visible .func teams { .reg .u64 %R; .reg .u32 %r;"
        "st.global.u32 [gomp_num_teams_var],%r;"
        + use + "}"));
    pieces.push_back (
        ptx_piece (".extern .func gomp_nvptx_main; .extern .func teams;"
                   ".func k$impl { call teams; }"
                   ".visible .entry k { .reg .u64 %R; mov.u64 %R,k$impl;"
                   "call gomp_nvptx_main; }"));
    const ptx_image image (pieces,
                           { 90, ptx::mapping::general, std::move (skipped) });
    CHECK (image.code.traits (0).has_own_counts
           == (occurrences (image.base (), "__gomp_block_last_team") > 0));
    return image.base ();
  };
  const std::string use = "cvta.global.u64 %R,gomp_global_icv;";
  CHECK (occurrences (base (use), ",gomp_num_teams_var") == 0);
  CHECK (occurrences (base (use), ",__gomp_block_icvs") == 2);
  CHECK (occurrences (base (use, { ptx::pass::team_counts }), "__gomp_block_")
         == 0);
  CHECK (occurrences (base ("frob [gomp_global_icv];"), "__gomp_block_") == 0);
}

TEST_CASE ("a kernel that is not rebuilt still polls")
{
  auto polls = [] (const std::string &step) {
    return occurrences (
        base_with_library (
            ".global .u32 flag[2]; .func wait { .reg .u32 %r,%i; .reg .pred %p;"
            "mov.u32 %i,0; $again: ld.global.u32 %r,[flag+4];"
            + step
            + "setp.ne.u32 %p,%r,%i; @%p bra $again; ld.global.u32 %r,[flag]; }"
              ".visible .entry e { call wait; }"),
        "ld.volatile.u32");
  };
  const size_t others = polls ("add.u32 %i,%i,1;");
  CHECK (polls ("") == others + 1);
}

TEST_CASE ("a call to the host keeps the fences that the host needs")
{
  auto fences = [] (const std::string &lock, const std::string &in_loop,
                    std::set<ptx::pass> skipped = {},
                    unsigned architecture = 90) {
    return occurrences (
        base_with_library (
            lock
                + ".global .u32 lock; .visible .func GOMP_target_ext ("
                  ".param .u32 a, .param .u64 b, .param .u64 c, .param .u64 d,"
                  ".param .u64 e, .param .u64 f, .param .u32 g, .param .u64 h,"
                  ".param .u64 i) {"
                  ".reg .u32 %r; .reg .u64 %R,%F; .reg .pred %p;"
                  "atom.global.exch.b32 %r,[lock],1; membar.sys; st.u32 [%R],1;"
                  "$poll: ld.u64 %F,[%R]; membar.sys;"
                + in_loop
                + "setp.ne.u64 %p,%F,0; @%p bra $poll; membar.sys; }"
                  ".visible .entry e { call GOMP_target_ext; }",
            std::move (skipped), architecture),
        "membar.sys");
  };
  const size_t all = fences ("", "", { ptx::pass::host_call });
  CHECK (fences ("", "") == all - 3);
  CHECK (fences ("", "", {}, 60) == all - 2);
  CHECK (fences (".visible ", "") == all - 2);
  CHECK (fences (".visible ", "ld.u32 %r,[%R];") == all);
}
