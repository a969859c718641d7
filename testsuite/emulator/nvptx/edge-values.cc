/* Runs instructions on edge values, to compare the emulator with hardware.

   Usage: edge-values [--verbose] < TABLE

   Each line of the table is a digest and some PTX.  This prints the table again
   with the digests that the GPU gives, or with --verbose, each single result.

   The PTX names its registers by type: %p for predicates, %h, %r and %d for 16,
   32 and 64 bits, and %f and %g for single and double precision.  It reads
   those numbered 1 to 4, which take all combinations of the edge values, and
   leaves its result in the one numbered 0.  %global and %shared are the generic
   addresses of 8 bytes of the thread's own.  */

#include "emulator/nvptx/driver/driver.h"

#include <bit>
#include <cfloat>
#include <cinttypes>
#include <cmath>
#include <cstdio>
#include <iostream>

using namespace emulator::nvptx;
using std::string;

namespace
{

constexpr unsigned block_size = 256, most_threads = 1 << 15;
/* A thread's result and operands, each in a 64-bit cell.  */
constexpr unsigned cells_per_thread = 5;

using values = std::vector<uint64_t>;

values
integers (int width)
{
  values all
      = { 0, 1, 2, 3, 7, 8, 15, 16, 31, 32, 33, 64, 127, 255, 256, 0x1f05 };
  const uint64_t top = uint64_t (1) << (width - 1);
  for (uint64_t value :
       { top, top - 1, top + 1, -1UL, -2UL, -129UL, 0x0123456789abcdefUL,
         0xfedcba9876543211UL, 0xffffffUL, 0x1000001UL, 0x20000000000001UL })
    all.push_back (value & (2 * top - 1));
  return all;
}

template <typename Real, typename Bits>
values
reals ()
{
  using limits = std::numeric_limits<Real>;
  values all = { std::bit_cast<Bits> (limits::quiet_NaN ()) };
  for (Real value : std::initializer_list<Real>{
           0, limits::denorm_min (), limits::min () / 2, limits::min (),
           Real (1e-40), 0.5, 1, 1 + limits::epsilon (), 2.5, Real (1) / 3,
           65535.5, 0x1p31, 0x1p32, 0x1p63, limits::max (),
           limits::infinity () })
    for (Real signed_value : { value, -value })
      all.push_back (std::bit_cast<Bits> (signed_value));
  return all;
}

const struct register_class
{
  string name, type;
  values edges;
} classes[] = { { "%p", ".pred", { 0, 1 } },
                { "%h", ".b16", integers (16) },
                { "%r", ".b32", integers (32) },
                { "%d", ".b64", integers (64) },
                { "%f", ".f32", reals<float, uint32_t> () },
                { "%g", ".f64", reals<double, uint64_t> () } };

/* The class of the register of PTX with this NUMBER, or null.  */
const register_class *
class_of (const string &ptx, unsigned number)
{
  for (const register_class &c : classes)
    if (ptx.find (c.name + std::to_string (number)) != ptx.npos)
      return &c;
  return nullptr;
}

/* Fills the register of class C that has this NUMBER.  */
string
load_text (const register_class &c, unsigned number)
{
  const string name = c.name + std::to_string (number);
  const string cell = ", [%global+" + std::to_string (8 * number) + "];\n";
  return &c == classes
             ? "ld.b32 %r5" + cell + "setp.ne.b32 " + name + ", %r5, 0;\n"
             : "ld" + c.type + " " + name + cell;
}

string
kernel_text (const string &ptx, size_t index)
{
  string text = ".visible .entry k" + std::to_string (index) + R"(
    (.param .u64 cells)
    {
      .shared .b64 own[256];
      .reg .u64 %global, %shared;
      .reg .u32 %thread, %block;
      ld.param.u64 %global, [cells];
      cvta.shared.u64 %shared, own;
      mov.u32 %thread, %tid.x;
      mov.u32 %block, %ctaid.x;
      mad.wide.u32 %shared, %thread, 8, %shared;
      mad.lo.u32 %thread, %block, 256, %thread;
      mad.wide.u32 %global, %thread, 40, %global;
)";
  for (const register_class &c : classes)
    text += ".reg " + c.type + " " + c.name + "<6>;\n";
  for (unsigned n = 1; const register_class *c = class_of (ptx, n); n++)
    text += load_text (*c, n);
  const register_class *result = class_of (ptx, 0);
  return text + ptx + "\nst.b64 [%global], 0;\n"
         + (result == classes
                ? "@%p0 st.b64 [%global], 1"
                : "st" + result->type + " [%global], " + result->name + "0")
         + ";\n}\n";
}

/* Where there are too many combinations, this takes a spread of them.  */
values
operands_for (const string &ptx)
{
  uint64_t combinations = 1;
  for (unsigned n = 1; const register_class *c = class_of (ptx, n); n++)
    combinations *= c->edges.size ();
  const uint64_t stride = combinations > most_threads ? 10007 : 1;
  const size_t threads
      = (std::min<uint64_t> (combinations, most_threads) + block_size - 1)
        / block_size * block_size;

  values cells (threads * cells_per_thread);
  for (unsigned n = 1, period = 1; const auto *c = class_of (ptx, n); n++)
    {
      for (size_t thread = 0; thread < threads; thread++)
        cells[thread * cells_per_thread + n]
            = c->edges[thread * stride / period % c->edges.size ()];
      period *= c->edges.size ();
    }
  return cells;
}

/* PTX does not say which NaN an instruction gives.  */
uint64_t
canonical (uint64_t bits, const register_class &c)
{
  const bool nan
      = c.name == "%f"
            ? std::isnan (std::bit_cast<float> (uint32_t (bits)))
            : c.name == "%g" && std::isnan (std::bit_cast<double> (bits));
  return nan ? c.edges[0] : bits;
}

void
check (CUresult result, const string &what)
{
  if (!result)
    return;
  const char *reason = "unknown error";
  cuGetErrorString (result, &reason);
  fprintf (stderr, "edge-values: %s: %s\n", what.c_str (), reason);
  exit (1);
}

values
run (CUmodule module, const string &ptx, size_t index, CUdeviceptr memory)
{
  values cells = operands_for (ptx);
  const size_t size = cells.size () * sizeof cells[0];
  const string name = "k" + std::to_string (index);
  CUfunction kernel;
  void *arguments[] = { &memory };
  check (cuModuleGetFunction (&kernel, module, name.c_str ()), ptx);
  check (cuMemcpyHtoD_v2 (memory, cells.data (), size), ptx);
  check (cuLaunchKernel (kernel, cells.size () / cells_per_thread / block_size,
                         1, 1, block_size, 1, 1, 0, nullptr, arguments,
                         nullptr),
         ptx);
  check (cuMemcpyDtoH_v2 (cells.data (), memory, size), ptx);
  return cells;
}

void
print (const string &ptx, const values &cells, bool verbose)
{
  const register_class &result = *class_of (ptx, 0);
  uint64_t digest = 0;
  for (size_t n = 0; n < cells.size (); n += cells_per_thread)
    {
      const uint64_t bits = canonical (cells[n], result);
      digest = (digest ^ digest >> 29 ^ bits) * 0x9e3779b97f4a7c15 + 1;
      if (verbose)
        printf ("%s\t%" PRIx64 " %" PRIx64 " %" PRIx64 " %" PRIx64 "\t%" PRIx64
                "\n",
                ptx.c_str (), cells[n + 1], cells[n + 2], cells[n + 3],
                cells[n + 4], bits);
    }
  if (!verbose)
    printf ("%08" PRIx64 " %s\n", digest >> 32, ptx.c_str ());
}

} // namespace

int
main (int argc, char **argv)
{
  const bool verbose = argc == 2 && argv[1] == string ("--verbose");
  if (argc != 1 + verbose)
    {
      fputs ("Usage: edge-values [--verbose] < TABLE\n", stderr);
      return 2;
    }

  std::vector<string> table;
  string text = ".version 7.0\n.target sm_80\n.address_size 64\n";
  for (string digest, ptx;
       std::cin >> digest >> std::ws && std::getline (std::cin, ptx);
       table.push_back (ptx))
    if (class_of (ptx, 0))
      text += kernel_text (ptx, table.size ());
    else
      check (CUDA_ERROR_INVALID_VALUE, ptx + " has no result");

  CUcontext context;
  CUmodule module;
  CUdeviceptr memory;
  check (cuInit (0), "starting the driver");
  check (cuCtxCreate_v2 (&context, 0, 0), "opening the GPU");
  check (cuModuleLoadData (&module, text.c_str ()), "loading the table");
  check (cuMemAlloc_v2 (&memory,
                        sizeof (uint64_t) * cells_per_thread * most_threads),
         "allocating");
  for (size_t n = 0; n < table.size (); n++)
    print (table[n], run (module, table[n], n, memory), verbose);
}
