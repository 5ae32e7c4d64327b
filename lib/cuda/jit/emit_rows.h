/* Writes the kernel for a run of passes that have rows. */
#ifndef GVI_CUDA_JIT_EMIT_ROWS_H
#define GVI_CUDA_JIT_EMIT_ROWS_H

#include "cuda/jit/variant.h"

/* A variant's options. kernels/row_part.cuh shows how the first five share out a row. The first seven are
 * powers of two. */
typedef struct {
    uint8_t rows;          /* for each thread; more than 1 only where a row is one step */
    uint8_t lanes;         /* of a warp that share a row; all of them where it is several steps */
    uint8_t groups;        /* of columns, for each thread */
    uint8_t depth;         /* of a column: short rows don't reach the bottom of their tile */
    uint8_t pack;          /* neighbouring columns in a group */
    uint8_t max_warps;     /* of a block that share a row; with 1, each warp has rows of its own */
    uint8_t blocks;        /* of a cluster that share a row */
    uint8_t slot_words;    /* of its largest partial */
    uint8_t min_blocks;    /* on an SM, which its registers must allow */
    uint8_t levels;        /* of the stack of a last pass that crosses the rows, or 0 if there is none */
    bool loops;            /* along its rows for each pass, where others hold them in registers */
    bool is_whole;         /* every step is full */
    bool is_tile_and_half; /* at most, and one step, so that no thread has the last quarter of its elements */
    bool can_split;
    bool ends_run; /* so that it need not write what only the run reads */
} gvi_row_options;

static inline unsigned gvi_row_threads(unsigned max_warps) {
    return max_warps > 1 ? max_warps * GVI_WARP : (unsigned)GVI_ROW_THREADS;
}

void gvi_emit_rows(gvi_text *text, const gvi_pass *first, const gvi_variant *variant);

#endif
