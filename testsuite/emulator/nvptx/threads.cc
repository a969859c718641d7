/* How lanes, warps and blocks take turns.  */

#include "testsuite/emulator/nvptx/kernel.h"

#include <set>

using namespace test;

TEST_CASE ("lanes meet again after a branch and after a loop")
{
  const kernel k{ R"(
    mov.u32 %r0, 0;
    and.b32 %r1, %id, 1;
    setp.eq.u32 %p0, %r1, 0;
    @%p0 bra joined;
  again:
    add.u32 %r0, %r0, 1;
    setp.lt.u32 %p0, %r0, %id;
    @%p0 bra again;
  joined:
    activemask.b32 %r1;
    add.u32 %r0, %r0, %r1;
    st.u32 [%mine], %r0;)" };
  CHECK (k.run () == tabulate (32, [] (unsigned n) { return n % 2 * n - 1; }));
}

TEST_CASE ("lanes of a warp make a plain update in lockstep")
{
  const kernel k{ "ld.u32 %r0, [%out]; add.u32 %r0, %r0, 1;"
                  "st.u32 [%out], %r0;" };
  CHECK (k.run ()[0] == 1);
}

TEST_CASE ("a lock is passed among lanes, warps and blocks")
{
  const kernel k{ R"(
  wait:
    atom.cas.b32 %r0, [lock], 0, 1;
    setp.ne.u32 %p0, %r0, 0;
    @%p0 nanosleep.u32 20;
    @%p0 bra wait;
    ld.volatile.u32 %r0, [%out];
    add.u32 %r0, %r0, 1;
    st.volatile.u32 [%out], %r0;
    membar.gl;
    atom.exch.b32 %r0, [lock], 0;)",
                  ".global .u32 lock;", 3, 70 };
  CHECK (k.run ()[0] == 210);
}

TEST_CASE ("divided lanes meet at a barrier that is not aligned")
{
  const kernel k{ R"(
    mov.u32 %r0, cells;
    mad.lo.u32 %r1, %id, 4, %r0;
    st.shared.u32 [%r1], %id;
    setp.lt.u32 %p0, %id, 40;
    @%p0 bra other;
    barrier.red.popc.u32 %r3, 0, %p0;
    bra joined;
  other:
    barrier.red.popc.u32 %r3, 0, %p0;
  joined:
    mad.lo.s32 %r1, %id, -4, %r0;
    ld.shared.u32 %r2, [%r1+396];
    mad.lo.u32 %r2, %r3, 1000, %r2;
    st.u32 [%mine], %r2;)",
                  ".shared .u32 cells[100];", 1, 100 };
  CHECK (k.run () == tabulate (100, [] (unsigned n) { return 40099 - n; }));
}

TEST_CASE ("a warp that arrives at a barrier goes on")
{
  const kernel k{ R"(
    setp.lt.u32 %p0, %id, 32;
    @%p0 bra consume;
    st.shared.u32 [cell], 7;
    barrier.arrive 1, 64;
    barrier.sync 2, 64;
    exit;
  consume:
    barrier.sync 1, 64;
    ld.shared.u32 %r0, [cell];
    st.u32 [%mine], %r0;
    barrier.arrive 2, 64;)",
                  ".shared .u32 cell;", 1, 64 };
  CHECK (k.run () == tabulate (64, [] (unsigned n) { return n < 32 ? 7 : 0; }));
}

TEST_CASE ("a barrier for the whole block does not wait for threads that exit")
{
  const kernel k{ "setp.ge.u32 %p0, %id, 5; @%p0 exit; barrier.sync 0;"
                  "st.u32 [%mine], 1;",
                  "", 1, 96 };
  CHECK (k.run () == tabulate (96, [] (unsigned n) { return n < 5; }));
}

TEST_CASE ("each lane has its own local memory in each call")
{
  const kernel k{ "call (%r0), sum, (%id); st.u32 [%mine], %r0;", R"(
    .func (.reg .u32 %total) sum (.reg .u32 %n)
    {
      .local .u32 kept;
      .reg .pred %done;
      mov.u32 %total, 0;
      setp.eq.u32 %done, %n, 0;
      @%done ret;
      st.local.u32 [kept], %n;
      sub.u32 %n, %n, 1;
      call (%total), sum, (%n);
      ld.local.u32 %n, [kept];
      add.u32 %total, %total, %n;
    })" };
  CHECK (k.run ()
         == tabulate (32, [] (unsigned n) { return n * (n + 1) / 2; }));
}

/* Gives the tickets that the threads draw, by thread.  */
static std::string
order_for (unsigned seed, unsigned blocks, unsigned threads)
{
  return in_child ([&] {
           setenv ("GOMP_EMULATOR_SEED", std::to_string (seed).c_str (), 1);
           const kernel k{ "atom.add.u32 %r0, [next], 1; st.u32 [%mine], %r0;",
                           ".global .u32 next;", blocks, threads };
           const words tickets = k.run ();
           for (size_t n = 0; n < tickets.size (); n += threads > 32 ? 32 : 1)
             printf ("%u ", threads > 32 ? tickets[n] / 32 : tickets[n]);
         })
      .output;
}

TEST_CASE ("a seed varies the order of lanes, of warps and of blocks")
{
  for (auto [blocks, threads] : { std::pair (1, 4), { 1, 128 }, { 4, 1 } })
    {
      CHECK (order_for (0, blocks, threads) == "0 1 2 3 ");
      CHECK (order_for (5, blocks, threads) == order_for (5, blocks, threads));
      std::set<std::string> orders;
      for (unsigned seed = 1; seed <= 40; seed++)
        orders.insert (order_for (seed, blocks, threads));
      CHECK (orders.size () > 2);
    }
}
