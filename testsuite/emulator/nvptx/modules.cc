/* Links, and the resources of kernels.  */

#include "testsuite/emulator/nvptx/kernel.h"

using namespace test;

static constexpr CUjit_option max_registers{ 0 };
static constexpr CUfunction_attribute static_shared_size{ 1 },
    max_dynamic_shared_size{ 8 };

/* Links PIECES for at most REGISTERS, and gives the entry "probe".  If that
   fails, gives null and the LOG.  */
static CUfunction
link (const std::vector<std::string> &pieces, uintptr_t registers = 0,
      std::string *log = nullptr)
{
  open_gpu ();
  char buffer[200];
  CUjit_option options[] = { max_registers, CU_JIT_ERROR_LOG_BUFFER,
                             CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES };
  void *values[] = { reinterpret_cast<void *> (registers), buffer,
                     reinterpret_cast<void *> (sizeof buffer) };
  CUlinkState state;
  REQUIRE (cuLinkCreate_v2 (3, options, values, &state) == CUDA_SUCCESS);
  for (std::string piece : pieces)
    REQUIRE (cuLinkAddData_v2 (state, CU_JIT_INPUT_PTX, piece.data (),
                               piece.size () + 1, nullptr, 0, nullptr, nullptr)
             == CUDA_SUCCESS);

  void *image;
  CUmodule module;
  CUfunction entry = nullptr;
  if (!cuLinkComplete (state, &image, nullptr)
      && !cuModuleLoadData (&module, image))
    cuModuleGetFunction (&entry, module, "probe");
  if (log)
    *log = buffer;
  cuLinkDestroy (state);
  return entry;
}

static int
attribute (CUfunction function, CUfunction_attribute which)
{
  int value = -1;
  cuFuncGetAttribute (&value, which, function);
  return value;
}

static int
occupancy (CUfunction function, int threads, size_t shared_bytes)
{
  int blocks = -1;
  cuOccupancyMaxActiveBlocksPerMultiprocessor (&blocks, function, threads,
                                               shared_bytes);
  return blocks;
}

TEST_CASE ("threads link at once, and each piece keeps its own names")
{
  const kernel k{
    "call (%r0), get; ld.u32 %r1, [own]; add.u32 %r0, %r0, %r1;"
    "st.u32 [%mine], %r0;",
    ".extern .func (.reg .u32 r) get (); .global .u32 own = 100;"
  };
  in_threads (4, [&] (int n) {
    const std::string library
        = ".version 6.0\n.global .u32 own = " + std::to_string (n)
          + "; .visible .func (.reg .u32 r) get () { ld.u32 r, [own]; }";
    CHECK (k.run (link ({ k.text (), library })) == words (32, 100 + n));
  });
}

TEST_CASE ("a link fails for a function that is called and never defined")
{
  std::string log;
  const kernel k{ "call absent;", ".extern .func absent ();" };
  CHECK (!link ({ k.text () }, 0, &log));
  CHECK (log == containing{ "Undefined reference to 'absent'" });
}

TEST_CASE ("a link fails for a fault in code that never runs")
{
  std::string log;
  const kernel k{ "", ".func idle () { .reg .b32 a; mov.b64 a, 0; }" };
  CHECK (!link ({ k.text () }, 0, &log));
  CHECK (log == containing{ "'a' has the wrong type in idle" });
}

TEST_CASE ("a kernel needs all the shared memory that it can reach")
{
  const char *declarations = R"(
    .shared .u8 near[1000];
    .shared .u8 unused[40000];
    .func far () { .shared .u8 inner[30000]; }
    .global .u64 table = far;)";
  const std::string body = "exit; mov.u64 %d0, near; mov.u64 %d0, table;";
  CHECK (attribute (kernel{ body, declarations }.load (), static_shared_size)
         == 31000);

  std::string log;
  const kernel greedy{ body + "mov.u64 %d0, unused;", declarations };
  CHECK (!link ({ greedy.text () }, 0, &log));
  CHECK (log == containing{ "'probe' uses too much shared data" });
}

TEST_CASE ("more than 48 KiB of shared memory must be asked for")
{
  const kernel k{ .body = "st.shared.u32 [a+65532], 3;"
                          "ld.shared.u32 %r0, [a+65532]; st.u32 [%mine], %r0;",
                  .declarations = ".extern .shared .u32 a[];",
                  .shared_bytes = 65536 };
  k.fault (CUDA_ERROR_INVALID_VALUE);
  CUfunction function = k.load ();
  CHECK (cuFuncSetAttribute (function, max_dynamic_shared_size, 1 << 20)
         == CUDA_ERROR_INVALID_VALUE);
  CHECK (cuFuncSetAttribute (function, max_dynamic_shared_size, 65536)
         == CUDA_SUCCESS);
  CHECK (k.run (function) == words (32, 3));
}

TEST_CASE ("registers and shared memory limit occupancy")
{
  const std::string text = kernel{}.text ();
  CHECK (occupancy (link ({ text }), 256, 0) == 4);
  CUfunction lean = link ({ text }, 32);
  CHECK (attribute (lean, CU_FUNC_ATTRIBUTE_NUM_REGS) == 32);
  CHECK (occupancy (lean, 256, 0) == 8);
  CHECK (occupancy (lean, 256, 32 << 10) == 3);
  CHECK (occupancy (lean, 256, 64 << 10) == 0);
}
