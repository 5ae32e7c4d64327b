#ifndef GVI_CUDA_TRANSFER_COPIES_H
#define GVI_CUDA_TRANSFER_COPIES_H

#include "cuda/driver/gpu.h"

/* Copies between the device and pageable memory, which is the caller's again when this returns. Runs under a
 * context guard. */
gv_status gvi_copy_pageable(gvi_gpu_queue *queue, char *device, char *host, size_t bytes, bool uploads);

#endif
