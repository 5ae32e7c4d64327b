/* Where the values of a persistent kernel lie, and where its threads wait for each other. A thread has the
 * same logical indices in every pass, so it may keep what only it writes in its registers. */
#ifndef GVI_CUDA_JIT_LOOP_MEMORY_H
#define GVI_CUDA_JIT_LOOP_MEMORY_H

#include "cuda/jit/loop_kernel.h"

/* Every thread runs such a pass, and so has its own copy of the results. */
static inline bool gvi_is_uniform(const gvi_pass *pass) {
    return pass->kind == GVI_PASS_SINGLE && pass->reduction_count == 0;
}

/* Sets the operands' classes. Arrays take up to `bytes` for each element, and the rest stay in memory. False
 * if the result of a reduction would have to be stored at once. */
bool gvi_hold_operands(gvi_loop_kernel *kernel, size_t bytes);

/* A bit for each pass after which all threads must see each other's stores. */
unsigned gvi_place_barriers(const gvi_loop_kernel *kernel);

#endif
