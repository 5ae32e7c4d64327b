// The direct kernels of one module. The build compiles this file once for each, as GVI_MODULE.
#include "cuda/kernels/direct.cuh"

GVI_JOIN(GVI_DIRECT_KERNELS_, GVI_MODULE)(GVI_DIRECT_KERNEL)
