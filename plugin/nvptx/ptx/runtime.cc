#include "plugin/nvptx/ptx/runtime.h"

#define GOMP_EMBED(SYMBOL, FILE)                                               \
  asm (".pushsection .rodata\n.globl " #SYMBOL "\n.hidden " #SYMBOL            \
       "\n" #SYMBOL ":\n.incbin \"plugin/nvptx/ptx/runtime/" FILE              \
       "\"\n.byte 0\n.popsection")

GOMP_EMBED (gomp_ptx_team, "team.ptx");
GOMP_EMBED (gomp_ptx_loops, "loops.ptx");
GOMP_EMBED (gomp_ptx_libm, "libm.ptx");
GOMP_EMBED (gomp_ptx_console, "console.ptx");
GOMP_EMBED (gomp_ptx_check, "check.ptx");
GOMP_EMBED (gomp_ptx_heap, "heap.ptx");
GOMP_EMBED (gomp_ptx_admission, "admission.ptx");
GOMP_EMBED (gomp_ptx_stack_limits, "stack-limits.ptx");
GOMP_EMBED (gomp_ptx_team_counts, "team-counts.ptx");
GOMP_EMBED (gomp_ptx_answer, "answer.ptx");
GOMP_EMBED (gomp_ptx_download, "download.ptx");
GOMP_EMBED (gomp_ptx_ended_blocks, "ended-blocks.ptx");
GOMP_EMBED (gomp_ptx_replies, "replies.ptx");
GOMP_EMBED (gomp_ptx_indirect_table, "indirect-table.ptx");
