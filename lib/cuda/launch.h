/* Computes a pass's grid, and writes its kernel's parameters. */
#ifndef GVI_CUDA_LAUNCH_H
#define GVI_CUDA_LAUNCH_H

#include <math.h>

#include "cuda/driver/mailbox.h"
#include "cuda/driver/scratch.h"
#include "cuda/launch_list.h"
#include "scalar/partial.h"

/* Some elements of a pass whose operands are not all in the device's memory: a range of logical indices, or a
 * slice. The launch's call has a slice as its domain, so that keeps its rows. */
typedef struct {
    size_t first, length;
    const gvi_operand *operands; /* as the pass numbers them, each starting at `first` */
    /* For each operand: it was not staged. One that has a layout is then addressed from its element 0. */
    const bool *is_in_place;
    const bool
        *is_listed; /* for each operand: it takes a scatter's terms, for the host to put in their target */
    gvi_partial *partials; /* where the reductions of a range go, unfinished */
    bool is_slice;
    bool splits_rows; /* so a slice's targets take partials in place of results */
    /* On the device, where slices split a scan's rows: each row's segments so far, combined. */
    gvi_u64 *carries;
    bool continues_rows; /* an earlier slice has left those */
} gvi_chunk;

/* One pass of a call, on its way into a list of launches. */
typedef struct {
    const gvi_gpu *gpu;
    const gvi_call *call;
    const gvi_pass *pass;
    const gvi_scratch *scratch; /* NULL if it needs none */
    gvi_value *results;         /* where kernels write those for the host, if there are any */
    gvi_mailbox *signalled;     /* what the last pass's reductions signal, or NULL */
    const gvi_chunk *chunk;     /* NULL for the whole pass */
    gvi_launch_list *list;

} gvi_launch;

/* NULL for a slice or a whole pass. */
static inline const gvi_chunk *gvi_range_of(const gvi_launch *launch) {
    return launch->chunk && !launch->chunk->is_slice ? launch->chunk : NULL;
}

static inline size_t gvi_launch_length(const gvi_launch *launch) {
    return launch->chunk ? launch->chunk->length : gvi_pass_length(launch->call, launch->pass);
}

gvi_operand gvi_locate_for_launch(const gvi_launch *launch, unsigned number);

/* A launch asks several times for each, and most are the caller's own vectors. */
static inline gvi_operand gvi_launch_operand(const gvi_launch *launch, unsigned number) {
    gvi_place place = launch->pass->operands[number];
    return place.role == GVI_VECTOR && !launch->chunk && !launch->call->domains
               ? launch->call->operands[place.number]
               : gvi_locate_for_launch(launch, number);
}

gvi_epilogue gvi_launch_epilogue(const gvi_launch *launch, unsigned number);
gvi_reducing gvi_launch_reducing(const gvi_launch *launch);

static inline gvi_value gvi_launch_scalar(const gvi_launch *launch, unsigned number) {
    return launch->call->scalars[launch->pass->scalars[number]];
}

enum { GVI_PARTIAL_BYTES = 16 };

/* Fills `grid`, and adds the blocks and the reductions' shared memory to `config`. A limit on the blocks is
 * given in `config`, or 0; it needs a kernel whose warps can take several tiles. */
void gvi_compute_grid(const gvi_launch *launch, gvi_tiling tiling, gvi_grid *grid, gvi_launch_config *config);

/* A pass's words, as the interpreter and generated kernels take them. */
typedef struct {
    unsigned epilogues_at, scalars_at, end;
} gvi_word_offsets;

gvi_word_offsets gvi_lay_out_words(const gvi_pass *pass);

/* For gv::divide. The divisor is at least 2. */
gvi_u64 gvi_multiplier_for(size_t divisor);

/* Gives the end of what it wrote. */
gvi_u64 *gvi_write_arguments(const gvi_launch *launch, gvi_u64 *words);

#endif
