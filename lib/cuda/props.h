#ifndef GVI_CUDA_PROPS_H
#define GVI_CUDA_PROPS_H

#include "gpuvec.h"

/* Works on a card that cannot run the kernels too. */
gv_status gvi_describe_gpu(int device, const gv_device_props **props);

#endif
