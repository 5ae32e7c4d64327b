#include "cuda/driver/errors.h"

#include <string.h>

#include "base/log.h"

/* Those that ruin the context, such as an illegal address. They are numbers, since older toolkits lack some
 * names. */
static bool is_sticky(int error) {
    return error == 226 || error == 700 || error == 702 || error == 710 || (error >= 714 && error <= 719) ||
           error == 721 || error == 810 || error == 911;
}

void gvi_set_cuda_error(gvi_gpu *gpu, int error, const char *call, const char *file, int line) {
    /* A program that shares this runtime would otherwise take the error for its own. */
    if (cudaPeekAtLastError() == (cudaError_t)error) cudaGetLastError();
    if (gpu && is_sticky(error)) gpu->sticky_error = error;
    const char *folder = strstr(file, "lib/cuda/"), *function = strstr(call, "cu");
    gvi_set_error("%.*s failed with %s (%s) at %s:%d", (int)strcspn(function ? function : call, "("),
                  function ? function : call, cudaGetErrorName((cudaError_t)error),
                  cudaGetErrorString((cudaError_t)error), folder ? folder : file, line);
}

void gvi_check_clean_up(gvi_gpu *gpu, int error, const char *call, const char *file, int line) {
    if (error == cudaSuccess || error == cudaErrorCudartUnloading) return;
    char message[GVI_MESSAGE_SIZE];
    memcpy(message, gvi_pending_error(), sizeof message);
    gvi_log_if_failed(gvi_check_cuda(gpu, error, call, file, line));
    gvi_set_error("%s", message);
}
