/* Compiled kernels on disk, for later processes. Whatever goes wrong here only costs a compilation. */
#ifndef GVI_CUDA_JIT_DISK_CACHE_H
#define GVI_CUDA_JIT_DISK_CACHE_H

#include "cuda/jit/nvrtc.h"

/* Its bytes are NULL if there is none. */
gvi_nvrtc_output gvi_read_from_disk_cache(const char *source, int architecture);

void gvi_write_to_disk_cache(const char *source, int architecture, gvi_nvrtc_output cubin);

#endif
