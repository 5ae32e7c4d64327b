#include "cuda/driver/diagnosis.h"

#include <cuda_runtime_api.h>

#include "base/error.h"
#include "config.h"

#define NO_GPU "no GPU can be used: "

gv_status gvi_explain_no_gpu(int error, int driver_version, int runtime_version, const char *visible) {
    if (error == cudaErrorStubLibrary)
        return gvi_fail(GV_ERR_NO_DEVICE, NO_GPU
                        "the libcuda that was loaded is the toolkit's stub; take its stubs "
                        "folder out of LD_LIBRARY_PATH, and install the NVIDIA driver if there is none");
    if (error == cudaErrorInsufficientDriver && driver_version == 0)
        return gvi_fail(GV_ERR_NO_DEVICE,
                        NO_GPU "no NVIDIA driver was found; install one for CUDA %d or later, or in "
                               "a container pass the GPU in (docker run --gpus all)",
                        runtime_version / 1000);
    if (error == cudaErrorInsufficientDriver)
        return gvi_fail(GV_ERR_NO_DEVICE,
                        NO_GPU
                        "the driver is too old: it supports CUDA %d.%d, and libgpuvec was built "
                        "with %d.%d; update the driver, or build with an older toolkit (12.0 or later)",
                        driver_version / 1000, driver_version % 1000 / 10, runtime_version / 1000,
                        runtime_version % 1000 / 10);
    if ((error == cudaErrorNoDevice || error == cudaErrorInvalidDevice) && visible)
        return gvi_fail(GV_ERR_NO_DEVICE,
                        NO_GPU "CUDA_VISIBLE_DEVICES is \"%.100s\", which hides every GPU; unset it, or "
                               "name a GPU that `nvidia-smi -L` lists",
                        visible);
    if (error == cudaErrorNoDevice)
        return gvi_fail(GV_ERR_NO_DEVICE,
                        NO_GPU "the driver sees no GPU; check `nvidia-smi -L` and the permissions of "
                               "/dev/nvidia*, or in a container pass the GPU in (docker run --gpus all)");
    if (error == cudaErrorSystemDriverMismatch || error == cudaErrorCompatNotSupportedOnDevice)
        return gvi_fail(GV_ERR_NO_DEVICE,
                        NO_GPU "libcuda does not match the driver in the kernel; reboot if the driver "
                               "was just updated, and take any cuda-compat folder out of LD_LIBRARY_PATH");
    return gvi_fail(GV_ERR_NO_DEVICE,
                    NO_GPU "CUDA failed to start with %s (%s); check that `nvidia-smi` works, and that "
                           "this process was not forked from one that had used CUDA",
                    cudaGetErrorName((cudaError_t)error), cudaGetErrorString((cudaError_t)error));
}

gv_status gvi_explain_no_code(int error, int device, int major, int minor) {
    if (major * 10 + minor < 75)
        return gvi_fail(GV_ERR_NO_DEVICE,
                        "GPU %d cannot be used: it has compute capability %d.%d, and libgpuvec needs "
                        "7.5 (Turing) or later; use GV_DEVICE=cpu",
                        device, major, minor);
    if (error == cudaErrorInvalidKernelImage || error == cudaErrorInvalidPtx)
        return gvi_fail(
            GV_ERR_NO_DEVICE,
            "GPU %d cannot be used: the driver cannot read the kernels of this libgpuvec, which was "
            "built with CUDA %d.%d (CUDA says %s); update the driver, or build with the toolkit "
            "version that `nvidia-smi` shows",
            device, CUDART_VERSION / 1000, CUDART_VERSION % 1000 / 10, cudaGetErrorName((cudaError_t)error));
    return gvi_fail(GV_ERR_NO_DEVICE,
                    "GPU %d cannot be used: this libgpuvec has no code for the card, which has compute "
                    "capability %d.%d (it was built for " GVI_GPU_ARCHITECTURES
                    ", and CUDA says %s); %sbuild it again "
                    "with -Dgpu_arch=%d%d",
                    device, major, minor, cudaGetErrorName((cudaError_t)error),
                    error == cudaErrorUnsupportedPtxVersion ? "update the driver, or " : "", major, minor);
}
