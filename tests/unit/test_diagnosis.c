/* The words for CUDA's failures. */
#include "cuda/driver/context.h"
#include "cuda/driver/diagnosis.h"
#include "cuda/driver/errors.h"
#include "support/support.h"

#define EXPLAINS(call, status, ...) FAILS(gvi_finish("gv_example", call), status, __VA_ARGS__)

START_TEST(each_cause_has_its_cure) {
    EXPLAINS(gvi_explain_no_gpu(cudaErrorInsufficientDriver, 0, 13000, NULL), GV_ERR_NO_DEVICE,
             "no NVIDIA driver", "install one for CUDA 13");
    EXPLAINS(gvi_explain_no_gpu(cudaErrorInsufficientDriver, 12040, 13000, NULL), GV_ERR_NO_DEVICE, "too old",
             "CUDA 12.4", "built with 13.0", "update the driver");
    EXPLAINS(gvi_explain_no_gpu(cudaErrorNoDevice, 13000, 13000, "7"), GV_ERR_NO_DEVICE,
             "CUDA_VISIBLE_DEVICES is \"7\"", "unset it");
    EXPLAINS(gvi_explain_no_gpu(cudaErrorNoDevice, 13000, 13000, NULL), GV_ERR_NO_DEVICE, "sees no GPU",
             "nvidia-smi");
    EXPLAINS(gvi_explain_no_gpu(cudaErrorStubLibrary, 0, 13000, NULL), GV_ERR_NO_DEVICE, "stub",
             "LD_LIBRARY_PATH");
    EXPLAINS(gvi_explain_no_gpu(cudaErrorSystemDriverMismatch, 13000, 13000, NULL), GV_ERR_NO_DEVICE,
             "reboot");
    EXPLAINS(gvi_explain_no_gpu(cudaErrorUnknown, 13000, 13000, NULL), GV_ERR_NO_DEVICE, "cudaErrorUnknown",
             "nvidia-smi");
    EXPLAINS(gvi_explain_no_code(cudaErrorNoKernelImageForDevice, 1, 8, 9), GV_ERR_NO_DEVICE, "GPU 1",
             "no code for the card", "8.9", "-Dgpu_arch=89");
    EXPLAINS(gvi_explain_no_code(cudaErrorNoKernelImageForDevice, 0, 6, 1), GV_ERR_NO_DEVICE, "6.1",
             "Turing");
    EXPLAINS(gvi_explain_no_code(cudaErrorInvalidKernelImage, 0, 8, 6), GV_ERR_NO_DEVICE,
             "cannot read the kernels", "cudaErrorInvalidKernelImage", "update the driver");
}
END_TEST

static cudaError_t cudaExample(cudaError_t error) {
    return error;
}

START_TEST(a_failed_call_is_named_with_its_place) {
    gvi_gpu gpu = {0};
    EXPLAINS(GVI_CUDA(&gpu, cudaExample(cudaErrorInvalidValue)), GV_ERR_DEVICE,
             "gv_example: cudaExample failed with cudaErrorInvalidValue (invalid argument) at ",
             "test_diagnosis.c:");
    EXPLAINS(GVI_CUDA(&gpu, cudaExample(cudaErrorMemoryAllocation)), GV_ERR_NO_MEMORY, "out of memory");
    ck_assert_int_eq(gpu.sticky_error, 0);
    EXPLAINS(GVI_CUDA(&gpu, cudaExample(cudaErrorIllegalAddress)), GV_ERR_DEVICE, "cudaErrorIllegalAddress");
    gvi_context_guard guard;
    EXPLAINS(gvi_enter_gpu(&gpu, &guard), GV_ERR_DEVICE, "failed earlier with cudaErrorIllegalAddress");
}
END_TEST

void add_diagnosis_tests(TCase *tests) {
    tcase_add_test(tests, each_cause_has_its_cure);
    tcase_add_test(tests, a_failed_call_is_named_with_its_place);
}
