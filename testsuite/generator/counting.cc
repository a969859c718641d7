/* OpenMP regions whose raw results depend on the numbers of teams and threads.
   Each is checked against the limits that it set or the counts that it read,
   and records only the verdict.  The last has a result that only one thread
   finds.  */

#include "testsuite/generator/scope.h"

namespace generator
{

namespace
{

/* A private variable carries a value from each iteration to the next.  A static
   schedule gives each thread at most one stretch of the loop.  So the host
   finds how far the output can be explained from each fresh start, and the
   driver counts the starts that it takes to explain it all.  */
void
add_carried_state (program &p, const scope &s)
{
  static const spelling steps[] = {
    { "if (codes[i] != -9999) state = input[codes[i]];\nshown = state;\n",
      "if (codes(i) /= -9999) state = input(codes(i))\nshown = state\n" },
    { "state += amounts[i];\nshown = state / width;\n",
      "state = state + amounts(i)\nshown = state / width\n" },
    { "state = (state * 75 + 74) % 65537;\nshown = state $(+ codes[i]|>> 9);\n",
      "state = mod (state * 75 + 74, 65537)\nshown = state / $(1|512)\n" },
    { "shown = state;\nif (codes[i] > state) state = codes[i];\n",
      "shown = state\nstate = max (state, codes(i))\n" },
  };
  long teams = p.between (1, 4), threads = p.one_of ({ 1, 3, 8, 8, 33 });
  string step = expand (p, s, p.one_in (steps));
  p.regions += expand (p, s,
                       { R"({
int codes[$1], amounts[$1], trail[$1], reach[$1];
int n = opaque ($1), width = opaque (200), state = 1;
for (int i = 0; i < n; i++) {
codes[i] = i % $(2|3) ? -9999 : input[i & 255] & 255;
amounts[i] = $(100|50 + (i & 31));
}
$omp target teams distribute parallel for num_teams($2) thread_limit($3) $(|dist_schedule(static) )schedule(static) firstprivate(state)
for (int i = 0; i < n; i++) {
int shown;
$4trail[i] = shown;
}
for (int first = 0; first < n; first++) {
int i, shown;
for (i = first, state = 1; i < n; i++) {
$4if (trail[i] != shown) break;
}
reach[first] = i;
}
record_stretches (reach, n, $2 * $3);
}
)",
                         R"(block
integer, dimension(0:$1 - 1) :: codes, amounts, trail, reach
integer :: n, width, state, shown, i, first
n = opaque ($1_8); width = opaque (200_8); state = 1
do i = 0, n - 1
codes(i) = merge (iand (input(iand (i, 255)), 255), -9999, mod (i, $(2|3)) == 0)
amounts(i) = $(100|50 + iand (i, 31))
end do
$omp target teams distribute parallel do num_teams($2) thread_limit($3) schedule(static) firstprivate(state) private(shown)
do i = 0, n - 1
$4trail(i) = shown
end do
do first = 0, n - 1
state = 1
do i = first, n - 1
$4if (trail(i) /= shown) exit
end do
reach(first) = i
end do
call record_stretches (reach, n, $2 * $3)
end block
)" },
                       { p.literal (p.between (200, 2500)), p.literal (teams),
                         p.literal (threads), step });
}

/* A static schedule gives each thread one block of a loop whose length is a
   multiple of their number, so each block may have bins of its own.  Regions
   with the same clauses are taken to get the same number of threads.  */
void
add_owned_bins (program &p, const scope &s)
{
  p.regions += expand (
      p, s,
      { R"({
int bins[4 * $1] = { 0 }, threads = 0, length = opaque ($2);
$omp target teams distribute parallel for num_teams(1) thread_limit($1) map(tofrom: threads)
for (int i = 0; i < 1; i++) threads = omp_get_num_threads ();
int n = threads * length, total = 0;
$omp target teams distribute parallel for num_teams(1) thread_limit($1) schedule(static)
for (int i = 0; i < n; i++) bins[i / length * 4 + (input[i & 255] & 3)]++;
for (int i = 0; i < 4 * $1; i++) total += bins[i];
record (n - total);
}
)",
        R"(block
integer :: bins(0:4 * $1 - 1), threads, length, n, i, m
bins = 0; threads = 0; length = opaque ($2_8)
$omp target teams distribute parallel do num_teams(1) thread_limit($1) map(tofrom: threads)
do i = 1, 1
threads = omp_get_num_threads ()
end do
n = threads * length
$omp target teams distribute parallel do num_teams(1) thread_limit($1) schedule(static) private(m)
do i = 0, n - 1
m = i / length * 4 + iand (input(iand (i, 255)), 3)
bins(m) = bins(m) + 1
end do
call record (int (n - sum (bins), 8))
end block
)" },
      { p.literal (p.one_of ({ 2, 4, 8 })), p.literal (p.between (2, 200)) });
}

/* Each thread adds to a slot that its numbers choose, with no atomic.  */
void
add_slots (program &p, const scope &s)
{
  p.regions += expand (p, s,
                       { R"({
int slots[$1 * $2] = { 0 }, n = opaque ($3), total = 0;
$omp target teams distribute parallel for num_teams($1) thread_limit($2)$P$S
for (int i = 0; i < n; i++) slots[omp_get_team_num () * $2 + omp_get_thread_num ()] += input[i & 255];
for (int i = 0; i < $1 * $2; i++) total += slots[i];
record (total);
}
)",
                         R"(block
integer :: slots(0:$2 - 1, 0:$1 - 1), n, i, team, me
slots = 0; n = opaque ($3_8)
$omp target teams distribute parallel do num_teams($1) thread_limit($2) private(team, me)$P$S
do i = 0, n - 1
team = omp_get_team_num (); me = omp_get_thread_num ()
slots(me, team) = slots(me, team) + input(iand (i, 255))
end do
call record (int (sum (slots), 8))
end block
)" },
                       { p.literal (p.between (1, 5)),
                         p.literal (p.one_of ({ 1, 5, 33, 128, 1024 })),
                         p.literal (p.between (0, 1500)) });
}

/* Chunks go to the teams in turn, and within a team's chunk, to its threads. */
void
add_chunk_owners (program &p, const scope &s)
{
  p.regions += expand (p, s,
                       { R"({
int n = opaque ($1), wrong = 0;
$omp target teams distribute parallel for dist_schedule(static, $2) schedule(static, $3) reduction(+: wrong)$(| num_teams(3))$P
for (int i = 0; i < n; i++)
wrong += $(i / $2 % omp_get_num_teams () != omp_get_team_num ()|i % $2 / $3 % omp_get_num_threads () != omp_get_thread_num ());
record (wrong);
}
)",
                         R"(block
integer :: n, wrong, i
n = opaque ($1_8); wrong = 0
$omp target teams distribute parallel do dist_schedule(static, $2) schedule(static, $3) reduction(+: wrong)$(| num_teams(3))$P
do i = 0, n - 1
if ($(mod (i / $2, omp_get_num_teams ()) /= omp_get_team_num ()|mod (mod (i, $2) / $3, omp_get_num_threads ()) /= omp_get_thread_num ())) wrong = wrong + 1
end do
call record (int (wrong, 8))
end block
)" },
                       { p.literal (p.between (1, 700)),
                         p.literal (p.one_of ({ 1, 7, 64, 300 })),
                         p.literal (p.one_of ({ 1, 2, 5 })) });
}

/* There are as many teams as each is told, though the loop has no work for
   some, and each runs its own code once.  */
void
add_census (program &p, const scope &s)
{
  p.regions += expand (p, s,
                       { R"({
int n = opaque ($1), present = 0, told = 0, work = 0;
long balance = 0;
$omp target teams reduction(+: present, balance, work) reduction(max: told)$(| num_teams(1)| num_teams(7)| thread_limit(5))
{
present++, told = omp_get_num_teams ();
balance += 2 * omp_get_team_num () + 1 - told;
$omp distribute parallel for reduction(+: work)
for (int i = 0; i < n; i++) work += input[i & 255];
}
record (present - told), record (balance), record (work);
}
)",
                         R"(block
integer :: n, present, told, work, i
n = opaque ($1_8); present = 0; told = 0; work = 0
$omp target teams reduction(+: present, work) reduction(max: told)$(| num_teams(7)| thread_limit(5))
present = present + 1; told = omp_get_num_teams ()
$omp distribute parallel do reduction(+: work)
do i = 0, n - 1
work = work + input(iand (i, 255))
end do
$omp end target teams
call record (int (present - told, 8)); call record (int (work, 8))
end block
)" },
                       { p.literal (p.one_of ({ 0, 1, 40, 700 })) });
}

/* One iteration of a plain nest stores to a variable of the device.  GCC sinks
   that store to the exit of the collapsed loop, which every thread must reach.
 */
void
add_search (program &p, const scope &s)
{
  string where = p.global_name ("where");
  p.globals += p.declare ({ "short", "integer(2)" }, where)
               + p.directive ("declare target (" + where + ")");
  long rows = p.between (2, 40), columns = p.between (2, 70);
  p.regions += expand (p, s,
                       { R"({
double field[$2][$3] = { 0 }, twice[$2][$3];
int n = opaque ($2), m = opaque ($3);
field[$4][$5] = $1 = -1;
$omp target update to($1)
$omp target teams distribute parallel for simd collapse(2)$(|| num_teams(3))
for (int i = 0; i < n; i++)
for (int j = 0; j < m; j++) {
if (field[i][j] < 0) $1 = i * $3 + j;
twice[i][j] = 2 * field[i][j];
}
$omp target update from($1)
record ($1), record (twice[$4][$5]);
}
)",
                         R"(block
real(8), dimension(0:$3 - 1, 0:$2 - 1) :: field, twice
integer :: n, m, i, j
n = opaque ($2_8); m = opaque ($3_8); field = 0; field($5, $4) = -1; $1 = -1
$omp target update to($1)
$omp target teams distribute parallel do simd collapse(2)$(|| num_teams(3))
do i = 0, n - 1
do j = 0, m - 1
if (field(j, i) < 0) $1 = i * $3 + j
twice(j, i) = 2 * field(j, i)
end do
end do
$omp target update from($1)
call record (int ($1, 8)); call record (int (twice($5, $4), 8))
end block
)" },
                       { where, p.literal (rows), p.literal (columns),
                         p.literal (p.between (0, rows - 1)),
                         p.literal (p.between (0, columns - 1)) });
}

} // namespace

void
add_counting_region (program &p, const scope &s)
{
  p.one_of ({ add_carried_state, add_carried_state, add_carried_state,
              add_owned_bins, add_slots, add_chunk_owners, add_census,
              add_search }) (p, s);
}

} // namespace generator
