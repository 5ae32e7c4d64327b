/* Opens each GPU: its context, its own streams, its pool and its kernels. */
#ifndef GVI_CUDA_DRIVER_DEVICE_H
#define GVI_CUDA_DRIVER_DEVICE_H

#include "cuda/driver/gpu.h"

/* Opens the GPU on first use. `device` exists. */
gv_status gvi_open_gpu(int device, gvi_gpu **gpu);

#endif
