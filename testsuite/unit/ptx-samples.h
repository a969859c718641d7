/* Small programs of PTX, in the form that GCC gives them.  */

#ifndef GOMP_TESTSUITE_UNIT_PTX_SAMPLES_H
#define GOMP_TESTSUITE_UNIT_PTX_SAMPLES_H

#include "plugin/nvptx/ptx/rewrite.h"
#include "testsuite/host/testing.h"
#include "testsuite/nvptx/device-library.h"

namespace test
{

/* A function with one argument.  */
inline std::string
ptx_function (const std::string &name, const std::string &body,
              const std::string &linkage = "")
{
  return linkage + ".func " + name
         + " (.param .u64 %in_ar0)\n{\n.reg .u64 %ar0;\n"
           "ld.param.u64 %ar0,[%in_ar0];\n"
         + body + "\nret;\n}\n";
}

inline std::string
ptx_call (const std::string &name)
{
  return "{\n.param .u64 %out_arg1;\nst.param.u64 [%out_arg1],%ar0;\ncall "
         + name + ",(%out_arg1);\n}\n";
}

inline std::string
ptx_query (const std::string &name)
{
  return "{\n.param .u32 %value_in;\ncall (%value_in)," + name
         + ";\nld.param.u32 %r1,[%value_in];\n}\n";
}

/* A parallel construct, which puts the address of BODY in ADDRESS.  */
inline std::string
ptx_parallel (const std::string &body, const std::string &address = "%r9")
{
  std::string text = "mov.u64 " + address + "," + body + ";\n{\n";
  int count = 0;
  for (const char *argument : { address.c_str (), "%ar0", "%r2", "%r2" })
    {
      std::string name = "%out_arg" + std::to_string (++count);
      text += gomp::plugin::nvptx::ptx::filled (
          ".param .u64 NAME;\nst.param.u64 [NAME],VALUE;\n",
          { { "NAME", name }, { "VALUE", argument } });
    }
  return text
         + "call GOMP_parallel,(%out_arg1,%out_arg2,%out_arg3,%out_arg4);\n}\n";
}

/* The start of a function that takes SIZE bytes of soft stack.  */
inline std::string
ptx_frame (size_t size)
{
  return "sub.u64 %frame,%sspprev," + std::to_string (size)
         + ";\nsub.u64 %stack,%frame,0;\nst.shared.u64 [%sspslot],%stack;\n";
}

/* The kernel NAME, whose region has BODY.  */
inline std::string
ptx_kernel (const std::string &name, const std::string &body)
{
  return ".visible .entry " + name + " (.param .u64 %arg)\n{\nmov.u64 %R0,"
         + name + R"($impl;
ld.param.u64 %R1,[%arg];
{
.param .u64 %P<2>;
st.param.u64 [%P0],%R0;
st.param.u64 [%P1],%R1;
call.uni gomp_nvptx_main,(%P0,%P1);
}
ret.uni;
}
)" + ptx_function (name + "$impl", body);
}

/* A loop that adds %term to the double at %address.  */
inline const std::string ptx_sum_loop = R"(ld.u64 %old,[%address];
bra $try;
$again:
mov.u64 %old,%found;
$try:
mov.b64 %value,%old;
add.f64 %sum,%term,%value;
mov.b64 %new,%sum;
@%first atom.cas.b64 %found,[%address],%old,%new;
@%uniform mov.b64 {%low,%high},%found;
@%uniform shfl.sync.idx.b32 %low,%low,%lane,31,0xffffffff;
@%uniform shfl.sync.idx.b32 %high,%high,%lane,31,0xffffffff;
@%uniform mov.b64 %found,{%low,%high};
setp.ne.u64 %failed,%old,%found;
@!%failed bra $done;
bra $again;
$done:
)";

/* The piece USER, followed by the device's libraries.  */
inline std::vector<std::string>
with_libraries (const std::string &user)
{
  std::string openmp;
  for (const char *name :
       { "GOMP_parallel", "GOMP_task", "GOMP_barrier", "omp_get_thread_num",
         "omp_get_num_threads", "omp_get_team_size" })
    openmp
        += ptx_function (name, "ld.shared.u64 %r1,[nvptx_thrs];", ".visible ");
  std::vector<std::string> pieces = device_library ();
  pieces.insert (pieces.begin (),
                 { ptx_piece (user), ptx_piece (openmp),
                   ptx_piece (ptx_function ("omp_get_thread_num_",
                                            ptx_query ("omp_get_thread_num"),
                                            ".visible ")) });
  return pieces;
}

inline std::optional<gomp::plugin::nvptx::ptx::rewritten>
rewrite (const std::vector<std::string> &pieces, size_t architecture = 90)
{
  static constexpr const char *variables[] = { "mapped" };
  return gomp::plugin::nvptx::ptx::rewrite (
      std::vector<std::string_view> (pieces.begin (), pieces.end ()), variables,
      architecture);
}

/* Likewise for PIECES that must be understood.  */
inline gomp::plugin::nvptx::ptx::rewritten
rewritten (const std::vector<std::string> &pieces, size_t architecture = 90)
{
  auto result = rewrite (pieces, architecture);
  REQUIRE (result);
  return result.value_or (gomp::plugin::nvptx::ptx::rewritten ());
}

inline std::string
joined (const std::vector<std::string> &pieces)
{
  std::string all;
  for (const std::string &piece : pieces)
    all += piece;
  return all;
}

} // namespace test

#endif
