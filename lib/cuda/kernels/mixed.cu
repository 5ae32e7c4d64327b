// The direct kernels that belong to no one dtype's module.
#include "cuda/kernels/direct.cuh"

GVI_MIXED_KERNELS(GVI_DIRECT_KERNEL)
