/* The statements of a body.  Each is a pattern of scope.h.  A pattern names its
   own variables without digits, so it hides none that an expression reads.  */

#include "testsuite/generator/scope.h"

#include <algorithm>
#include <span>

namespace generator
{

namespace
{

struct statement
{
  unsigned needs;
  spelling pattern;
};

// clang-format off
const statement control_flow[] = {
  { 0, { "if ($c) {\n$B}\n", "if ($c) then\n$Bend if\n" } },
  { 0, { "if ($c) {\n$B} else {\n$B}\n", "if ($c) then\n$Belse\n$Bend if\n" } },
  { 0, { "for (int m = $(3|$k); m > 0; m--) {\nMIX ($v, m);\n$B}\n",
         "block\ninteger :: m\ndo m = $(3|$k), 1, -1\nMIX($v, m)\n$Bend do\nend block\n" } },
  { 0, { "for (int m = 0; m < 9; m++) {\nif ($c) $(break|continue);\nMIX ($v, $e + m);\n}\n",
         "block\ninteger :: m\ndo m = 0, 8\nif ($c) $(exit|cycle)\nMIX($v, $e + m)\nend do\nend block\n" } },
  /* The loop may not run, and then what it divides by may be zero.  */
  { 0, { "{\nlong d = $(($w & 3)|$w % 5);\nfor (int m = 0; m < d; m++) MIX_WIDE ($u, $u $(/|%) d + input[256 / d - 1]);\n}\n",
         "block\ninteger(8) :: d, m\nd = mod ($w, 5_8)\ndo m = 1, d\nMIX_WIDE($u, $u / d + input(256 / d - 1))\nend do\nend block\n" } },
  { 0, { "{\n$(long|unsigned long) d = $($w|$e|$b) ?: 1;\nfor (int m = $k; m >= 0; m--) MIX_WIDE ($u, (long) (($w + m) $(/|%) d) >> 4);\n}\n",
         "block\ninteger(8) :: d, m\nd = $($w|$e|$b)\nif (d == 0) d = 1\ndo m = 0, $k\nMIX_WIDE($u, ($w + m) / d)\nend do\nend block\n" } },
  /* Variables that trade places, and a value that outlives its loop.  */
  { 0, { "{\nint x = $e, y = $e, z = 0;\nfor (int m = $k; m > 0; m--) {\nz = x, x = y, y = z;\nif ($c) y = m;\n}\nMIX ($v, x - 2 * y + 3 * z);\n}\n",
         "block\ninteger :: x, y, z, m\nx = $e; y = $e; z = 0\ndo m = 1, $k\nz = x; x = y; y = z\nif ($c) y = m\nend do\nMIX($v, x - 2 * y + 3 * z + m)\nend block\n" } },
  { 0, { "switch ($k) {\ncase 0:\nMIX ($v, $e);\ncase 1:\ncase 5: {\n$B}\nbreak;\ncase 2:\nMIX ($v, 9);\nbreak;\ncase 3:\nMIX_WIDE ($u, $w);\ncase 6:\nMIX ($v, 1);\n}\n",
         "select case ($k)\ncase (0)\nMIX($v, $e)\ncase (1, 5)\n$Bcase (2:3)\nMIX_WIDE($u, $w)\nend select\n" } },
  /* A loop with two entries.  */
  { 0, { "{\n__label__ top, middle;\nint m = $k;\nif ($c) goto middle;\ntop: MIX ($v, $e);\nmiddle: MIX_WIDE ($u, $v);\nif (m-- > 0) goto top;\n}\n", nullptr } },
};

const statement frames[] = {
  { 0, { "{\n$(int|long|double|float) a[8];\nfor (int m = 0; m < 8; m++) a[m] = $e - m;\na[$k] = $e;\n$BMIX ($v, (int) (a[$k] - a[3]));\n}\n",
         "block\n$(integer|integer(8)|real(8)|real) :: a(0:7)\ninteger :: m\ndo m = 0, 7\na(m) = $e - m\nend do\na($k) = $e\n$BMIX($v, int (a($k) - a(3)))\nend block\n" } },
  { 0, { "{\n$(signed char|short) a[$(8|11|70)] = { 1, 2, 3 };\na[$k] = $b;\nMIX ($v, a[$k] + a[1]);\n}\n",
         "block\ninteger($(1|2)) :: a(0:$(7|10|69))\na = 3\na($k) = $b\nMIX($v, sum (int (a(1:7:2))) + a($k))\nend block\n" } },
  { 0, { "{\nint x = $e, y = $e, *p = $c ? &x : &y;\n*p = $e;\nMIX ($v, x - y);\n}\n",
         "block\ninteger, target :: x, y\ninteger, pointer :: p\nx = $e; y = $e; p => x\nif ($c) p => y\np = $e\nMIX($v, x - y)\nend block\n" } },
  /* A pointer to the frame or to global memory.  */
  { outputs, { "{\nlong x = $w, *p = $c ? &x : &out[$o];\n*p += $e;\nMIX_WIDE ($u, x + out[$o]);\n}\n", nullptr } },
  { 0, { "{\nint a[8] = { $e, $e };\nconst int *p = $c ? a : input;\nMIX ($v, p[$k]);\n}\n", nullptr } },
  /* Addresses that are stored, compared, or pass through an integer.  */
  { 0, { "{\nstruct { int x, y, *volatile p; } s = { $e, $e, &s.x };\n$(||if ($c) s.p = &s.y;\n)*s.p += $b;\nMIX ($v, s.x - s.y);\n}\n", nullptr } },
  { 0, { "{\nint x = $e, y = $e, *$(|volatile) p[2] = { &x, &y };\n*p[$e & 1] = $e;\nMIX ($v, x + 2 * y + (p[$e & 1] == &x));\n}\n", nullptr } },
  { 0, { "{\nint a[8] = { $e };\nvolatile unsigned long at = (unsigned long) a ^ 64;\n((int *) (at ^ 64))[$k] = $e;\nMIX ($v, a[0] + a[$k]);\n}\n", nullptr } },
  { 0, { "{\nint a[8];\nfor (int *p = a; p != a + 8; p++) *p = $e + (p - a);\nfor (int *p = a + $k; p > a; p--) MIX ($v, p[-1]);\n}\n", nullptr } },
  { 0, { "{\n_Alignas ($(16|32|64)) char a[5] = { 1 };\nvolatile unsigned long at = (unsigned long) a;\nMIX ($v, (int) (at & 7) + a[$e & 3]);\n}\n", nullptr } },
  { 0, { "{\nvolatile $(int|long|short|double) x = $b;\nx = x + $b;\n$BMIX ($v, (int) x);\n}\n",
         "block\ninteger, volatile :: x\nx = $e\nx = x + $b\n$BMIX($v, x)\nend block\n" } },
  { 0, { "{\nstruct mixed x = { $b, $w, $b, { $e, $e, $e } }, y = x;\ny.parts[$k % 3] = $e;\nif ($c) x = $(y|turned (y));\nMIX_WIDE ($u, x.tag + x.wide + (long) x.real + x.parts[$k % 3]);\n}\n",
         "block\ntype(mixed) :: x, y\nx = mixed ($b, $w, $b, [$e, $e, $e])\ny = x\ny%parts(1 + mod ($k, 3)) = $e\nif ($c) x = $(y|turned (y))\nMIX_WIDE($u, x%tag + x%wide + int (x%number) + x%parts(1 + mod ($k, 3)))\nend block\n" } },
  { 0, { "{\n$(|volatile) union pun x = { .wide = $w };\nx.$(bytes[$k]|bytes[5]|halves[$k / 2]|halves[1]|words[1]) = $b;\nMIX_WIDE ($u, x.$(wide >> 8|words[$e & 1]|words[0]|halves[2]|bytes[1]));\n}\n",
         "block\ninteger(1) :: bytes(0:7)\nbytes = transfer ($w, bytes)\nbytes($k) = $b\nMIX_WIDE($u, shifta (transfer (bytes, 0_8), 8))\nend block\n" } },
  { 0, { "{\n$(|volatile) union pun x;\nx.$(real = $w + 0.5|floats[0] = x.floats[1] = $e + 0.5f);\nMIX_WIDE ($u, x.$(wide >> 12|words[1]|halves[3]));\n}\n",
         "MIX_WIDE($u, shifta (transfer ($w + 0.5d0, 0_8), 12))\n" } },
  { 0, { "{\nlong x = $w;\nchar a[16] = { 0 };\nmemcpy (a + $k, &x, $(8|3|$k));\nmemmove (a + 1, a, $k);\nmemcpy (&x, a + 2, 8);\nMIX_WIDE ($u, x >> 8);\n}\n",
         "block\ninteger :: a(0:7), b(2, 4)\na = $e; a($k) = $e\na(1:7) = a(0:6)\nb = reshape (a, [2, 4])\nMIX($v, maxval (b(2, :)) + count (a > 0) + maxloc (a, 1))\nend block\n" } },
  { 0, { "{\nstruct { int low : 5; unsigned middle : 11; long high : 30; } x = { $t, $k, $e };\nx.middle += $k;\nMIX ($v, x.low + x.middle + (int) x.high);\n}\n", nullptr } },
  { 0, { "{\n_Complex $(float|double) x = $b + $b * 1.0fi;\nx *= $b - $t * 1.0fi;\nMIX ($v, (int) (__real__ x - 2 * __imag__ x));\n}\n",
         "block\ncomplex($(4|8)) :: x\nx = cmplx ($b, $b)\nx = x * cmplx ($b, $t)\nMIX($v, int (x%re - 2 * x%im))\nend block\n" } },
  { thread, { "{\nint n = $k + 1, a[n];\nfor (int m = 0; m < n; m++) a[m] = $e + m;\n$BMIX ($v, a[$k % n]);\n}\n",
              "MIX($v, automatic_sum ($k + 1, $e))\n" } },
  { thread, { "{\nint *a = malloc (8 * sizeof *a);\nfor (int m = 0; m < 8; m++) a[m] = $e + m;\nMIX ($v, a[$k]);\nfree (a);\n}\n",
              "block\ninteger, allocatable :: a(:)\nallocate (a(0:7 + $k))\na = $e; a($k) = $e\nMIX($v, a($k))\nend block\n" } },
};

const statement plain_calls[] = {
  { 0, { "{\nint x = $G ($e, $w, input);\nMIX ($v, x);\n}\n",
         "block\ninteger :: x\nx = $G ($e, $w, input)\nMIX($v, x)\nend block\n" } },
};

const statement calls[] = {
  { 0, { "{\nint a[8] = { $e, $e };\nint x = $F ($e, $w, input, a);\nMIX ($v, x + a[$k]);\n}\n",
         "block\ninteger :: a(0:7), x\na = $e\nx = $F ($e, $w, input, a)\nMIX($v, x + a($k))\nend block\n" } },
  { 0, { "{\nint a[8] = { $e }, x = 0;\nint (*$(|volatile) f) (int, long, const int *, int *) = $c ? $F : $F;\nx = f ($e, $w, input, a);\nMIX ($v, x + a[$k]);\n}\n", nullptr } },
  { 0, { "{\nint x = $e, y = descend ($e & 3, &x);\nMIX ($v, x + y);\n}\n",
         "block\ninteger :: x, y\nx = $e\ny = descend (iand ($e, 3), x)\nMIX($v, x + y)\nend block\n" } },
  { 0, { "{\nint x = $e, y = $e;\nadd_twice (&x, $(&x|&y|$c ? &x : &y));\nMIX ($v, x - y);\n}\n",
         "block\ninteger :: a(3, 4)\na = $e; a(2, 3) = $e\ncall add_neighbours (a($(2, :|:, 3)))\nMIX($v, a(2, 3) + a(2, 4) + a(3, 3))\nend block\n" } },
  { 0, { "{\nint a[8] = { $e, $e };\n*larger (&a[$k], &a[1]) = $e;\nMIX ($v, a[0] - a[1]);\n}\n", nullptr } },
};

/* "same" points where "out" does.  */
const statement memory[] = {
  { outputs, { "out[$o] += $w;\n", "out($o) = out($o) + $w\n" } },
  { outputs, { "out_real[$o] += $e * 0.25;\n", "out_real($o) = out_real($o) + $e * 0.25d0\n" } },
  { outputs, { "out_byte[$o] ^= $b;\n", "out_byte($o) = ieor (out_byte($o), int ($b, 1))\n" } },
  { outputs, { "MIX_WIDE ($u, out[$o]);\nsame[$o] += $e;\nMIX_WIDE ($u, out[$o]);\n", nullptr } },
  { outputs, { "for (int m = $k; m > 0; m--) {\nMIX_WIDE ($u, same[$o]);\nif ($c) out[$o] += m;\n}\n", nullptr } },
  { outputs, { "MIX_WIDE ($u, out[$o]);\n(($(char|volatile char) *) &same[$o])[$k % 5] = $b;\nMIX_WIDE ($u, out[$o]);\n", nullptr } },
};

/* Each range of the tallies has one operator, so order does not matter.  */
const statement atomic_updates[] = {
  { outputs | atomics, { "$1 atomic\ntally[$(0|$k)] $(+|-)= $e;\n",
                         "block\ninteger :: m, x\nm = $(0|$k); x = $e\n$1 atomic\ntally(m) = tally(m) $(+|-) x\nend block\n" } },
  { outputs | atomics, { "$1 atomic\ncounts[$(0|$k)]$(++|--| += $b);\n",
                         "block\ninteger :: m\nm = $(0|$k)\n$1 atomic\ncounts(m) = counts(m) + 1\nend block\n" } },
  { outputs | atomics, { "$1 atomic\n$(tally|counts)[8 + $(0|$k)] ^= $e;\n",
                         "block\ninteger :: m, x\nm = 8 + $(0|$k); x = $e\n$1 atomic\ncounts(m) = ieor (counts(m), x)\nend block\n" } },
  { outputs | atomics, { "$1 atomic\ncounts[16 + $k] |= 1 << ($e & 15);\n",
                         "block\ninteger :: m, x\nm = 16 + $k; x = $e\n$1 atomic\ncounts(m) = max (counts(m), x)\nend block\n" } },
  { outputs | atomics, { "$1 atomic\nsums[$(0|$k)] $(+|-)= $e * 0.5;\n",
                         "block\ninteger :: m, x\nm = $(0|$k); x = $e\n$1 atomic\nsums(m) = sums(m) + x * 0.5d0\nend block\n" } },
  { outputs | atomics, { "$1 atomic\nfloat_sums[$(0|$k)] += (float) $t;\n",
                         "block\ninteger :: m\nreal :: x\nm = $(0|$k); x = $t\n$1 atomic\nfloat_sums(m) = float_sums(m) + x\nend block\n" } },
  /* Each ticket must be given out once.  */
  { outputs | atomics, { "{\nint x;\n$1 atomic capture\nx = counts[24]++;\n$1 atomic\ntally[16] += x % 1009 * (x % 7);\n}\n",
                         "block\ninteger :: x\n$1 atomic capture\nx = counts(24)\ncounts(24) = counts(24) + 1\n$1 end atomic\nx = mod (x, 1009) * mod (x, 7)\n$1 atomic\ntally(16) = tally(16) + x\nend block\n" } },
  { outputs | atomics, { "{\ndouble x;\n$1 atomic capture\nx = sums[8] += 1;\n$1 atomic\nsums[9] += (long) x % 1009;\n}\n",
                         "block\nreal(8) :: x\n$1 atomic capture\nsums(8) = sums(8) + 1\nx = sums(8)\n$1 end atomic\nx = mod (int (x), 1009)\n$1 atomic\nsums(9) = sums(9) + x\nend block\n" } },
  /* The driver adds the value that is left in tally 31 to tally 30.  */
  { outputs | atomics, { "{\nlong x, y = $e;\n$1 atomic capture\n{ x = tally[31]; tally[31] = y; }\n$1 atomic\ntally[30] += x;\n}\n",
                         "block\ninteger(8) :: x, y\ny = $e\n$1 atomic capture\nx = tally(31)\ntally(31) = y\n$1 end atomic\n$1 atomic\ntally(30) = tally(30) + x\nend block\n" } },
  /* A thread must see its own update.  */
  { outputs | atomics, { "{\nlong x;\n$1 atomic\nout[$o] += $e;\n$1 atomic read\nx = same[$o];\nMIX_WIDE ($u, x);\n}\n",
                         "block\ninteger(8) :: x\nx = $e\n$1 atomic\nout($o) = out($o) + x\n$1 atomic read\nx = out($o)\nMIX_WIDE($u, x)\nend block\n" } },
  { outputs | atomics | thread, { "$1 atomic\n((unsigned char *) out_byte)[$o] += $b;\n", nullptr } },
  { outputs | atomics | thread, { "{\nlong x = $w;\n$1 atomic compare\nif (tally[17] < x) { tally[17] = x; }\n}\n", nullptr } },
  /* No atomic instruction works on local memory.  */
  { atomics | thread, { "{\n$(int|long|double|float|short) a[2] = { $b, $b };\n$1 atomic\na[$(0|$e & 1)] += $b;\nMIX ($v, (int) (a[0] + 2 * a[1]));\n}\n",
                        "block\n$(integer|real(8)) :: x\ninteger :: y\nx = $b; y = $b\n$1 atomic\nx = x + y\nMIX($v, int (x))\nend block\n" } },
};

/* GCC's critical sections exclude the threads of all teams.  */
const statement openmp_constructs[] = {
  { outputs | thread, { "$omp critical\n{\ntally[24] += $e;\ntally[25] ^= $w;\n}\n",
                        "$omp critical\ntally(24) = tally(24) + $e\ntally(25) = ieor (tally(25), $w)\n$omp end critical\n" } },
  { outputs | thread, { "if ($c) {\n$omp critical (named)\ntally[27] += ++tally[26] % 13;\n}\n",
                        "if ($c) then\n$omp critical (named)\ntally(26) = tally(26) + 1\ntally(27) = tally(27) + mod (tally(26), 13_8)\n$omp end critical (named)\nend if\n" } },
  { thread, { "MIX ($v, $(omp_get_thread_num () < omp_get_num_threads ()|omp_get_team_num () < omp_get_num_teams ()|omp_get_level ()|omp_get_num_threads () <= omp_get_thread_limit ()|omp_get_team_size (omp_get_level ()) == omp_get_num_threads ()));\n",
              "MIX($v, $(omp_get_thread_num () / omp_get_num_threads ()|omp_get_team_num () / omp_get_num_teams ()|omp_get_level ()|omp_get_ancestor_thread_num (omp_get_level ()) - omp_get_thread_num ()))\n" } },
  { lanes, { "{\n$(int|long|double) s = $b;\nint n = $($k|3|32|$b + 64);\n$omp simd reduction(+: s)$(| safelen(4)| simdlen(8))\nfor (int m = 0; m < n; m++) s += input[m] + $b;\nMIX_WIDE ($u, (long) s);\n}\n",
             "block\n$(integer|real(8)) :: s\ninteger :: m, n\ns = $b; n = $($k|3|32|$b + 64)\n$omp simd reduction(+: s)$(| safelen(4))\ndo m = 0, n - 1\ns = s + input(m) + $b\nend do\nMIX_WIDE($u, int (s, 8))\nend block\n" } },
  { lanes, { "{\nint x, y = $e, m, n = $($k + 1|32|33|$b + 65);\n$omp simd lastprivate(x)\nfor (m = 0; m < n; m++) x = input[m] + y;\nMIX ($v, x + m);\n}\n",
             "block\ninteger :: x, m, n\nn = $($k + 1|32|33|$b + 65)\n$omp simd lastprivate(x)\ndo m = 1, n\nx = input(m) + $e\nend do\nMIX($v, x + m)\nend block\n" } },
  { lanes, { "{\nint a[40], t[2];\n$omp simd private(t)\nfor (int m = 39; m >= 0; m--) {\nt[0] = $e, t[1] = m;\nadd_twice (&t[m & 1], &t[1]);\na[m] = t[0] - t[1];\n}\nMIX ($v, a[$k * 5]);\n}\n",
             "block\ninteger :: a(0:39), t(2), m\n$omp simd private(t)\ndo m = 39, 0, -1\nt(1) = $e; t(2) = m\ncall add_neighbours (t)\na(m) = t(2)\nend do\nMIX($v, a($k * 5))\nend block\n" } },
  /* These are short enough for one lane to run.  */
  { lanes, { "{\n$(int|long|double|float) a[16] = { 0 }, s = $b;\nint y = $b, n = $(2|3|4|16|$k);\n$omp simd\nfor (int m = 0; m < n; m++) if ((input[m] + y) & 1) a[m] = m - y;\nfor (int r = $k; r > 0; r--) {\n$omp simd reduction(+: s)\nfor (int m = 0; m < n; m++) s += a[m] += r;\nif (s > 0) y++;\n}\nMIX ($v, (int) (s + a[$k]) + y);\n}\n",
             "block\n$(integer|real(8)) :: a(16), s\ninteger :: m, n, r, y\na = 0; s = $b; y = $b; n = $(2|3|4|16|$k)\n$omp simd\ndo m = 1, n\nif (iand (input(m) + y, 1) == 1) a(m) = m - y\nend do\ndo r = 1, $k\n$omp simd reduction(+: s)\ndo m = 1, n\na(m) = a(m) + r\ns = s + a(m)\nend do\nif (s > 0) y = y + 1\nend do\nMIX($v, int (s + a(1 + $k)) + y)\nend block\n" } },
  /* GCC loses the lanes' stores to an array that it can keep in registers.  */
  { lanes, { "{\nint x, y = $b, most = $b, t[2];\nvolatile int a[8] = { 0 };\n$omp simd private(t) lastprivate(x) reduction(max: most)\nfor (int m = $(1|4|7); m >= 0; m--) {\nt[0] = input[m] + y, t[1] = m;\nadd_twice (&t[m & 1], &t[1]);\nx = a[m] = t[0] - t[1];\nmost = x > most ? x : most;\n}\nMIX ($v, x + most + a[$k]);\n}\n",
             "block\ninteger :: x, y, most, m\ny = $b; most = $b\n$omp simd lastprivate(x) reduction(max: most)\ndo m = $(1|4|7), 0, -1\nx = input(m) + y\nmost = max (most, x)\nend do\nMIX($v, x + most)\nend block\n" } },
  { lanes, { "MIX ($v, lane_sum (input, $b + 64));\n", "MIX($v, lane_sum (input, $b + 64))\n" } },
};

const statement parallel_regions[] = {
  { forks, { "MIX ($v, forking_sum (input, $b + 64));\n", "MIX($v, forking_sum (input, $b + 64))\n" } },
  { forks, { "{\nint s = $b, n = $b + 64;\n$omp parallel$P\nshared_sum (input, n, &s);\nMIX ($v, s);\n}\n",
             "block\ninteger :: s, n\ns = $b; n = $b + 64\n$omp parallel$P\ncall shared_sum (input, n, s)\n$omp end parallel\nMIX($v, s)\nend block\n" } },
  /* The threads' numbers are those below their count.  */
  { forks, { "{\nint s = 0, t = 0;\n$omp parallel reduction(+: s, t)$P\n{\ns += 2 * omp_get_thread_num () + 1 - omp_get_num_threads ();\nt += omp_get_thread_num () == 0;\n}\nMIX ($v, s + t);\n}\n",
             "block\ninteger :: s\ns = 0\n$omp parallel reduction(+: s)$P\ns = s + 2 * omp_get_thread_num () + 1 - omp_get_num_threads ()\n$omp end parallel\nMIX($v, s)\nend block\n" } },
  /* Each thread changes a variable in its neighbour's frame.  */
  { forks, { "{\nint *slots[64], bad = 0;\n$omp parallel num_threads($(2|7|33|64)) reduction(+: bad)\n{\nint me = omp_get_thread_num (), n = omp_get_num_threads (), mine = me;\nslots[me] = &mine;\n$omp barrier\n*slots[(me + 1) % n] += 100 * me;\n$omp barrier\nbad += mine != me + 100 * ((me + n - 1) % n);\n}\nMIX ($v, bad);\n}\n", nullptr } },
  { forks, { "{\nint bad = 0, wanted = $e;\n$omp parallel reduction(+: bad)$P\n{\nint x, a[3];\n$omp single copyprivate(x, a)\nx = a[2] = wanted;\nbad += x != wanted || a[2] != wanted;\n}\nMIX ($v, bad);\n}\n",
             "block\ninteger :: bad, wanted, x\nbad = 0; wanted = $e\n$omp parallel private(x) reduction(+: bad)$P\n$omp single\nx = wanted\n$omp end single copyprivate(x)\nif (x /= wanted) bad = bad + 1\n$omp end parallel\nMIX($v, bad)\nend block\n" } },
  /* A sum by halves, as CUDA programs write it.  */
  { forks, { "{\nint a[64];\n$omp parallel$P\n{\nint me = omp_get_thread_num (), n = omp_get_num_threads ();\nfor (int m = me; m < 64; m += n) a[m] = input[m] + $b;\nfor (int half = 32; half; half /= 2) {\n$omp barrier\nfor (int m = me; m < half; m += n) a[m] += a[m + half];\n}\n}\nMIX ($v, a[0]);\n}\n",
             "block\ninteger :: a(0:63), m, level\n$omp parallel private(m, level)$P\ndo m = omp_get_thread_num (), 63, omp_get_num_threads ()\na(m) = input(m) + $b\nend do\ndo level = 5, 0, -1\n$omp barrier\ndo m = omp_get_thread_num (), 2**level - 1, omp_get_num_threads ()\na(m) = a(m) + a(m + 2**level)\nend do\nend do\n$omp end parallel\nMIX($v, a(0))\nend block\n" } },
  /* Two static loops of one length give a thread the same iterations.  */
  { forks, { "{\nint a[70], s = 0;\n$omp parallel$P\n{\n$omp for schedule(static) nowait\nfor (int m = 0; m < 70; m++) a[m] = input[m] + omp_get_thread_num ();\n$omp for schedule(static) reduction(+: s)\nfor (int m = 0; m < 70; m++) s += a[m] - omp_get_thread_num ();\n}\nMIX ($v, s);\n}\n",
             "block\ninteger :: a(70), s, m\ns = 0\n$omp parallel$P\n$omp do schedule(static)\ndo m = 1, 70\na(m) = input(m) + omp_get_thread_num ()\nend do\n$omp end do nowait\n$omp do schedule(static) reduction(+: s)\ndo m = 1, 70\ns = s + a(m) - omp_get_thread_num ()\nend do\n$omp end parallel\nMIX($v, s)\nend block\n" } },
  { forks, { "{\nint s = 0;\nomp_lock_t lock;\nomp_init_lock (&lock);\n$omp parallel for$P$S\nfor (int m = 0; m < $(5|40); m++) {\n$(omp_set_lock (&lock)|while (!omp_test_lock (&lock)));\ns += input[m];\nomp_unset_lock (&lock);\n}\nomp_destroy_lock (&lock);\nMIX ($v, s);\n}\n",
             "block\ninteger :: s, m\ninteger(omp_lock_kind) :: lock\ns = 0\ncall omp_init_lock (lock)\n$omp parallel do$P$S\ndo m = 1, $(5|40)\ncall omp_set_lock (lock)\ns = s + input(m)\ncall omp_unset_lock (lock)\nend do\ncall omp_destroy_lock (lock)\nMIX($v, s)\nend block\n" } },
  /* The last thread passes a value to the first, which spins.  */
  { forks, { "{\nint ready = 0, x = 0, y = 0;\n$omp parallel$P\n{\nif (omp_get_thread_num () == omp_get_num_threads () - 1) {\nx = $e;\n$omp atomic write release\nready = 1;\n}\nif (omp_get_thread_num () == 0) {\nfor (int seen = 0; !seen;) {\n$omp atomic read$(| acquire)\nseen = ready;\n}\n$omp flush\ny = x;\n}\n}\nMIX ($v, y);\n}\n", nullptr } },
  { forks, { "{\nint s = $e;\n$omp parallel for ordered$P$S\nfor (int m = 0; m < $(3|37); m++) {\n$omp ordered\nMIX (s, input[m]);\n}\nMIX ($v, s);\n}\n",
             "block\ninteger :: s, m\ns = $e\n$omp parallel do ordered$P$S\ndo m = 1, $(3|37)\n$omp ordered\nMIX(s, input(m))\n$omp end ordered\nend do\nMIX($v, s)\nend block\n" } },
  { forks, { "{\nint s = 0, a[40];\n$omp parallel for reduction(inscan, +: s)$P\nfor (int m = 0; m < 40; m++) {\ns += input[m];\n$omp scan inclusive(s)\na[m] = s;\n}\nMIX ($v, s + a[$k * 5]);\n}\n", nullptr } },
  { forks, { "{\nint x = -1;\n$omp parallel for lastprivate(conditional: x)$P\nfor (int m = 0; m < 50; m++) if (input[m] % 5 == 1) x = m;\nMIX ($v, x);\n}\n", nullptr } },
  { forks, { "{\nint s = 0;\n$omp parallel$P\n$omp single\n{\nint a[4];\nfor (int m = 0; m < 4; m++) {\n$omp task shared(a)\na[m] = input[m] + $b;\n}\n$omp taskwait\ns = a[0] + a[1] - a[2] + a[3];\n}\nMIX ($v, s);\n}\n",
             "block\ninteger :: a(8), m\n$omp parallel$P\n$omp single\n$omp taskloop shared(a) grainsize(3)\ndo m = 1, 8\na(m) = input(m) + $b\nend do\n$omp end single\n$omp end parallel\nMIX($v, a(1 + $k))\nend block\n" } },
  /* Each thread starts with the team's value, and changes only its copy.  */
  { forks, { "{\nint x = $e, a[3] = { x, x, x }, first = x, bad = 0;\n$omp parallel firstprivate(x, a) reduction(+: bad)$P\n{\nint me = omp_get_thread_num ();\nx += me, a[me % 3] -= me;\n$omp barrier\nbad += x + a[me % 3] != 2 * first;\n}\nMIX ($v, bad + x + a[1]);\n}\n", nullptr } },
  /* The team's code between regions must run once.  */
  { forks, { "{\nint x = $b;\nfor (int m = $e & 3; m >= 0; m--) {\nx = 2 * x + 1;\n$omp parallel$P\n$omp $(single|master|single nowait)\nx += m;\n}\nMIX ($v, x);\n}\n",
             "block\ninteger :: x, m\nx = $b\ndo m = 0, iand ($e, 3)\nx = 2 * x + 1\n$omp parallel$P\n$omp master\nx = x + m\n$omp end master\n$omp end parallel\nend do\nMIX($v, x)\nend block\n" } },
};

const statement openacc_routines[] = {
  { lanes, { "{\nint x = lane_sum (input, $b + 64);\nMIX ($v, x);\n}\n",
             "block\ninteger :: x\nx = lane_sum (input, $b + 64)\nMIX($v, x)\nend block\n" } },
  { forks | lanes, { "{\nint x = forking_sum (input, $b + 64);\nMIX ($v, x);\n}\n",
                     "block\ninteger :: x\nx = forking_sum (input, $b + 64)\nMIX($v, x)\nend block\n" } },
};

const statement arithmetic[] = {
  { 0, { "MIX ($v, $e);\n", "MIX($v, $e)\n" } },
  { 0, { "MIX_WIDE ($u, $w);\n", "MIX_WIDE($u, $w)\n" } },
  { 0, { "$u = $w;\n", "$u = $w\n" } },
};
// clang-format on

std::span<const statement>
choose_kind (program &p, const scope &s)
{
  if (s.statement_depth == 0)
    return p.percent (70) ? std::span<const statement> (arithmetic) : memory;
  if (!p.openacc && s.grants (forks) && p.percent (35))
    return parallel_regions;
  using kind = std::span<const statement>;
  if (p.percent (33))
    return s.grants (frameless) ? plain_calls
           : p.percent (70)     ? kind (frames)
           : p.percent (80)     ? kind (calls)
                                : plain_calls;
  return p.one_of<kind> (
      { arithmetic, arithmetic, control_flow, control_flow, memory,
        atomic_updates, atomic_updates,
        p.openacc ? kind (openacc_routines) : openmp_constructs });
}

} // namespace

string
statements (program &p, const scope &outer, int most)
{
  scope s = outer;
  s.statement_depth = std::max (s.statement_depth - 1, 0);
  string text;
  for (long wanted = p.between (1, most); wanted;)
    if (const statement &chosen = p.one_in (choose_kind (p, outer));
        p.spell (chosen.pattern) && s.grants (chosen.needs))
      {
        string sentinel = p.directive ("");
        sentinel.resize (sentinel.size () - 2);
        s.expression_depth = p.one_of ({ 0, 1, 1, 2 });
        text += expand (p, s, chosen.pattern, { sentinel });
        wanted--;
      }
  return text;
}

string
callee (program &p, const scope &caller, bool takes_array)
{
  scope s;
  s.values = { { "v0", narrow_bits, false }, { "u0", wide_bits, true } };
  s.arrays = { { "input", 256 }, { "a0", 8 } };
  s.narrow = s.iteration = "v0";
  s.wide = "u0";
  s.statement_depth = caller.statement_depth;
  /* The callee would need the caller's parameters for a parallel region.  */
  s.permissions = caller.permissions
                  & (p.openacc ? ieee : ~(outputs | forks | frameless));

  string name = p.global_name ("callee");
  string text = expand (
      p, s,
      { "$2\n"
        "static $(|inline|__attribute__ ((noinline))|__attribute__ ((noipa))) "
        "int\n"
        "$1 (int v0, long u0, const int *input$3)\n"
        "{\n$4$Ba0[$k] = $e;\nif ($c) return $e;\nMIX (v0, (int) (u0 % "
        "9973));\n"
        "return v0;\n}\n\n",
        "integer function $1 (v0, u0, input$3)\n$2\n"
        "$(|!GCC$5 attributes noinline :: $1\n)"
        "integer, value :: v0\ninteger(8), value :: u0\n"
        "integer :: input(0:$(|255))\n$4"
        "$Ba0($k) = $e\nMIX(v0, int (mod (u0, 9973_8)))\n$1 = v0\n"
        "end function\n\n" },
      { name,
        p.openacc   ? p.directive ("routine seq")
        : p.fortran ? p.directive ("declare target")
                    : "",
        takes_array ? p.spell ({ ", int *a0", ", a0" }) : "",
        expand (p, s,
                takes_array ? spelling{ "", "integer :: a0(0:$(|7))\n" }
                            : spelling{ "int a0[8] = { v0, 7 };\n",
                                        "integer :: a0(0:7)\na0 = v0\n" }),
        "$" });
  p.callees += text;
  return name;
}

} // namespace generator
