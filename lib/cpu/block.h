/* Runs a pass over one block of elements, small enough that its values stay in the first-level cache. */
#ifndef GVI_CPU_BLOCK_H
#define GVI_CPU_BLOCK_H

#include "backend/backend.h"
#include "backend/totals.h"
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

/* `slots` is this thread's memory for the pass's values. A block that reduces starts at a tile, and adds its
 * tiles to `tiles`. */
void gvi_run_block(const gvi_cpu_pass *run, char *slots, gvi_totals *tiles, size_t first, size_t count);

#endif
