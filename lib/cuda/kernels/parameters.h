/* What the host tells a kernel. The host and the kernels both read this file. */
#ifndef GVI_CUDA_KERNELS_PARAMETERS_H
#define GVI_CUDA_KERNELS_PARAMETERS_H

#include "cuda/kernels/tuning.h"
#include "scalar/reduction_table.h"

enum {
    GVI_WARP = 32,
    GVI_WIDEST_ACCESS = 16,
    GVI_GPU_CACHE_LINE = 128,
    GVI_SHARED_BYTES = 48 << 10, /* that a block gets without asking, and so that several fit on any SM */
    GVI_MAX_BLOCK_THREADS = 256,
    GVI_MAX_REDUCTIONS = 16,
    GVI_MAX_PARTIALS = 4096,
    GVI_TREE_WIDTH = GVI_TILE_COLUMNS / GVI_WARP
};

/* Which elements each block takes. Each warp takes 2^tiles_log2 tiles that follow one another. */
typedef struct {
    gvi_i64 length;
    /* Where the first tile starts: early, to align the output, or at the first element of a chunk. */
    gvi_i64 origin;
    gvi_u32 first_block,
        block_step;     /* a step of -1 starts at the far end, which the last kernel left in L2 */
    gvi_u32 block_log2; /* of a block's elements */
    gvi_u32 tiles_log2;
    gvi_u32 packed_from, packed_blocks; /* these blocks have only whole tiles, aligned in every vector */
    gvi_u32 blocks;                     /* of this call, where a launch runs several */
} gvi_grid;

/* A stream's memory for reductions. Only the part that its passes use is allocated. */
typedef struct {
    gvi_u32 finished;    /* blocks; kernels leave it at 0 */
    gvi_u32 padding[31]; /* so that the partials start a cache line */
    /* For each reduction, a row with every block's value, and a row with their extras. */
    gvi_u64 words[2 * GVI_MAX_REDUCTIONS * GVI_MAX_PARTIALS];
} gvi_block_partials;

#define GVI_PARTIALS_BYTES(reductions, row_length) \
    (offsetof(gvi_block_partials, words) + 2 * sizeof(gvi_u64) * (reductions) * (row_length))

typedef struct {
    gvi_block_partials *partials;
    gvi_u32 *signal; /* in host memory, or null: it is set to `ticket` once all results are written */
    gvi_u32 ticket;
    gvi_u32 row_length; /* of the partials */
} gvi_reducing;

/* Each warp has a stack of partials in shared memory for each reduction, deep enough for its own tiles and
 * for its share of the blocks' partials. */
#define GVI_STACK_DEPTH(tiles_log2) ((tiles_log2) + 5)

/* An operand that no single stride describes has this one, and is addressed through its launch's layout. That
 * is a row of words: the rank, which is 2 or more; each axis's length and its multiplier for gv::divide; and
 * then each operand's steps. The last axis comes first. */
#define GVI_BY_LAYOUT (-0x7fffffffffffffffLL - 1)
#define GVI_LAYOUT_WORDS(rank, operand_count) (1 + (rank) * (2 + (operand_count)))

/* A generated kernel's parameters are this, and then its operands, epilogues and scalars. */
typedef struct {
    gvi_grid grid;
    gvi_reducing reducing;
} gvi_generated_header;

/* Those of a kernel that runs a batch of calls. Each block finds its call's own parameters in memory. */
typedef struct {
    const void *calls;
    const gvi_u16 *call_of_block;
} gvi_batch_parameters;

typedef struct {
    gvi_grid grid;
    gvi_operand out;
    union {
        gvi_operand vector;
        gvi_value scalar;
    } args[GVI_MAX_ARITY];
} gvi_direct_parameters;

typedef struct {
    gvi_grid grid;
    gvi_reducing reducing;
    gvi_operand args[2];
    gvi_epilogue epilogue;
} gvi_reduce_parameters;

/* The Tile that a kernel was compiled with. */
typedef struct {
    unsigned width, rows;
} gvi_tiling;

enum { GVI_LOOKUP_BYTES = 2 << 16, GVI_LOOKUP_WIDTH = 8 };

typedef struct {
    const gvi_u16 *in;
    gvi_u16 *out;
    gvi_i64 length;
} gvi_lookup_parameters;

#endif
