/* An OpenMP thread is a warp, whose lanes all run this code with equal values.

   __gomp_lean holds, at these offsets:

      0  the team's number            12  the id of the body to run, or 0 to end
      4  the number of teams          16  its argument
      8  the thread limit             24  the place of its thread 0
                                      28  its num_threads clause
                                      32  the place of each warp

   A "place" is four bytes: the thread's number, the number of threads, the
   active level and the level.

   Barrier 0 starts and ends each active parallel region, and all warps take
   part.  Barrier 1 is OpenMP's, among the region's threads.  Each comes with a
   fence, as the flush that OpenMP implies there holds between teams too.  */

#include "plugin/nvptx/ptx/lean-runtime.h"

#include "plugin/nvptx/ptx/inliner.h"

#include <algorithm>

namespace gomp::plugin::nvptx::ptx
{

namespace
{

/* Each takes no argument, and leaves its answer in %value.  */
struct query
{
  std::string_view name, code;
};

constexpr query queries[] = {
  { "omp_get_team_num", "ld.shared.u32 %value,[__gomp_lean];" },
  { "omp_get_num_teams", "ld.shared.u32 %value,[__gomp_lean+4];" },
  { "omp_get_thread_limit", "ld.shared.u32 %value,[__gomp_lean+8];" },
  { "omp_get_max_threads", "mov.u32 %value,%ntid.y;" },
  { "omp_get_num_procs", "mov.u32 %value,%ntid.y;" },
  { "omp_get_thread_num", "ld.shared.u8 %value,[%place+32];" },
  { "omp_get_num_threads", "ld.shared.u8 %value,[%place+33];" },
  { "omp_get_active_level", "ld.shared.u8 %value,[%place+34];" },
  { "omp_in_parallel", "ld.shared.u8 %value,[%place+34];" },
  { "omp_get_level", "ld.shared.u8 %value,[%place+35];" },
  { "GOMP_single_start",
    "ld.shared.u8 %value,[%place+32]; min.u32 %value,%value,1; "
    "xor.b32 %value,%value,1;" },
};

constexpr std::string_view find_place = R"(.reg .u32 %warp;
.reg .u64 %place;
mov.u32 %warp,%tid.y;
mov.u64 %place,__gomp_lean;
mad.wide.u32 %place,%warp,4,%place;)";

constexpr std::string_view query_code = R"(
.func (.param .u32 %value_out) query
{
.reg .u32 %value;
FIND_PLACE
CODE
st.param.u32 [%value_out],%value;
ret;
})";

/* If the launch has fewer teams than the program insists on, GOMP_teams4 is
   called again until each block has played the parts of those missing.  */
constexpr std::string_view teams_code = R"(
.func (.param .u32 %value_out) GOMP_teams4 (.param .u32 %in_ar0, .param .u32 %in_ar1, .param .u32 %in_ar2, .param .u32 %in_ar3)
{
.reg .u32 %least,%most,%limit,%first,%blocks,%teams,%team,%value;
.reg .pred %p;
ld.param.u32 %first,[%in_ar3];
mov.u32 %blocks,%nctaid.x;
setp.eq.u32 %p,%first,0;
@%p bra $again;

ld.param.u32 %limit,[%in_ar2];
setp.ne.u32 %p,%limit,0;
min.u32 %limit,%limit,0x7fffffff;
@%p st.shared.u32 [__gomp_lean+8],%limit;

ld.param.u32 %least,[%in_ar0];
ld.param.u32 %most,[%in_ar1];
setp.eq.u32 %p,%most,0;
@%p mov.u32 %least,0;
@%p ld.global.u32 %most,[__gomp_additional_icvs+8];
setp.le.and.s32 %p,%most,0,%p;
@%p mov.u32 %most,%blocks;
min.u32 %teams,%blocks,%most;
max.u32 %teams,%teams,%least;
st.shared.u32 [__gomp_lean+4],%teams;
mov.u32 %team,%ctaid.x;
bra $decide;

$again:
ld.shared.u32 %team,[__gomp_lean];
ld.shared.u32 %teams,[__gomp_lean+4];
add.u32 %team,%team,%blocks;
bar.warp.sync 0xffffffff;

$decide:
setp.lt.u32 %p,%team,%teams;
@%p st.shared.u32 [__gomp_lean],%team;
selp.u32 %value,1,0,%p;
st.param.u32 [%value_out],%value;
ret;
})";

constexpr std::string_view barrier_code = R"(
.func GOMP_barrier
{
.reg .u32 %lanes;
.reg .pred %alone;
FIND_PLACE
ld.shared.u8 %lanes,[%place+33];
setp.eq.u32 %alone,%lanes,1;
membar.gl;
@%alone ret;
shl.b32 %lanes,%lanes,5;
barrier.sync 1,%lanes;
ret;
})";

/* Only one level is active, as in the device's libgomp.  */
constexpr std::string_view parallel_code = R"(
.func GOMP_parallel (.param .u64 %in_ar0, .param .u64 %in_ar1, .param .u32 %in_ar2, .param .u32 %in_ar3)
{
.reg .u32 %outer,%inner,%asked,%threads,%t;
.reg .u64 %data;
.reg .pred %p,%active;
FIND_PLACE
ld.param.u64 %data,[%in_ar1];
ld.param.u32 %asked,[%in_ar2];
ld.shared.u32 %outer,[%place+32];

mov.u32 %t,%ntid.y;
setp.eq.u32 %p,%asked,0;
selp.u32 %threads,%t,%asked,%p;
min.u32 %threads,%threads,%t;
ld.shared.u32 %t,[__gomp_lean+8];
min.u32 %threads,%threads,%t;
and.b32 %t,%outer,0xff0000;
setp.ne.u32 %p,%t,0;
@%p mov.u32 %threads,1;
setp.gt.u32 %active,%threads,1;

and.b32 %inner,%outer,0xffff0000;
selp.u32 %t,0x1010000,0x1000000,%active;
add.u32 %inner,%inner,%t;
mad.lo.u32 %inner,%threads,256,%inner;
bar.warp.sync 0xffffffff;
st.shared.u32 [%place+32],%inner;

@!%active bra $run;
st.shared.u32 [__gomp_lean+12],ID;
st.shared.u64 [__gomp_lean+16],%data;
st.shared.v2.u32 [__gomp_lean+24],{%inner,%asked};
membar.gl;
barrier.sync 0;

$run:
mov.u64 ARGUMENT,%data;
mov.u32 SITE,SERIAL;
bra BODY;
$resume:
@!%active bra $leave;
barrier.sync 0;
membar.gl;

$leave:
bar.warp.sync 0xffffffff;
st.shared.u32 [%place+32],%outer;
ret;
})";

constexpr std::string_view kernel_code = R"(.reg .u32 %id,%given,%threads;
.reg .pred %p;
FIND_PLACE
setp.ne.u32 %p,%warp,0;
@%p bra $idle;

mov.u32 %threads,%ntid.y;
st.shared.v2.u32 [__gomp_lean],{0,1};
st.shared.u32 [__gomp_lean+8],%threads;
st.shared.u32 [%place+32],256;
)";

/* With no parallel construct, the other warps end at once.  */
constexpr std::string_view without_helpers = "$idle:";

constexpr std::string_view with_helpers = R"(st.shared.u32 [__gomp_lean+12],0;
barrier.sync 0;
ret;

$join:
barrier.sync 0;
$idle:
barrier.sync 0;
ld.shared.u32 %id,[__gomp_lean+12];
setp.eq.u32 %p,%id,0;
@%p ret;
ld.shared.u8 %threads,[__gomp_lean+25];
setp.ge.u32 %p,%warp,%threads;
@%p bra $join;
ld.shared.u32 %given,[__gomp_lean+24];
add.u32 %given,%given,%warp;
st.shared.u32 [%place+32],%given;
)";

/* SITE says where to go back to; no construct has the serial number 0.  */
constexpr std::string_view body_registers
    = ".reg .u64 ARGUMENT;\n.reg .u32 SITE;\n";
constexpr std::string_view body_code = R"(setp.ne.u32 %p,%id,ID;
@%p bra OTHER;
ld.shared.u64 ARGUMENT,[__gomp_lean+16];
mov.u32 SITE,0;
BODY:
CODE
bar.warp.sync 0xffffffff;
RETURNS
bra $join;
OTHER:
)";
constexpr std::string_view return_code
    = "setp.eq.u32 %p,SITE,SERIAL;\n@%p bra RESUME;\n";

constexpr std::string_view state_code
    = ".shared .align 8 .u64 __gomp_lean[20];";

/* TEXT, with the names that belong to BODY.  */
std::string
for_body (std::string_view text, const parallel_body &body)
{
  return filled (text, { { "ID", std::to_string (body.id) },
                         { "ARGUMENT", body.argument () },
                         { "SITE", local_name ("%gomp_site", body.id) },
                         { "BODY", local_name ("$gomp_body", body.id) },
                         { "OTHER", local_name ("$gomp_other", body.id) } });
}

} // namespace

std::string
lean_state_piece ()
{
  return ".version 6.0\n.target sm_30\n.address_size 64\n.visible "
         + std::string (state_code);
}

std::string
lean_declarations (const program &code)
{
  std::string text = "\n.extern " + std::string (state_code);
  /* It is linked in wherever there is a teams construct.  */
  if (const item *icvs = code.definition ("__gomp_additional_icvs"))
    text += "\n.extern " + std::string (icvs->signature) + ';';
  return text;
}

std::string
lean_function (std::string_view function)
{
  if (function == "GOMP_teams4")
    return std::string (teams_code);
  if (function == "GOMP_barrier")
    return renamed (barrier_code, "FIND_PLACE", find_place);
  const query *found = std::ranges::find (queries, function, &query::name);
  if (found == std::end (queries))
    return {};
  return filled (query_code,
                 { { "FIND_PLACE", find_place }, { "CODE", found->code } });
}

std::string
parallel_body::argument () const
{
  return local_name ("%gomp_argument", id);
}

std::string
parallel_body::fork (size_t serial)
{
  sites.push_back (serial);
  return filled (
      for_body (parallel_code, *this),
      { { "FIND_PLACE", find_place }, { "SERIAL", std::to_string (serial) } });
}

std::string
lean_kernel_code (std::string_view region,
                  const std::deque<parallel_body> &bodies)
{
  std::string text;
  for (const parallel_body &body : bodies)
    text += for_body (body_registers, body);
  text.append (renamed (kernel_code, "FIND_PLACE", find_place))
      .append (region)
      .append (bodies.empty () ? without_helpers : with_helpers);

  for (const parallel_body &body : bodies)
    {
      std::string returns;
      for (size_t serial : body.sites)
        returns += filled (for_body (return_code, body),
                           { { "SERIAL", std::to_string (serial) },
                             { "RESUME", local_name ("$resume", serial) } });
      text += filled (for_body (body_code, body),
                      { { "CODE", body.code }, { "RETURNS", returns } });
    }
  return text;
}

} // namespace gomp::plugin::nvptx::ptx
