/* Says why a GPU cannot be used and what to do about it. Each gives GV_ERR_NO_DEVICE. */
#ifndef GVI_CUDA_DRIVER_DIAGNOSIS_H
#define GVI_CUDA_DRIVER_DIAGNOSIS_H

#include "gpuvec.h"

/* `error` is what CUDA's start gave, and `visible` is $CUDA_VISIBLE_DEVICES or NULL. */
gv_status gvi_explain_no_gpu(int error, int driver_version, int runtime_version, const char *visible);

/* `error` is what loading the kernels gave on a card of that compute capability. */
gv_status gvi_explain_no_code(int error, int device, int major, int minor);

#endif
