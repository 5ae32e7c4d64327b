#include "cuda/driver/entry_points.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "backend/backend.h"
#include "base/clock.h"
#include "cuda/driver/diagnosis.h"

gvi_cuda_driver gvi_driver;

static cudaError_t start_error;
static _Atomic(const char *) gone;

static atomic_int guards;
static _Thread_local int own_guards;

void gvi_count_guard(int change) {
    own_guards += change;
    guards += change;
}

int gvi_threads_in_cuda(void) {
    return atomic_load_explicit(&guards, memory_order_relaxed);
}

static void note_fork(void) {
    guards = own_guards;
    gone = "CUDA does not survive a fork, and the parent process had started it; fork before the first "
           "GPU call, start the child with exec, or give it a stream on GV_DEVICE_CPU";
}

static void note_exit(void) {
    gone = "the process is exiting, and CUDA has shut down";
    enum { PATIENCE_NANOSECONDS = 2000000000 };
    for (int64_t until = gvi_nanoseconds() + PATIENCE_NANOSECONDS;
         guards > own_guards && gvi_nanoseconds() < until;)
        sched_yield();
}

/* Before CUDA 12.5 the runtime asks at its own version, for which this function has one prototype. */
static cudaError_t find_get_proc_address(PFN_cuGetProcAddress_v12000 *get_proc_address) {
    void *function = NULL;
    enum cudaDriverEntryPointQueryResult found;
#if CUDART_VERSION >= 12050
    cudaError_t error = cudaGetDriverEntryPointByVersion("cuGetProcAddress", &function, 12000,
                                                         cudaEnableLegacyStream, &found);
#else
    cudaError_t error =
        cudaGetDriverEntryPoint("cuGetProcAddress", &function, cudaEnableLegacyStream, &found);
#endif
    memcpy(get_proc_address, &function, sizeof function);
    return error == cudaSuccess && !function ? cudaErrorInsufficientDriver : error;
}

static cudaError_t find_function(PFN_cuGetProcAddress_v12000 get_proc_address, const char *name, int version,
                                 void *field) {
    enum { OLDEST_DRIVER = 12000 };
    void *function = NULL;
    bool is_optional = version > OLDEST_DRIVER;
    if (is_optional && gvi_driver.version < version) return cudaSuccess;
    if (get_proc_address(name, &function, version, CU_GET_PROC_ADDRESS_LEGACY_STREAM, NULL) != CUDA_SUCCESS)
        function = NULL;
    memcpy(field, &function, sizeof function);
    return function || is_optional ? cudaSuccess : cudaErrorInsufficientDriver;
}

static cudaError_t find_functions(void) {
    PFN_cuGetProcAddress_v12000 get_proc_address;
    cudaError_t error = find_get_proc_address(&get_proc_address);
#define FIND(name, version) \
    if (error == cudaSuccess) error = find_function(get_proc_address, #name, version, &gvi_driver.name);
    GVI_DRIVER_FUNCTIONS(FIND)
    return error;
}

/* A child that was forked in the middle of this comes here again, and must not touch the half-started driver.
 */
static void start(void) {
    int count = 0;
    start_error = gone                                         ? cudaErrorInitializationError
                  : pthread_atfork(NULL, NULL, note_fork) == 0 ? cudaSuccess
                                                               : cudaErrorMemoryAllocation;
    if (start_error != cudaSuccess) return;
    if (cudaDriverGetVersion(&gvi_driver.version) != cudaSuccess) gvi_driver.version = 0;
    start_error = cudaGetDeviceCount(&count);
    if (start_error == cudaSuccess && count == 0) start_error = cudaErrorNoDevice;
    if (start_error == cudaSuccess) start_error = find_functions();
    /* Handlers run last to first, so this one comes just before the runtime's own. */
    if (start_error == cudaSuccess && atexit(note_exit) != 0) start_error = cudaErrorMemoryAllocation;
    if (start_error == cudaSuccess) gvi_driver.gpu_count = count < GVI_MAX_GPUS ? count : GVI_MAX_GPUS;
}

gv_status gvi_start_driver(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start);
    if (start_error == cudaSuccess) return GV_OK;
    return gvi_explain_no_gpu((int)start_error, gvi_driver.version, CUDART_VERSION,
                              getenv("CUDA_VISIBLE_DEVICES"));
}

const char *gvi_driver_gone(void) {
    return gone;
}

bool gvi_has_driver(void) {
    return gvi_start_driver() == GV_OK || gvi_driver.version != 0 ||
           start_error != cudaErrorInsufficientDriver;
}
