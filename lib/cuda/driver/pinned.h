/* Pinned host memory, and what kind of memory an address is. All of these run under a context guard. */
#ifndef GVI_CUDA_DRIVER_PINNED_H
#define GVI_CUDA_DRIVER_PINNED_H

#include "cuda/driver/gpu.h"

/* Memory that every GPU reaches at the host's own address. */
gv_status gvi_pin(gvi_gpu *gpu, size_t bytes, void **memory);

gv_status gvi_inspect_memory(gvi_gpu *gpu, const void *start, size_t bytes, gvi_memory_info *info);

#endif
