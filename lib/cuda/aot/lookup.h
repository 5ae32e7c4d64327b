/* Finds and launches the kernels that look a 16-bit op up in a table. They stand in for direct ones. */
#ifndef GVI_CUDA_AOT_LOOKUP_H
#define GVI_CUDA_AOT_LOOKUP_H

#include "cuda/aot/direct.h"

/* Whether a pass with a direct kernel has one of these too, and is long enough for it on this GPU. */
static inline bool gvi_may_look_up(const gvi_gpu *gpu, const gvi_direct *direct, size_t length) {
    return direct->lookup_name[0] && length >= (size_t)gpu->sm_count * GVI_LOOKUP_FROM &&
           gpu->max_shared_bytes >= GVI_LOOKUP_BYTES;
}

/* Whether the call's vectors suit it too: on the device, packed and aligned. */
bool gvi_can_look_up(const gvi_call *call, const gvi_pass *pass, const gvi_direct *direct);

void gvi_match_lookup(gvi_direct *direct, gvi_op op, gv_dtype dtype);

gv_status gvi_launch_lookup(const gvi_launch *launch, const gvi_direct *direct, const gvi_kernel *kernel);

#endif
