/* The kernels that were compiled with the library. */
#ifndef GVI_CUDA_DRIVER_MODULES_H
#define GVI_CUDA_DRIVER_MODULES_H

#include "cuda/driver/gpu.h"

/* Finds out whether the library has code for this card. Loading a module waits for all work on the card, so
 * machine code is all loaded now. PTX takes seconds to compile, so each such module is loaded when first
 * used. The caller holds GVI_LOCK_CUDA. */
gv_status gvi_load_first_code(gvi_gpu *gpu);

/* Fills `kernel`, which the caller keeps for this GPU, unless it has been found before. `shared_bytes` is 0
 * unless it needs more than CUDA's usual limit. */
gv_status gvi_find_built_in(gvi_gpu *gpu, const char *module_name, const char *name, int shared_bytes,
                            gvi_kernel *kernel);

gv_status gvi_find_in_module(gvi_gpu *gpu, CUmodule module, const char *name, int shared_bytes,
                             gvi_kernel *kernel);

#endif
