/* What the host tells a generated kernel whose passes are not plain. The host and the kernels both read this
 * file. The parameters are a header, a grid, the axes, the operands, the scalars and any epilogues. */
#ifndef GVI_CUDA_KERNELS_SHAPED_PARAMETERS_H
#define GVI_CUDA_KERNELS_SHAPED_PARAMETERS_H

#include "cuda/kernels/parameters.h"

enum { GVI_GRID_WORDS = 10, GVI_NO_AXIS = 0xff, GVI_MAX_SCATTERS = 8 };

typedef struct {
    char *workspace;
    gvi_u64 backwards; /* it should start at the far end, which the last kernel left in L2 */
} gvi_shaped_header;

/* It starts the parameters of a kernel that runs many rounds of a loop. */
typedef struct {
    gvi_u32 rounds, max_rounds; /* in this launch */
    gvi_u64 is_second;          /* of a pair of launches */
    char *workspace;
    gvi_block_partials *partials;
} gvi_loop_header;

enum { GVI_STENCIL_BOX_ROWS = 64, GVI_STENCIL_BOX_COLUMNS = 128, GVI_MAX_SHIFT = 2 };

/* For masks of the shifts through which a stencil reads an array. */
#define GVI_SHIFT_NUMBER(down, across) \
    (((down) + GVI_MAX_SHIFT) * (2 * GVI_MAX_SHIFT + 1) + (across) + GVI_MAX_SHIFT)
#define GVI_SHIFT_BIT(down, across) (1U << GVI_SHIFT_NUMBER(down, across))

typedef struct {
    gvi_i64 pitch;   /* of the arrays' copies in the workspace */
    gvi_i32 halo[2]; /* rows and columns at each edge of a box */
    gvi_i32 lead;    /* elements before the start of a row, where the first box's own start */
    gvi_u32 blocks_across;
} gvi_stencil_grid;

/* The tiles along an axis. The last two are for dividing by their count. */
typedef struct {
    gvi_u32 length, multiplier, shift;
} gvi_tile_count;

typedef struct {
    gvi_u32 lead; /* elements before the start of the last axis, where the first tile starts */
    gvi_u32 warps_across_log2, threads_down_log2; /* of a block, along the last axis and the one before */
    gvi_tile_count tiles[3];                      /* from the last axis */
} gvi_tiled_grid;

typedef struct {
    gvi_u64 packs; /* of outputs, of which a thread has one */
    gvi_u64 row_length;
    gvi_u64 steps;               /* along a row, */
    gvi_u32 steps_log2;          /* and for each thread */
    gvi_u32 threads_across_log2; /* of a block, that have different outputs */
    gvi_u32 blocks_across;
    gvi_u32 merges; /* it is the second launch */
} gvi_column_grid;

/* The last two are for dividing by the length. */
typedef struct {
    gvi_u64 length, multiplier, shift;
} gvi_axis;

/* A warp takes a row in steps: runs of the tiles' columns, of a length that its kernel was compiled with. The
 * blocks of a row that is split leave partials in the workspace, and a second launch merges those. */
typedef struct {
    gvi_u64 rows, row_length;
    gvi_u64 steps;      /* in a row */
    gvi_u32 steps_log2; /* for each warp */
    gvi_u32 splits;     /* blocks for each row */
    gvi_u32 merges;     /* this is the second launch */
} gvi_row_grid;

typedef struct {
    gvi_row_grid rows;
    gvi_column_grid columns;
} gvi_crossed_grid;

/* The arrays are for the scatters that keep totals in shared memory, where there is one for every target. */
typedef struct {
    gvi_i64 length;
    gvi_u16 targets[GVI_MAX_SCATTERS];
    gvi_u8 copies_log2[GVI_MAX_SCATTERS];
} gvi_scatter_grid;

/* A launch before the scan's own clears what each segment leaves for later ones. */
typedef struct {
    gvi_u64 rows;
    gvi_u32 segments; /* in a row */
    gvi_u32 clears;
} gvi_row_scan_grid;

/* Where too few columns would leave the card idle, each line has a thread, and there is a launch for each of
 * these. Otherwise there is only the last. */
enum { GVI_TOTAL_LINES, GVI_SCAN_LINE_TOTALS, GVI_SCAN_SEGMENT_TOTALS, GVI_GIVE_RESULTS };

typedef struct {
    gvi_u64 columns, lines;
    gvi_u32 stage, is_split;
} gvi_column_scan_grid;

#endif
