/* What the kernels that reduce columns share: the division of their steps among threads and blocks, the
 * launch that merges the blocks' partials, and the text for their totals. */
#ifndef GVI_CUDA_JIT_COLUMN_GRID_H
#define GVI_CUDA_JIT_COLUMN_GRID_H

#include "cuda/jit/variant.h"

typedef struct {
    unsigned words; /* of a thread's partials */
    unsigned threads_log2;
} gvi_column_block;

typedef struct {
    gvi_column_grid grid;
    size_t blocks_across, splits;
} gvi_column_division;

/* For a thread that has `width` outputs, as ColumnTotals has them. */
unsigned gvi_count_partial_words(const gvi_pass *pass, unsigned width);

/* Of a thread's stack. */
unsigned gvi_count_column_levels(gvi_column_block block);

/* The columns of the tiles that cover that many elements. */
size_t gvi_count_tile_columns(size_t length);

/* Each thread takes 2^steps_log2 steps. At least 2^across_log2 of a block's threads have outputs of their
 * own, if there are that many. */
gvi_column_division gvi_divide_columns(gvi_column_block block, gvi_column_grid grid, unsigned steps_log2,
                                       unsigned across_log2);

/* Sets the launch, and one to merge its splits if it has several. Each has its gvi_column_grid `grid_at`
 * bytes into its grid. False if they take too many blocks, or too deep a stack. */
bool gvi_set_column_launches(gvi_configuration *configuration, gvi_column_block block,
                             gvi_column_division first, size_t grid_at);

/* Declares `totals`. */
void gvi_emit_column_totals(gvi_text *text, const gvi_pass *pass);

/* Stores one reduction's results, through the object named `part`. */
void gvi_emit_column_results(gvi_text *text, const gvi_pass_reduction *reduction, unsigned number,
                             const char *part);

#endif
