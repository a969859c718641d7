/* What hardware may let pass, and the emulator reports.  */

#include "testsuite/emulator/nvptx/kernel.h"

using namespace test;

static void
check_fault (const kernel &k, CUresult result, const char *reason)
{
  const std::string report = k.fault (result);
  CHECK (report == containing{ reason });
  CHECK (report == containing{ "in kernel probe" });
}

TEST_CASE ("an access outside an allocation is a fault")
{
  const CUresult bad = CUDA_ERROR_ILLEGAL_ADDRESS;
  check_fault ({ "st.u32 [%mine+4], 1;" }, bad,
               "at offset 128 of an allocation of 128 bytes");
  check_fault ({ "ld.u32 %r0, [%mine+-4];" }, bad,
               "4 bytes before an allocation");
  check_fault ({ "mov.u64 %d0, 0; ld.u32 %r0, [%d0];" }, bad, "a null pointer");
  static int on_host;
  check_fault (
      { "ld.u32 %r0, [" + std::to_string (uintptr_t (&on_host)) + "];" }, bad,
      "not a device address");
  check_fault ({ "st.shared.u32 [a+8], 1;", ".shared .u32 a[2];" }, bad,
               "at offset 8 of 8 bytes of shared memory");
  check_fault ({ .body = "st.shared.u32 [a+64], 1;",
                 .declarations = ".extern .shared .u32 a[];",
                 .shared_bytes = 64 },
               bad, "at offset 64 of 64 bytes of shared memory");
  check_fault ({ ".local .u32 a[2]; st.local.u32 [a+8], 1;" }, bad,
               "beyond the thread's frames");
  check_fault ({ "cvta.const.u64 %d0, a; st.u32 [%d0], 1;", ".const .u32 a;" },
               bad, "constant memory");
}

TEST_CASE ("freed memory cannot be used")
{
  const char *heap = R"(
    .extern .func (.param .u64 r) malloc (.param .u64 a);
    .extern .func free (.param .u64 a);)";
  const std::string freed = "call (%d0), malloc, (8); call free, (%d0);";
  check_fault ({ freed + "ld.u32 %r0, [%d0];", heap, 1, 1 },
               CUDA_ERROR_ILLEGAL_ADDRESS, "cannot read 4 bytes");
  check_fault ({ freed + "call free, (%d0);", heap, 1, 1 },
               CUDA_ERROR_ILLEGAL_ADDRESS, "malloc has no block there");
}

TEST_CASE ("a misaligned access is a fault")
{
  for (const char *body :
       { "ld.u32 %r0, [%out+2];", "st.v2.u32 [%out+4], {%id, %id};",
         "atom.add.u64 %d0, [%out+4], 1;" })
    check_fault ({ body }, CUDA_ERROR_MISALIGNED_ADDRESS, "misaligned");
}

TEST_CASE ("an access to the wrong state space is a fault")
{
  const CUresult bad = CUDA_ERROR_INVALID_ADDRESS_SPACE;
  check_fault ({ "cvta.shared.u64 %d0, a; cvta.to.global.u64 %d0, %d0;"
                 "ld.global.u32 %r0, [%d0];",
                 ".shared .u32 a;" },
               bad, "not one of the instruction's state space");
  check_fault ({ ".local .u32 a; cvta.local.u64 %d0, a;"
                 "atom.add.u32 %r0, [%d0], 1;" },
               bad, "cannot use local memory");
}

TEST_CASE ("a shuffle needs its source lane and its own")
{
  const CUresult bad = CUDA_ERROR_ILLEGAL_INSTRUCTION;
  check_fault ({ "setp.ge.u32 %p0, %id, 16; @%p0 exit;"
                 "shfl.sync.down.b32 %r0, %id, 1, 31, -1;" },
               bad, "lane 15 shuffles from lane 16");
  check_fault ({ "shfl.sync.idx.b32 %r0, %id, 0, 31, 0xffff;" }, bad,
               "not in its own member mask");
}

TEST_CASE ("a barrier that cannot complete is a fault")
{
  check_fault ({ "bar.sync 1, 96;", "", 1, 64 }, CUDA_ERROR_LAUNCH_TIMEOUT,
               "barrier 1 has 2 of the 3 warps");
  check_fault ({ "setp.eq.u32 %p0, %id, 0; @%p0 barrier.sync 0;"
                 "bar.warp.sync -1;" },
               CUDA_ERROR_LAUNCH_TIMEOUT, "no thread of the block can go on");
  check_fault ({ "bar.sync 0, 48;" }, CUDA_ERROR_ILLEGAL_INSTRUCTION,
               "count whole warps");
}

TEST_CASE ("a warp cannot be divided at an aligned barrier")
{
  for (const std::string barrier : { "bar.sync 0;", "barrier.sync.aligned 0;" })
    check_fault ({ "setp.eq.u32 %p0, %id, 0; @%p0 bra other;" + barrier
                   + "exit; other: barrier.sync 0;" },
                 CUDA_ERROR_ILLEGAL_INSTRUCTION, "the same aligned barrier");
}

TEST_CASE ("an instruction that is not emulated is named when it is reached")
{
  check_fault ({ "pmevent 1;" }, CUDA_ERROR_ILLEGAL_INSTRUCTION,
               "not emulated: pmevent 1");
  CHECK (kernel{ "st.u32 [%mine], 1; exit; pmevent 1;" }.run ()
         == words (32, 1));
}

TEST_CASE ("calls need a function and a stack")
{
  check_fault ({ "shape: .callprototype _ (); call %out, shape;" },
               CUDA_ERROR_INVALID_PC, "no function of the module is there");
  check_fault ({ "call again;", ".func again () { call again; }" },
               CUDA_ERROR_ILLEGAL_ADDRESS, "too deep");
}

TEST_CASE ("a fault names the thread and the statement")
{
  CHECK (
      kernel{ "setp.eq.u32 %p0, %id, 100; @%p0 st.u8 [%out+-1], 0;", "", 2, 64 }
          .fault (CUDA_ERROR_ILLEGAL_ADDRESS)
      == containing{ "block (1,0,0), thread (36,0,0)\n"
                     "  in probe, at @%p0 st.u8 [%out+-1], 0" });
}

TEST_CASE ("a trap ends the kernel without a word")
{
  CHECK (kernel{ "trap;" }.fault (CUDA_ERROR_LAUNCH_FAILED) == "");
}

TEST_CASE ("fresh registers, local memory and shared memory hold junk")
{
  for (const std::string read : { "", "ld.shared.u32 %r7, [a];",
                                  ".local .u32 b; ld.local.u32 %r7, [b];" })
    CHECK (kernel{ read + "st.u32 [%mine], %r7;", ".shared .u32 a;" }.run ()
           == words (32, 0xa5a5a5a5));
}
