/* Writes a generated kernel, as CUDA C++. It needs no toolkit. The text is made of table names
 * and numbers alone: nothing that a user wrote, not even a literal, reaches it. */
#ifndef GVI_CUDA_JIT_EMIT_H
#define GVI_CUDA_JIT_EMIT_H

#include "base/text.h"
#include "cuda/kernels/parameters.h"
#include "ir/program.h"

/* What one kernel runs. If there are several passes and no variant, a single block runs them in turn. */
typedef struct {
    const gvi_pass *first, *end;
    const struct gvi_variant *variant; /* or NULL; its emitter then writes the kernel */
    bool is_batched;                   /* it runs one plain pass of many calls */
    bool is_cooperative;               /* its blocks wait for each other */
} gvi_passes;

static inline unsigned gvi_count_passes(gvi_passes passes) {
    return (unsigned)(passes.end - passes.first);
}

enum { GVI_MAX_SINGLE_BLOCK_PASSES = 8 };

static inline bool gvi_fits_single_block(gvi_passes passes) {
    return gvi_count_passes(passes) > 1 && gvi_count_passes(passes) <= GVI_MAX_SINGLE_BLOCK_PASSES;
}

/* For profilers: gv_fused, and the first few ops, such as gv_fused_sub_mul_sum. */
typedef struct {
    char text[128];
} gvi_kernel_name;
gvi_kernel_name gvi_name_kernel(gvi_passes passes);

/* What a kernel moves for each element. */
typedef struct {
    size_t widest, bytes_read;
} gvi_traffic;
void gvi_add_traffic(gvi_traffic *traffic, gvi_place place);

/* The part of a tile that is in registers at once. */
gvi_tiling gvi_part_for(const gvi_pass *pass, gvi_traffic traffic);

/* For emitters whose kernels have a Shaped `part` (kernels/shaped_elements.cuh): the opening of the function;
 * the part's loads, instructions and stores; and a loop over flat tiles that holds those and whole
 * reductions. A scatter needs what gvi_declare_targets writes. Operands that are held, or not stored by the
 * pass, are left to the emitter. A `min_blocks` of 0 leaves the number of registers to the compiler. */
void gvi_emit_head(gvi_text *text, const gvi_pass *pass, unsigned threads, unsigned min_blocks);
void gvi_emit_shaped_part(gvi_text *text, const gvi_pass *pass, const struct gvi_variant *variant,
                          unsigned width);
void gvi_emit_shaped_loop(gvi_text *text, const gvi_pass *pass, const struct gvi_variant *variant,
                          unsigned width);

/* For plain passes. Its parameters are those of each pass in turn. `tilings` gets the tile of each, for
 * gvi_compute_grid. */
void gvi_emit_kernel(gvi_text *text, gvi_passes passes, gvi_tiling *tilings);

#endif
