/* Examples of the scalar and control instructions; bench.h has the notation. */

#include "testsuite/emulator/gcn/bench.h"

#include <doctest/doctest.h>

using namespace emulator;
using namespace emulator::gcn;

TEST_CASE ("instructions: constants")
{
  check_examples (R"(
s_mov_b32 s0, 64 | | s0=64
s_mov_b32 s0, 0x12345678 | s1=7 | s0=0x12345678 s1=7
s_mov_b32 s0, -4.0 | | s0=-4f
s_mov_b64 s[0:1], -16 | | S0=-16
s_mov_b64 s[0:1], 0.5 | | S0=0.5d
s_mov_b64 s[0:1], 0x80000000 | | S0=0x80000000
s_mov_b32 s0, src_scc | scc=1 | s0=1
s_mov_b64 s[0:1], src_shared_base | | S0=0x1000000000000
s_movk_i32 s0, 0x8000 | | s0=-32768
v_add_f64 v[0:1], 0, 1.0 | | V0=1d
v_cvt_f32_f64 v0, 0x40240000 | | v0=10f
v_add_f16 v0, 0.5, v1 | v1=2h | v0=2.5h
)");
}

TEST_CASE ("instructions: scalar arithmetic")
{
  check_examples (R"(
s_add_u32 s0, s1, s2 | s1=-1 s2=3 | s0=2 scc=1
s_add_u32 s0, s1, s2 | s1=0x7fffffff s2=1 scc=1 | s0=0x80000000 scc=0
s_add_i32 s0, s1, s2 | s1=0x7fffffff s2=1 | s0=0x80000000 scc=1
s_add_i32 s0, s1, s2 | s1=-1 s2=3 | s0=2 scc=0
s_addc_u32 s0, s1, s2 | s1=-1 s2=0 scc=1 | s0=0 scc=1
s_addc_u32 s0, s1, s2 | s1=4 s2=5 scc=1 | s0=10 scc=0
s_sub_u32 s0, s1, s2 | s1=2 s2=3 | s0=-1 scc=1
s_sub_i32 s0, s1, s2 | s1=0x80000000 s2=1 | s0=0x7fffffff scc=1
s_subb_u32 s0, s1, s2 | s1=5 s2=5 scc=1 | s0=-1 scc=1
s_subb_u32 s0, s1, s2 | s1=0 s2=-1 scc=1 | s0=0 scc=1
s_subb_u32 s0, s1, s2 | s1=6 s2=5 scc=1 | s0=0 scc=0
s_addk_i32 s0, 0xfffe | s0=5 | s0=3
s_mulk_i32 s0, 0xfffe | s0=5 | s0=-10
s_mul_i32 s0, s1, s2 | s1=0x10001 s2=0x10000 scc=1 | s0=0x10000 scc=1
s_mul_hi_u32 s0, s1, s2 | s1=-1 s2=4 | s0=3
s_mul_hi_i32 s0, s1, s2 | s1=-1 s2=4 | s0=-1
s_min_i32 s0, s1, s2 | s1=-1 s2=4 | s0=-1 scc=1
s_min_u32 s0, s1, s2 | s1=-1 s2=4 | s0=4 scc=0
s_max_i32 s0, s1, s2 | s1=-1 s2=4 | s0=4 scc=0
s_max_u32 s0, s1, s2 | s1=-1 s2=4 | s0=-1 scc=1
s_abs_i32 s0, s1 | s1=-7 | s0=7 scc=1
s_sext_i32_i8 s0, s1 | s1=0x180 | s0=-128
s_sext_i32_i16 s0, s1 | s1=0x17fff | s0=32767
s_cselect_b32 s0, 1, 2 | scc=1 | s0=1
s_cselect_b64 s[0:1], 1, -2 | | S0=-2
)");
}

TEST_CASE ("instructions: scalar bits")
{
  check_examples (R"(
s_not_b32 s0, -1 | scc=1 | s0=0 scc=0
s_not_b64 s[0:1], s[2:3] | S2=0xffffffff | S0=0xffffffff00000000 scc=1
s_and_b32 s0, 12, 10 | | s0=8 scc=1
s_or_b32 s0, 12, 10 | | s0=14
s_xor_b32 s0, 12, 10 | | s0=6
s_andn2_b32 s0, 12, 10 | | s0=4
s_orn2_b32 s0, 12, 10 | | s0=-3
s_nand_b32 s0, 12, 10 | | s0=-9
s_nor_b32 s0, 12, 10 | | s0=-15
s_xnor_b32 s0, 12, 10 | | s0=-7
s_and_b64 s[0:1], s[2:3], -2 | S2=0x100000001 | S0=0x100000000 scc=1
s_or_b64 s[0:1], -16, 10 | | S0=-6
s_xor_b64 s[0:1], -1, 10 | | S0=-11
s_andn2_b64 s[0:1], -1, 10 | | S0=-11
s_orn2_b64 s[0:1], 12, 10 | | S0=-3
s_nand_b64 s[0:1], 12, 10 | | S0=-9
s_nor_b64 s[0:1], 12, 10 | | S0=-15
s_xnor_b64 s[0:1], 12, 10 | | S0=-7
s_lshl_b32 s0, 3, 33 | | s0=6
s_lshl_b64 s[0:1], 3, 33 | | S0=0x600000000
s_lshr_b32 s0, -1, 28 | | s0=15
s_lshr_b64 s[0:1], -1, 60 | | S0=15
s_ashr_i32 s0, -16, 2 | | s0=-4
s_ashr_i64 s[0:1], s[2:3], 62 | S2=0x8000000000000000 | S0=-2
s_bfm_b32 s0, 4, 8 | | s0=0xf00
s_bfm_b64 s[0:1], 4, 40 | | S0=0xf0000000000
s_bfe_u32 s0, s1, 0x80004 | s1=0x1f83 | s0=0xf8
s_bfe_i32 s0, s1, 0x80004 | s1=0x1f83 | s0=-8
s_bfe_u64 s[0:1], -1, 0x280004 | | S0=0xffffffffff
s_bfe_i64 s[0:1], s[2:3], 0x200000 | S2=0x80000000 | S0=0xffffffff80000000
s_brev_b32 s0, 6 | | s0=0x60000000
s_brev_b64 s[0:1], 6 | | S0=0x6000000000000000
s_bcnt0_i32_b32 s0, 7 | | s0=29
s_bcnt0_i32_b64 s0, 7 | | s0=61
s_bcnt1_i32_b32 s0, -2 | | s0=31 scc=1
s_bcnt1_i32_b64 s0, -2 | s1=9 | s0=63 s1=9
s_ff0_i32_b32 s0, 7 | | s0=3
s_ff0_i32_b64 s0, -1 | | s0=-1
s_ff1_i32_b32 s0, 0 | | s0=-1
s_ff1_i32_b64 s0, s[2:3] | S2=0x600000000 | s0=33
s_flbit_i32_b32 s0, 1 | | s0=31
s_flbit_i32_b64 s0, 0 | | s0=-1
s_flbit_i32 s0, -2 | | s0=31
s_flbit_i32 s0, -1 | | s0=-1
s_flbit_i32_i64 s0, 2 | | s0=62
s_and_saveexec_b64 s[0:1], 12 | exec=10 | S0=10 exec=8 scc=1
s_or_saveexec_b64 s[0:1], 12 | exec=10 | S0=10 exec=14
s_xor_saveexec_b64 s[0:1], 10 | exec=10 | S0=10 exec=0 scc=0
s_andn2_saveexec_b64 s[0:1], 12 | exec=10 | S0=10 exec=4
)");
}

TEST_CASE ("instructions: scalar comparisons")
{
  /* Each relation's results for less, equal and greater.  */
  std::string table;
  for (const char *r : { "eq010", "lg101", "gt001", "ge011", "lt100", "le110" })
    for (int n = 0; n < 3; n++)
      table += format ("s_cmp_%.2s_i32 s0, 0 | s0=%d | scc=%c\n", r, n - 1,
                       r[2 + n])
               + format ("s_cmpk_%.2s_i32 s0, 0xffff | s0=%d | scc=%c\n", r,
                         n - 2, r[2 + n])
               + format ("s_cmp_%.2s_u32 s0, s1 | s0=%u s1=%u | scc=%c\n", r,
                         0x7fffffffU + n, 0x80000000, r[2 + n])
               + format ("s_cmpk_%.2s_u32 s0, 0xffff | s0=%d | scc=%c\n", r,
                         0xfffe + n, r[2 + n]);
  check_examples (table + R"(
s_cmp_eq_u64 s[0:1], 0 | S0=0x100000000 scc=1 | scc=0
s_cmp_lg_u64 s[0:1], 0 | S0=0x100000000 | scc=1
s_bitcmp0_b32 4, 1 | | scc=1
s_bitcmp1_b32 4, 34 | | scc=1
s_bitcmp0_b64 4, 34 | | scc=1
s_bitcmp1_b64 -1, 40 | | scc=1
)");
}

TEST_CASE ("instructions: control")
{
  check_examples (R"(
s_branch 1; s_mov_b32 s0, 1 | s0=0 | s0=0
s_cbranch_scc0 1; s_mov_b32 s0, 1 | s0=0 | s0=0
s_cbranch_scc0 1; s_mov_b32 s0, 1 | s0=0 scc=1 | s0=1
s_cbranch_vccz 1; s_mov_b32 s0, 1 | s0=0 vcc=0x100000000 | s0=1
s_cbranch_vccnz 1; s_mov_b32 s0, 1 | s0=0 vcc=0x100000000 | s0=0
s_cbranch_execz 1; s_mov_b32 s0, 1 | s0=0 exec=0 | s0=0
s_cbranch_execnz 1; s_mov_b32 s0, 1 | s0=0 exec=0 | s0=1
s_add_u32 s0, s0, 1; s_cmp_lt_u32 s0, s1; s_cbranch_scc1 -3 | s0=0 s1=9999 | s0=9999
s_getpc_b64 s[2:3]; s_nop 0; s_getpc_b64 s[4:5]; s_sub_u32 s0, s4, s2 | | s0=8
s_getpc_b64 s[2:3]; s_add_u32 s2, s2, 12; s_setpc_b64 s[2:3]; s_trap 2 | s0=0 | s0=0
s_getpc_b64 s[2:3]; s_add_u32 s4, s2, 16; s_mov_b32 s5, s3; s_swappc_b64 s[4:5], s[4:5]; s_trap 2; s_sub_u32 s0, s4, s2 | | s0=12
s_trap 3; s_sleep 1; s_barrier; s_waitcnt 0; buffer_wbinvl1_vol; s_mov_b32 s0, 1 | | s0=1
s_memrealtime s[2:3]; s_cmp_lg_u64 s[2:3], 0 | S2=0 | scc=1
)");
}
