/* Device memory, from a pool of the library's own. All of these run during a visit to the GPU. */
#ifndef GVI_CUDA_MEMORY_H
#define GVI_CUDA_MEMORY_H

#include "cuda/device.h"
#include "program/backend.h"

gv_status gvi_create_pool(gvi_gpu *gpu);
gv_status gvi_trim_pool(gvi_gpu *gpu);
gv_status gvi_measure_gpu_memory(gvi_gpu *gpu, gv_memory_figure figure, size_t *bytes);

/* Both are in stream order. */
gv_status gvi_gpu_allocate(gvi_gpu *gpu, cudaStream_t stream, size_t bytes, void **memory);
void gvi_gpu_release(gvi_gpu *gpu, cudaStream_t stream, void *memory);

gv_status gvi_inspect_memory(gvi_gpu *gpu, const void *start, size_t bytes, gvi_memory_facts *facts);

#endif
