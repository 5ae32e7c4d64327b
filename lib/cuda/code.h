/* The kernels that were compiled with the library. Each module is loaded on a GPU when it is first used. */
#ifndef GVI_CUDA_CODE_H
#define GVI_CUDA_CODE_H

#include "cuda/device.h"
#include "cuda/kernels/direct_list.h"

#define GVI_COUNT_ONE(...) +1 /* NOLINT(bugprone-macro-parentheses) */
#define GVI_COUNT_MODULE(module) GVI_DIRECT_KERNELS_##module(GVI_COUNT_ONE)
enum { GVI_DIRECT_COUNT = 0 GVI_DIRECT_MODULES(GVI_COUNT_MODULE), GVI_KERNEL_COUNT = GVI_DIRECT_COUNT };

typedef struct {
    CUfunction function;
    bool
        may_overlap; /* it waits for its predecessor by itself, so it may be launched before that has ended */
} gvi_kernel;

/* Finds out whether the library has code for this card. The caller holds GVI_LOCK_CUDA. */
gv_status gvi_load_first_code(gvi_gpu *gpu);

/* The number of a built-in kernel, or -1 if there is none of that name. */
int gvi_find_kernel(const char *name);

gv_status gvi_get_kernel(gvi_gpu *gpu, int number, const gvi_kernel **kernel);

/* Finds a kernel in a loaded module. */
gv_status gvi_kernel_in_module(gvi_gpu *gpu, CUmodule module, const char *name, gvi_kernel *kernel);

#endif
