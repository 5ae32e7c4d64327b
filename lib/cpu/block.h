/* Runs a pass over one block of elements, small enough that its values stay in the first-level cache. */
#ifndef GVI_CPU_BLOCK_H
#define GVI_CPU_BLOCK_H

#include "backend/reordering.h"
#include "backend/totals.h"
#include "base/cpu_limit.h"
#include "cpu/loops.h"
#include "cpu/private_targets.h"
#include "cpu/reuse.h"

typedef struct {
    const gvi_loops *loops;
    const gvi_call *call;
    const gvi_pass *pass;
    gvi_value *cells;
    size_t slot_bytes;                 /* room for a block of the widest type, in whole groups */
    uint64_t uncached;                 /* a bit for each operand whose stores go past the cache */
    uint64_t not_prefetched;           /* and one for each whose next block comes into the cache anyway */
    const gvi_reuse *reuse;            /* by instruction, or NULL */
    size_t kept_length;                /* the elements of each kept value that there is room for */
    const gvi_private_targets *copies; /* or NULL */
} gvi_cpu_pass;

/* Elements of a domain: `height` lines that follow one another along one axis, each of `width` lanes along
 * another. */
typedef struct {
    size_t position[GV_MAX_RANK];
    size_t width, height;
    int lane_axis, line_axis;
    int next_axis;  /* a later block lies along this one, */
    ptrdiff_t next; /* at this distance */
} gvi_rectangle;

typedef struct gvi_block gvi_block;
typedef void gvi_reducer(const gvi_block *block, const gvi_instruction *instruction, gvi_column args[2]);
typedef void gvi_scanner(const gvi_block *block, const gvi_instruction *instruction, char *out,
                         const char *in);

struct gvi_block {
    char *slots;                    /* this thread's memory for the pass's values */
    size_t first, count;            /* in logical order, */
    const gvi_rectangle *rectangle; /* unless this says where they are */
    gvi_reducer *reduce;
    gvi_scanner *scan;
    void *context;     /* for those */
    bool only_scans;   /* it stores nothing, and stops after its scan */
    int worker;        /* whose private targets it uses */
    char *kept;        /* this thread's memory for kept values, */
    size_t kept_first; /* and the block's place in each */
};

/* For each element, in the op table's units. */
static inline size_t gvi_work_of(const gvi_pass *pass) {
    return pass->cost + (size_t)GVI_WORK_OF_THE_TREE * pass->reduction_count;
}

static inline int gvi_threads_for(size_t length, size_t work_per_element) {
    size_t worthwhile = length / (GVI_WORK_PER_THREAD / GVI_MAX(work_per_element, 1U) + 1);
    return worthwhile > 1 ? (int)GVI_MIN(worthwhile, (size_t)gvi_thread_limit()) : 1;
}

/* Those bits, for outputs that are too big to cache and whose old values are not read. */
uint64_t gvi_choose_uncached(const gvi_call *call, const gvi_pass *pass);

/* Whether the pass is one op on the vectors' own memory, so that a block of whole groups can be any length.
 */
bool gvi_runs_in_place(const gvi_cpu_pass *run);

void gvi_run_block(const gvi_cpu_pass *run, const gvi_block *whole);

/* Where the operand of the next block is, if it is packed or nearly so, or else 0. It may lie past the end,
 * where a pointer may not. */
uintptr_t gvi_next_block_of(const gvi_cpu_pass *run, const gvi_block *whole, unsigned operand);

/* Adds the tiles of a block that starts at one to `tiles`. Its first element has that index. */
static inline void gvi_reduce_tiles(gvi_totals *tiles, const gvi_loops *loops,
                                    const gvi_instruction *instruction, gvi_column args[2], size_t first,
                                    size_t count) {
    gvi_combiner combiner = gvi_reductions[instruction->op].combiner;
    for (size_t done = 0; done < count; done += GVI_TILE) {
        gvi_partial tile =
            loops->reduce[instruction->op][instruction->type](args, GVI_MIN(count - done, GVI_TILE));
        gvi_push_partial(combiner, tiles->stacks[instruction->source], tiles->chunks + done / GVI_TILE,
                         gvi_place_tile(combiner, tile, first + done));
        for (int i = 0; i < 2; i++) args[i].data += GVI_TILE / GVI_GROUP * args[i].step;
    }
}

#endif
