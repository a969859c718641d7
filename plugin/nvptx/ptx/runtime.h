/* The text of the files in runtime/, each with a NUL after it.  */

#ifndef GOMP_PLUGIN_NVPTX_PTX_RUNTIME_H
#define GOMP_PLUGIN_NVPTX_PTX_RUNTIME_H

#pragma GCC visibility push(hidden)
extern "C" const char gomp_ptx_team[], gomp_ptx_loops[], gomp_ptx_libm[],
    gomp_ptx_console[], gomp_ptx_check[], gomp_ptx_heap[], gomp_ptx_admission[],
    gomp_ptx_stack_limits[], gomp_ptx_team_counts[], gomp_ptx_answer[],
    gomp_ptx_download[], gomp_ptx_ended_blocks[], gomp_ptx_replies[],
    gomp_ptx_indirect_table[];
#pragma GCC visibility pop

#endif
