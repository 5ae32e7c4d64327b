/* One kernel for a whole loop over short arrays. Its one block runs the passes in turn, each as a flat map,
 * with a barrier after each. */
#ifndef GVI_CUDA_JIT_SINGLE_BLOCK_LOOP_H
#define GVI_CUDA_JIT_SINGLE_BLOCK_LOOP_H

#include "cuda/jit/emit.h"
#include "cuda/jit/variant.h"

/* The emitter takes all the variants. The kernel's parameters are a gvi_loop_header, and then each pass's. */
typedef struct {
    gvi_passes passes;
    gvi_configuration configurations[GVI_MAX_SINGLE_BLOCK_PASSES];
    gvi_variant variants[GVI_MAX_SINGLE_BLOCK_PASSES];
} gvi_single_block_loop;

/* False if the loop does not suit such a kernel. The result may not be moved. */
bool gvi_configure_loop(gvi_single_block_loop *kernel, const gvi_call *call, const gvi_pass_loop *loop);

#endif
