/* Runs a pass over one block of elements, small enough that its values stay in the first-level cache. */
#ifndef GVI_CPU_BLOCK_H
#define GVI_CPU_BLOCK_H

#include "backend/backend.h"
#include "cpu/loops.h"

typedef struct {
    const gvi_loops *loops;
    const gvi_call *call;
    const gvi_pass *pass;
    gvi_value *cells;
    size_t slot_bytes; /* room for a block of the widest type, in whole groups */
    uint64_t uncached; /* a bit for each operand whose stores go past the cache */
} gvi_cpu_pass;

/* Those bits, for outputs that are too big to cache and whose old values are not read. */
uint64_t gvi_choose_uncached(const gvi_call *call, const gvi_pass *pass);

/* Whether the pass is one op on the vectors' own memory, so that a block of whole groups can be any length.
 */
bool gvi_runs_in_place(const gvi_cpu_pass *run);

/* What one task has reduced so far, as a stack for each of the pass's reductions. */
typedef struct {
    size_t first; /* the task's first element */
    gvi_partial stacks[GVI_MAX_PASS_REDUCTIONS][48];
} gvi_task_partials;

/* `slots` is this thread's memory for the pass's values. A block that reduces starts at a tile. */
void gvi_run_block(const gvi_cpu_pass *run, char *slots, gvi_task_partials *partials, size_t first,
                   size_t count);

#endif
