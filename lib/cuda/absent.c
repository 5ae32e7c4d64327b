/* The CUDA backend of a build without a toolkit. */
#include <unistd.h>

#include "cuda/backend.h"

int gvi_cuda_count(void) {
    return 0;
}

bool gvi_cuda_driver_installed(void) {
    return access("/proc/driver/nvidia/version", F_OK) == 0;
}

gv_status gvi_cuda_backend(int device, const gvi_backend **backend) {
    *backend = NULL;
    return gvi_fail(GV_ERR_NO_DEVICE,
                    "GPU %d cannot be used: this libgpuvec was built without CUDA; install the "
                    "CUDA toolkit, put nvcc on the PATH and build it again",
                    device);
}
