/* The outline of the device's libgomp and C library, in the form that GCC gives
   them: the symbols that the plugin looks for, and the calls between them.  */

#ifndef GOMP_TESTSUITE_NVPTX_DEVICE_LIBRARY_H
#define GOMP_TESTSUITE_NVPTX_DEVICE_LIBRARY_H

#include <string>
#include <vector>

namespace test
{

/* A piece of PTX that holds TEXT.  */
inline std::string
ptx_piece (const std::string &text)
{
  return "// BEGIN PREAMBLE\n.version 6.0\n.target sm_35\n.address_size 64\n"
         "// END PREAMBLE\n"
         + text;
}

enum library_piece
{
  team_piece,
  gomp_malloc_piece,
  malloc_piece,
  free_piece
};

inline std::vector<std::string>
device_library ()
{
  return { ptx_piece (R"(
.visible .shared .u64 __nvptx_stacks[32];
.visible .shared .u32 __nvptx_uni[32];
.visible .global .align 4 .u64 __gomp_additional_icvs[2];
.visible .global .align 8 .u64 __gomp_rev_offload_var[1];
.visible .global .align 8 .u64 __gomp_indirect_addr_map[1];
.visible .global .align 8 .u64 __nvptx_clocktick[1];
// BEGIN GLOBAL FUNCTION DECL: gomp_malloc
.extern .func (.param .u64 %value_out) gomp_malloc (.param .u64 %in_ar0);
// BEGIN GLOBAL FUNCTION DEF: build_indirect_map
.visible .func build_indirect_map
{
ret;
}
// BEGIN GLOBAL FUNCTION DEF: gomp_nvptx_main
.visible .func gomp_nvptx_main (.param .u64 %in_ar0, .param .u64 %in_ar1)
{
call build_indirect_map;
{ .param .u64 %value_in; .param .u64 %out_arg1;
call (%value_in),gomp_malloc,(%out_arg1); }
}
)"),
           ptx_piece (R"(
// BEGIN GLOBAL FUNCTION DECL: __nvptx_malloc
.extern .func (.param .u64 %value_out) __nvptx_malloc (.param .u64 %in_ar0);
// BEGIN GLOBAL FUNCTION DEF: gomp_malloc
.visible .func (.param .u64 %value_out) gomp_malloc (.param .u64 %in_ar0)
{
{ .param .u64 %value_in; .param .u64 %out_arg1;
call (%value_in),__nvptx_malloc,(%out_arg1); }
}
)"),
           ptx_piece (R"(
// BEGIN GLOBAL FUNCTION DECL: malloc
.extern .func (.param .u64 %value_out) malloc (.param .u64 %in_ar0);
// BEGIN GLOBAL FUNCTION DEF: __nvptx_malloc
.visible .func (.param .u64 %value_out) __nvptx_malloc (.param .u64 %in_ar0)
{
{ .param .u64 %value_in; .param .u64 %out_arg1;
call (%value_in),malloc,(%out_arg1); }
}
)"),
           ptx_piece (R"(
// BEGIN GLOBAL FUNCTION DECL: free
.extern .func free (.param .u64 %in_ar0);
// BEGIN GLOBAL FUNCTION DEF: __nvptx_free
.visible .func __nvptx_free (.param .u64 %in_ar0)
{
{ .param .u64 %out_arg1;
call free,(%out_arg1); }
}
)") };
}

} // namespace test

#endif
