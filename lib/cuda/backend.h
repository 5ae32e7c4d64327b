/* The CUDA backend, as the rest of the library sees it. Without a toolkit, absent.c stands in. */
#ifndef GVI_CUDA_BACKEND_H
#define GVI_CUDA_BACKEND_H

#include "backend/backend.h"

/* The GPUs that the driver shows; 0 if it cannot be used. */
int gvi_cuda_count(void);

/* Whether this machine has an NVIDIA driver, working or not. */
bool gvi_cuda_driver_installed(void);

/* The backend for a GPU, or a failure that gives the cause and the cure. */
gv_status gvi_cuda_backend(int device, const gvi_backend **backend);

#endif
