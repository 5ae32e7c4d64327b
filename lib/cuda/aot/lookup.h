/* Finds and launches the kernels that look a 16-bit op up in a table. They stand in for direct ones. */
#ifndef GVI_CUDA_AOT_LOOKUP_H
#define GVI_CUDA_AOT_LOOKUP_H

#include "cuda/aot/direct.h"

typedef struct {
    char name[32]; /* empty if there is no such kernel */
} gvi_lookup;

gvi_lookup gvi_match_lookup(const gvi_direct *direct);

/* Whether a pass with a direct kernel has one of these too, and is long enough for it on this GPU. */
static inline bool gvi_may_look_up(const gvi_gpu *gpu, const gvi_lookup *lookup, size_t length) {
    return lookup->name[0] && length >= (size_t)gpu->sm_count * GVI_LOOKUP_FROM &&
           gpu->max_shared_bytes >= GVI_LOOKUP_BYTES;
}

/* Whether the call's vectors suit it too: on the device, packed and aligned. */
bool gvi_can_look_up(const gvi_call *call, const gvi_pass *pass, const gvi_direct *direct);

gv_status gvi_launch_lookup(const gvi_launch *launch, const gvi_direct *direct, const gvi_kernel *kernel);

#endif
