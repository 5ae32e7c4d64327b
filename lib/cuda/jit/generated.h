/* Kernels that NVRTC compiles for passes that prove hot. Passes that compute alike share one. */
#ifndef GVI_CUDA_JIT_GENERATED_H
#define GVI_CUDA_JIT_GENERATED_H

#include "cuda/jit/emit.h"
#include "cuda/launch.h"

typedef struct gvi_generated gvi_generated;

typedef enum {
    GVI_INTERPRET, /* even what has been compiled */
    GVI_COMPILE_NOTHING,
    GVI_COMPILE_IF_IT_PAYS,
    GVI_COMPILE_NOW
} gvi_urgency;

/* What one call, or one run of a plan, asks of the compiler, and what it learns. The rest starts as zeros. */
typedef struct {
    gvi_gpu_queue *queue;
    gvi_urgency urgency;
    uint64_t runs;   /* to count towards compiling */
    uint64_t rounds; /* that each run is expected to make of the passes that it is asking about; at least 1 */

    uint64_t interpreted_nanoseconds; /* roughly, for one run of what may yet be compiled */
    bool is_compiling, is_waiting_to_load;
    bool has_waited; /* for the compiler, where there is no helper */
    int64_t load_deadline;
} gvi_jit_request;

typedef enum { GVI_COMPILED, GVI_MAY_COMPILE, GVI_WILL_NOT_COMPILE } gvi_readiness;

/* For a kernel that could not be looked for, for want of memory. A plan then asks again later. */
static inline gvi_readiness gvi_ask_again(gvi_jit_request *request) {
    request->interpreted_nanoseconds += GVI_LAUNCH_NANOSECONDS;
    return GVI_MAY_COMPILE;
}

/* Whether one launch of one block would be quicker than a launch for each pass. */
bool gvi_single_block_pays(gvi_passes passes, size_t length);

/* Finds the passes' kernel, which `*generated` then holds a reference to, and counts runs of `length`
 * elements towards compiling it. It cannot fail, since the interpreter can always carry on. */
gvi_readiness gvi_maybe_compile(gvi_jit_request *request, gvi_passes passes, size_t length,
                                _Atomic(gvi_generated *) *generated);

const gvi_kernel *gvi_kernel_of(const gvi_generated *generated);

/* It accepts NULL. */
void gvi_release_generated(gvi_generated *generated);

/* For a kernel of one pass. */
gvi_launch_config gvi_compute_generated_grid(const gvi_launch *launch, const gvi_generated *generated,
                                             gvi_grid *grid);

/* A single-block kernel runs the launch's pass and those after it. */
gv_status gvi_launch_generated(const gvi_launch *launch, const gvi_generated *generated);

#endif
