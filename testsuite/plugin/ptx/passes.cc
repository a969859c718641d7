/* Each pass over a kernel: what it changes, and what it must leave alone.  The
   whole programs show that the code which they give is right.  */

#include "testsuite/host/testing.h"
#include "testsuite/plugin/ptx/samples.h"

asm (".pushsection .rodata\n.globl gomp_test_sum\ngomp_test_sum:\n"
     ".incbin \"testsuite/fuzz/sum.ptx\"\n.byte 0\n.popsection");

using namespace test;
using ptx::mapping;
using ptx::pass;

namespace
{

/* Whether a kernel shows the work of a pass.  */
using evidence = std::function<bool (const ptx::kernel_module &)>;

evidence
has (const char *part)
{
  return [part] (auto &made) { return occurrences (made.text, part) > 0; };
}

evidence
lacks (const char *part)
{
  return std::not_fn (has (part));
}

evidence
is_mapped (mapping how)
{
  return [how] (auto &made) { return made.traits.how == how; };
}

ptx::kernel_module
rebuilt (const ptx_pieces &pieces, const ptx::options &chosen = { 90 },
         ptx::launch_limits limits = {})
{
  const ptx_image image (pieces, chosen);
  INFO (image.code.obstacle (0));
  REQUIRE (image.code.obstacle (0).empty ());
  return image.code.build (0, limits);
}

/* The pass WHICH must change SUITED unless it is off, and none of UNSUITED. All
   are linked with LIBRARY.  */
void
check_pass (pass which, const evidence &shows, const std::string &suited,
            const ptx_pieces &unsuited, const std::string &library = "",
            ptx::options chosen = { 90 })
{
  auto check = [&] (const std::string &source, bool changes) {
    const ptx::kernel_module made = rebuilt ({ source, library }, chosen);
    INFO (made.text);
    CHECK (shows (made) == changes);
  };
  check (suited, true);
  for (const std::string &each : unsuited)
    check (each, false);
  chosen.skipped.insert (which);
  check (suited, false);
}

/* sum.ptx with CODE before the text PLACE.  */
std::string
sum_with (const std::string &code, const std::string &place)
{
  return with_edit (gomp_test_sum, place, code + place);
}

/* Places in its parallel region: in the loop, and at the end.  */
const std::string in_loop = "add.f64 %sum,", at_end = "ret;";

const ptx::options as_blocks = { 90, mapping::block };

} // namespace

TEST_CASE ("a kernel stays as GCC made it if not all that it does is known")
{
  auto obstacle = [] (const char *body, const char *declarations = "") {
    return ptx_image ({ target_region (body, declarations) }).code.obstacle (0);
  };
  CHECK (obstacle ("").empty ());
  CHECK (obstacle ("frob.u32 %r0;") == containing{ "instruction frob.u32" });
  CHECK (obstacle ("call %R0;") == containing{ "through a pointer" });
  CHECK (obstacle ("call f;", ".func f { call f; }").empty ());
  CHECK (obstacle ("call f;",
                   ".func g; .func f { call g; frob; } .func g { call f; }")
         == containing{ "instruction frob" });
  CHECK (obstacle ("call f;", ".extern .func f;") == containing{ "lacks" });
  CHECK (obstacle ("mov.u64 %R1,f;", ".func f {}") == containing{ "address" });
  CHECK (obstacle ("mov.u32 %r0,%ctaid.x;") == containing{ "blocks" });
  CHECK (
      obstacle ("ld.shared.u64 %R1,[nvptx_thrs];", ".shared .u64 nvptx_thrs;")
      == containing{ "uses nvptx_thrs" });
  CHECK (obstacle (".reg .u64 %stack, %sspslot; sub.u64 %stack,%stack,%R0;")
         == containing{ "frame is not understood" });
  CHECK (ptx_image ({ gomp_test_sum }, { 90, {}, { pass::kernels } })
             .code.obstacle (0)
         == containing{ "settings" });
}

TEST_CASE ("an instruction takes the place of libm's floor, not the program's")
{
  const std::string floor = ".func (.param .f64 %y) floor (.param .f64 %x)";
  const char *call
      = "ld.f64 %d0,[%R0]; { .param .f64 %a; .param .f64 %b; st.param.f64 "
        "[%a],%d0;"
        "call (%b),floor,(%a); ld.param.f64 %d0,[%b]; } st.f64 [%R0],%d0;";
  check_pass (pass::libm, has ("cvt.rmi"),
              plain_kernel (call, ".extern " + floor + ";"),
              { plain_kernel (call, floor + "{}") },
              ptx_piece (".visible " + floor + "{}"));
}

TEST_CASE ("a small function is inlined, unless it is called wrongly")
{
  const char *callee = ".func f { membar.gl; }";
  check_pass (pass::inlining, lacks ("call "), plain_kernel ("call f;", callee),
              { plain_kernel ("{ .param .u32 %a; call f,(%a); }", callee) });
}

TEST_CASE ("the arguments are constant, unless the kernel writes to them")
{
  const std::string read = "ld.u64 %R1,[%R0]; st.u32 [%R1],1;";
  check_pass (pass::invariant_loads, has (".nc"), plain_kernel (read),
              { plain_kernel (read + "st.u32 [%R0+8],1;") }, "",
              { 90, {}, { pass::arguments } });
}

TEST_CASE ("a comparison is folded only if overflow cannot change it")
{
  auto compare_next = [] (const std::string &load) {
    return plain_kernel ("ld.u32 %r0,[%R0];" + load
                         + "add.u32 %r1,%r0,1; setp.gt.u32 %p0,%r1,%r0;"
                           "@%p0 st.u32 [%R0],1;");
  };
  check_pass (pass::simplify, lacks ("setp"),
              compare_next ("and.b32 %r0,%r0,255;"), { compare_next ("") });
}

TEST_CASE ("a loop with no effect is removed, unless it may be waiting")
{
  auto until_zero = [] (const std::string &step) {
    return plain_kernel ("ld.u32 %r0,[%R0]; st.u32 [%R0+4],0; $again:" + step
                         + "setp.ne.u32 %p0,%r0,0; @%p0 bra $again;");
  };
  check_pass (
      pass::dead_code, lacks ("setp"), until_zero ("sub.u32 %r0,%r0,1;"),
      { until_zero ("ld.u32 %r0,[%R0];"), until_zero ("mov.u32 %r0,%clock;") });
}

TEST_CASE ("a frame moves to registers, unless it escapes or is indexed")
{
  auto with_frame = [] (const std::string &use) {
    return plain_kernel (".local .align 8 .b8 %v[16]; cvta.local.u64 %R1,%v;"
                         "ld.u64 %R2,[%R0]; st.u64 [%R1],%R2;"
                         + use + "ld.u32 %r0,[%R1+4]; st.u32 [%R0],%r0;");
  };
  check_pass (pass::promote, lacks (".local"), with_frame (""),
              { with_frame ("st.u64 [%R2],%R1;"),
                with_frame ("add.u64 %R1,%R1,%R2;") });
}

TEST_CASE (
    "a frame's pointer to itself is followed, if nothing else can be there")
{
  auto pointing = [] (const std::string &more) {
    return plain_kernel (
        ".local .align 8 .b8 %v[16]; cvta.local.u64 %R1,%v;"
        "add.u64 %R2,%R1,8; st.u64 [%R1],%R2; ld.u64 %R3,[%R0];"
        + more
        + "ld.u64 %R4,[%R1]; st.u32 [%R4],7;"
          "ld.u32 %r0,[%R1+8]; st.u32 [%R0],%r0;");
  };
  check_pass (pass::frame_pointers, lacks (".local"), pointing (""),
              { pointing ("st.u64 [%R1],%R3;"), pointing ("st.u8 [%R1+7],0;"),
                pointing ("add.u64 %R3,%R3,%R1; st.u8 [%R3],0;"),
                pointing ("ld.u64 %R4,[%R1]; st.u64 [%R4+-8],%R3;"),
                pointing ("ld.u64 %R4,[%R1]; st.u64 [%R3],%R4;") });
}

TEST_CASE ("a region's record leaves memory, unless its address escapes")
{
  check_pass (pass::shared_data, lacks (".align 16"), gomp_test_sum,
              { sum_with ("st.u64 [%at],%data;", in_loop) }, "", as_blocks);
}

TEST_CASE ("a loop of swaps becomes a sum only if it can be nothing else")
{
  const std::string swap = "atom.cas";
  check_pass (pass::swap_loops, lacks (".cas"), gomp_test_sum,
              { sum_with ("st.u64 [%array],%old;", swap),
                sum_with ("add.f64 %sum,%sum,%sum;", swap),
                sum_with ("add.u64 %at,%at,8;", swap),
                with_edit (gomp_test_sum, "setp.ne.u64", "setp.eq.u64"),
                with_edit (gomp_test_sum, "mov.u64 %old,%found;", "") });
}

TEST_CASE ("libgomp's lock goes only if all that it guards are updates")
{
  auto locked = [] (const std::string &more) {
    return target_region (
        "ld.u64 %R1,[%R0]; call GOMP_atomic_start;"
        "ld.u32 %r0,[%R1]; add.u32 %r1,%r0,5; st.u32 [%R1],%r1;"
            + more + "call GOMP_atomic_end;",
        ".extern .func GOMP_atomic_start; .extern .func GOMP_atomic_end;");
  };
  check_pass (pass::lock_regions, lacks ("membar.cta"), locked (""),
              { locked ("st.u32 [%R1+4],0;"), locked ("st.u32 [%R1+4],%r0;") },
              ptx_piece (".visible .func GOMP_atomic_start { membar.cta; }"
                         ".visible .func GOMP_atomic_end { membar.cta; }"));
}

TEST_CASE ("a team is a lane, unless the program could tell")
{
  check_pass (pass::flat_teams, is_mapped (mapping::flat), gomp_test_sum,
              { sum_with ("st.u32 [%at],%self;", in_loop),
                sum_with ("red.add.u32 [%array],1;", at_end),
                with_edit (gomp_test_sum, "[%a1],0", "[%a1],4") });
  CHECK (rebuilt ({ gomp_test_sum }, { 90 }, { .teams = true }).traits.how
         == mapping::block);
  CHECK (rebuilt ({ gomp_test_sum }, { 61 }).traits.how == mapping::warp);
}

TEST_CASE ("a thread gets one iteration, unless the program could tell")
{
  check_pass (
      pass::virtual_threads,
      [] (auto &made) { return !made.traits.allows.threads; }, gomp_test_sum,
      { sum_with ("st.u32 [%at],%self;", in_loop),
        sum_with ("st.f64 [%at],%sum;", in_loop),
        with_edit (gomp_test_sum, "%frame; st.param.u32 [%a2],0",
                   "%frame; st.param.u32 [%a2],4") },
      "", as_blocks);
}

TEST_CASE ("a simd loop needs no warp if only its first lane has work")
{
  auto lanes_below = [] (const std::string &count) {
    return target_region ("mov.u32 %r0,%laneid; setp.lt.u32 %p0,%r0," + count
                          + "; @%p0 st.u32 [%R0],1; bar.warp.sync 0xffffffff;");
  };
  check_pass (pass::simd_width, is_mapped (mapping::block), lanes_below ("1"),
              { lanes_below ("2") }, "", { 90, {}, { pass::serial_simd } });
  check_pass (pass::serial_simd, is_mapped (mapping::block), lanes_below ("16"),
              { lanes_below ("17") });
}

TEST_CASE ("only GCC's own tests of a simd counter are taken not to overflow")
{
  /* The counter starts at %r1, and the loop has two iterations.  */
  auto loop_with_body = [] (const std::string &body) {
    return target_region (
        "ld.u32 %r1,[%R0]; mov.u32 %r0,%laneid; add.u32 %r2,%r1,%r0;"
        "add.u32 %r3,%r1,2; setp.ge.u32 %p0,%r2,%r3; @%p0 bra $end;"
        + body + "@%p1 st.u32 [%R0+8],1; $end: bar.warp.sync 0xffffffff;");
  };
  const std::string wraps = "add.u32 %r4,%r2,5; add.u32 %r5,%r1,6;"
                            "setp.lt.u32 %p1,%r4,%r5;";
  const ptx::options no_copies = { 90, {}, { pass::serial_simd } };
  CHECK (rebuilt ({ loop_with_body (wraps) }, no_copies).traits.how
         == mapping::warp);
  CHECK (rebuilt ({ with_edit (loop_with_body (wraps), "%r1,2", "%r1,1") },
                  no_copies)
             .traits.how
         == mapping::block);
}

TEST_CASE ("no path through a team's loop reads a register that it has not set")
{
  const ptx::kernel_module made = rebuilt ({ gomp_test_sum }, as_blocks);
  ptx::module again;
  again.add_piece (made.text);
  const ptx::function f = parse_function (again, again.find_visible ("k"));

  /* Whether the entry leads to a read of WHICH before any assignment.  */
  auto is_read_unset = [&] (ptx::reg which) {
    std::set<ptx::block_id> seen;
    for (std::vector<ptx::block_id> left = { 0 }; !left.empty ();)
      {
        const ptx::block &here = f.blocks[left.back ()];
        left.pop_back ();
        bool is_set = false;
        for (const ptx::instruction &each : here.code)
          {
            for (const ptx::operand &used : each.operands)
              if (!is_set && used.is (which))
                return true;
            is_set |= each.result == which;
          }
        for (ptx::block_id next : here.end.targets ())
          if (!is_set && seen.insert (next).second)
            left.push_back (next);
      }
    return false;
  };
  REQUIRE (occurrences (made.text, "barrier.sync") > 0);
  for (ptx::reg each = 1; each < f.registers.size (); each++)
    CHECK (!is_read_unset (each));
}

TEST_CASE ("a loop over rows is copied only if it starts with one iteration")
{
  auto rows_for = [] (const std::string &iterations) {
    return sum_with (
        ".reg .u32 %left, %row, %room; mov.u32 %row,0; mov.u32 %left,"
            + iterations
            + "; $row: ld.u32 %room,[%at]; and.b32 %room,%room,255;"
              "min.s32 %room,%left,%room;"
              "setp.gt.s32 %p,%room,0; @%p st.u32 [%at+4],%row;"
              "sub.u32 %left,%left,%room; add.u32 %row,%row,1;"
              "setp.lt.s32 %p,%row,100; @%p bra $row;",
        in_loop);
  };
  auto changes = [] (const std::string &source) {
    return rebuilt ({ source }).text
           != rebuilt ({ source }, { 90, {}, { pass::empty_rows } }).text;
  };
  CHECK (changes (rows_for ("1")));
  CHECK (!changes (rows_for ("2")));
}

TEST_CASE ("a lane loads once for all its turns, unless an effect comes first")
{
  auto scaled = [] (const std::string &before) {
    return sum_with (
        before + ".reg .f64 %by; ld.f64 %by,[%array+40]; mul.f64 %x,%x,%by;",
        in_loop);
  };
  auto comes_first = [] (const ptx::kernel_module &made) {
    const size_t first = made.text.find ("ld.global.f64");
    return made.text.find ("+40]", first) < made.text.find ('\n', first);
  };
  check_pass (pass::hoist, comes_first, scaled (""),
              { scaled ("st.u32 [%at],0;") });
}

TEST_CASE ("a block's updates are combined only if they come last")
{
  check_pass (pass::combine, has ("shfl.sync.bfly"), gomp_test_sum,
              { sum_with ("st.u32 [%array],0;", at_end),
                sum_with ("membar.sys;", at_end) });

  /* A thread that goes on to store makes its update first.  */
  const std::string text
      = rebuilt ({ sum_with ("setp.eq.u32 %p,%i,9; @%p st.u32 [%array],0;",
                             at_end) })
            .text;
  CHECK (occurrences (text, "shfl.sync.bfly") > 0);
  CHECK (occurrences (text, "red.global") == 2);
}

TEST_CASE ("a remainder shares a division, unless its divisor is constant")
{
  auto divided_by = [] (const std::string &divisor) {
    return plain_kernel (
        "ld.u32 %r0,[%R0]; ld.u32 %r1,[%R0+4]; div.s32 %r2,%r0," + divisor
        + "; rem.s32 %r3,%r0," + divisor
        + "; st.u32 [%R0],%r2; st.u32 [%R0+4],%r3;");
  };
  check_pass (pass::divisions,
              [] (auto &made) {
                return occurrences (made.text, "div.")
                           + occurrences (made.text, "rem.")
                       == 1;
              },
              divided_by ("%r1"), { divided_by ("7") });
}

TEST_CASE ("a lane reads a lock before it tries to take it")
{
  const std::string lock
      = target_region ("$again: atom.exch.b32 %r0,[%R0],1; setp.ne.u32 "
                       "%p0,%r0,0; @%p0 bra $again;");
  check_pass (pass::spin_locks, has ("ld.volatile"), lock,
              { with_edit (lock, "atom.exch.b32", "atom.add.u32") }, "",
              { 90, {}, { pass::results } });
}

TEST_CASE ("an argument array that is only read becomes parameters")
{
  const std::string read = "ld.u64 %R1,[%R0+16]; st.u32 [%R1],1;";
  const evidence takes_words
      = [] (auto &made) { return !made.traits.allows.array_only; };
  for (auto kernel : { plain_kernel, target_region })
    {
      check_pass (pass::arguments, takes_words, kernel (read, ""),
                  { kernel (read + "st.u64 [%R1+8],%R0;", ""),
                    kernel (read + "st.u32 [%R0],1;", ""),
                    kernel (with_edit (read, "+16", "+1024"), ""),
                    kernel (with_edit (read, "+16", "+12"), ""),
                    kernel (with_edit (read, "ld.", "ld.volatile."), "") });
      CHECK (rebuilt ({ kernel (read, "") }).traits.words
             == std::vector<uint8_t>{ 2 });
      CHECK (!takes_words (
          rebuilt ({ kernel (read, "") }, { 90 }, { .array_only = true })));
    }
}

TEST_CASE ("a word may be data if the kernel only reads 8 bytes through it")
{
  auto may_be_data = [] (const std::string &use) {
    const ptx::kernel_traits traits
        = rebuilt ({ plain_kernel ("ld.u64 %R1,[%R0]; ld.u64 %R2,[%R0+8];" + use
                                   + "st.u32 [%R1],%r1;") })
              .traits;
    CHECK (!traits.may_be_data[0]);
    return traits.may_be_data[1];
  };
  CHECK (may_be_data ("ld.u32 %r1,[%R2+4];"));
  for (const char *use :
       { "ld.u32 %r1,[%R2+8];", "ld.volatile.u32 %r1,[%R2];",
         "ld.u32 %r1,[%R2]; st.u32 [%R2],0;", "cvt.u32.u64 %r1,%R2;",
         "atom.add.u32 %r1,[%R2],1;" })
    CHECK (!may_be_data (use));
}

/* Whether the kernel BODY, whose gang is a warp, SHOWS the work of a pass.  */
static bool
changes_gang (const evidence &shows, const std::string &body,
              std::set<pass> skipped = {})
{
  const ptx_image image ({ plain_kernel (body, ".shared .u32 common;") },
                         { 90, {}, std::move (skipped) });
  CHECK (!shows (image.code.build (0, {}, false)));
  return shows (image.code.build (0, {}, true));
}

TEST_CASE ("each lane loads what the first would have sent it")
{
  const std::string body
      = "mov.u32 %r0,%tid.x; setp.ne.u32 %p0,%r0,0; @%p0 bra $join;"
        "ld.u64 %R1,[%R0]; ld.u32 %r1,[%R1];"
        "$join: bar.warp.sync 0xffffffff;"
        "shfl.sync.idx.b32 %r1,%r1,0,31,0xffffffff;"
        "ld.u64 %R2,[%R0+8]; st.u32 [%R2],%r1;";
  const evidence shows = lacks ("shfl");
  CHECK (changes_gang (shows, body));
  CHECK (!changes_gang (shows, body, { pass::broadcasts }));
  /* The first lane's earlier stores must come before the loads.  */
  const evidence waits_first = [] (auto &made) {
    return made.text.find ("bar.warp.sync") < made.text.find ("ld.global.u32");
  };
  CHECK (changes_gang (waits_first, body));
  for (auto [from, to] : { std::pair ("$join:", "st.u32 [%R1],5; $join:"),
                           { "ld.u32", "ld.volatile.u32" },
                           { "%r0,0;", "%r0,1;" },
                           { "%r1,0,31", "%r1,1,31" },
                           { "bar.warp.sync 0xffffffff;", "" },
                           { "$join:", "mov.u32 %r1,%clock; $join:" } })
    CHECK (!changes_gang (shows, with_edit (body, from, to)));
}

TEST_CASE ("gangs share a block unless they would notice")
{
  const std::string body
      = "mov.u32 %r0,%ctaid.x; ld.u64 %R1,[%R0]; st.u32 [%R1],%r0;";
  const evidence shows = [] (auto &made) { return made.traits.packs_gangs; };
  CHECK (changes_gang (shows, body));
  CHECK (changes_gang (has ("%tid.z"), body));
  CHECK (!changes_gang (shows, body, { pass::gangs }));
  for (const char *more : { "bar.sync 0;", "st.shared.u32 [common],1;",
                            "mov.u32 %r1,%tid.z; st.u32 [%R1+4],%r1;" })
    CHECK (!changes_gang (shows, body + more));
}

TEST_CASE ("the lanes of an OpenACC kernel that takes a lock are independent")
{
  const std::string attempt
      = "ld.u64 %R1,[%R0]; $again: atom.cas.b32 %r0,[%R1],0,1;"
        "setp.ne.u32 %p0,%r0,0;";
  const auto locking
      = rebuilt ({ plain_kernel (attempt + "@%p0 bra $again;") });
  CHECK (locking.traits.takes_locks);
  CHECK (has (".target sm_70") (locking));
  CHECK (has (".target sm_60") (rebuilt ({ plain_kernel (attempt) })));
}

TEST_CASE ("the lanes of a simd loop that takes a lock are independent")
{
  const std::string lock
      = "$again: atom.exch.b32 %r0,[%R0],1; setp.ne.u32 %p0,%r0,0;"
        "@%p0 bra $again;";
  auto are_independent
      = [&] (const std::string &before, const std::string &inside) {
          const ptx::kernel_module made = rebuilt ({ target_region (
              ".reg .u32 %ustmp2;" + before
                  + "mov.u32 %ustmp2,-1; mov.u32 %r1,%laneid;" + inside
                  + "mad.wide.u32 %R1,%r1,4,%R0; st.u32 [%R1+4],1;"
                    "mov.u32 %ustmp2,0; bar.warp.sync 0xffffffff;",
              ".global .u32 held; .func f { .reg .u32 %r0;"
              ".reg .u64 %R0; .reg .pred %p0;"
              "cvta.global.u64 %R0,held;"
                  + lock + "call f; }") });
          REQUIRE (made.traits.how == mapping::warp);
          return has (".target sm_70") (made);
        };
  CHECK (are_independent ("", lock));
  CHECK (are_independent ("", "call f;"));
  CHECK (!are_independent (lock, ""));
  CHECK (!are_independent ("", "atom.exch.b32 %r0,[%R0],1;"));
}

TEST_CASE ("lanes that may have spun meet at the end of a vector loop")
{
  auto barriers = [] (const std::string &work) {
    return occurrences (
        rebuilt ({ plain_kernel ("ld.u64 %R1,[%R0];" + work
                                     + "\n// joining 4;\nst.u32 [%R1],1;",
                                 ".func f { call f; }") })
            .text,
        "bar.warp.sync");
  };
  CHECK (barriers ("") == 0);
  CHECK (barriers ("call f;") == 1);
  CHECK (barriers ("$again: atom.cas.b32 %r0,[%R1],0,1;"
                   "setp.ne.u32 %p0,%r0,0; @%p0 bra $again;")
         == 1);
}

TEST_CASE ("an access is global, unless it might be of a frame")
{
  const std::string store
      = "ld.u64 %R1,[%R0]; st.u64 [%R0+8],%R2; st.u16 [%R1],1;";
  check_pass (
      pass::address_spaces, has ("st.global.u16"), plain_kernel (store),
      { plain_kernel (".local .b8 %v[8]; cvta.local.u64 %R2,%v;" + store) });
}

TEST_CASE ("a frame is in global memory if it is large, or others may reach it")
{
  auto scratch_for = [] (const std::string &size, const char *use) {
    return rebuilt ({ target_region (".local .b8 %v[" + size
                                     + "]; cvta.local.u64 %R1,%v;" + use) })
        .traits.lane_bytes;
  };
  const char *index = "ld.u64 %R2,[%R0]; add.u64 %R1,%R1,%R2; st.u32 [%R1],1;";
  CHECK (scratch_for ("1024", index) == 0);
  CHECK (scratch_for ("262144", index) == 262144);
  CHECK (scratch_for ("1024", "st.u64 [%R0],%R1;") == 1024);
}

TEST_CASE ("an update that the GPU lacks is a loop of swaps again")
{
  CHECK (has ("red.global.add.f64") (rebuilt ({ gomp_test_sum }, { 60 })));
  CHECK (has (".cas") (rebuilt ({ gomp_test_sum }, { 52 })));
  CHECK (has (".cas") (
      rebuilt ({ with_edit (gomp_test_sum, "add.f64 %x,", "mul.f64 %x,") })));
}

TEST_CASE ("the settings name passes and mappings however they are typed")
{
  auto read = [] (const char *setting, const char *value) {
    setenv (setting, value, 1);
    auto config = gomp::read_settings ("nvptx");
    unsetenv (setting);
    REQUIRE (config.ok ());
    return ptx::read_options (*config, 90);
  };
  CHECK ((*read ("GOMP_NVPTX_SKIP", " Dead_Code, hoist;libm ")).skipped
         == std::set{ pass::dead_code, pass::hoist, pass::libm });
  CHECK (!(*read ("GOMP_NVPTX_SKIP", "all")).runs (pass::prune));
  CHECK ((*read ("GOMP_NVPTX_SKIP", "all")).runs (pass::frames));
  CHECK ((*read ("GOMP_NVPTX_PRINT_AFTER", "frames"))
             .printed.contains (pass::frames));
  CHECK ((*read ("GOMP_NVPTX_MAPPING", "Warp ")).forced == mapping::warp);

  for (auto [setting, value] : { std::pair ("GOMP_NVPTX_SKIP", "frames"),
                                 { "GOMP_NVPTX_SKIP", "hoists" },
                                 { "GOMP_NVPTX_PRINT_AFTER", "parse" },
                                 { "GOMP_NVPTX_MAPPING", "lanes" } })
    {
      const auto refused = read (setting, value);
      REQUIRE (!refused.ok ());
      CHECK (std::string (refused.message ()) == containing{ setting });
      CHECK (std::string (refused.message ()) == containing{ value });
    }
}
