/* Errors, devices, contexts and launches. */
#include <malloc.h>
#include <pthread.h>

#include "runtime.h"

/* NOLINTBEGIN(misc-unused-parameters,readability-inconsistent-declaration-parameter-name): CUDA's signatures
 */

emulator_controls emulator;
_Thread_local cudaError_t injected;
_Thread_local bool emulator_is_calling;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static char contexts[GPUS]; /* only their addresses matter */
static _Atomic unsigned resets[GPUS];
static _Thread_local CUcontext current;
static _Thread_local cudaError_t last_error;

bool machine_has(const char *trait) {
    const char *machine = getenv("EMULATED_MACHINE");
    return machine && strcmp(machine, trait) == 0;
}

void *new_object(size_t bytes) {
    void *made = memalign(16, bytes);
    if (!made) abort();
    return memset(made, 0, bytes);
}

CUcontext context_of(int gpu) {
    return (CUcontext)&contexts[gpu];
}

int current_gpu(void) {
    return current == context_of(0) ? 0 : current == context_of(1) ? 1 : -1;
}

/* TSan is shown nothing of the emulator. Its lock would otherwise seem to order the library's threads, and
 * hide races. */
#define ANNOTATION(name) void Annotate##name(const char *file, int line) __attribute__((weak));
#define ANNOTATIONS(X, edge) X(IgnoreReads##edge) X(IgnoreWrites##edge) X(IgnoreSync##edge)
ANNOTATIONS(ANNOTATION, Begin)
ANNOTATIONS(ANNOTATION, End)
#define ANNOTATE(name) \
    if (Annotate##name) Annotate##name(__FILE__, __LINE__);

cudaError_t begin_call(const char *function, bool needs_context) {
    ANNOTATIONS(ANNOTATE, Begin)
    pthread_mutex_lock(&lock);
    emulator_is_calling = true;
    if (needs_context && (current_gpu() < 0 || resets[current_gpu()]))
        abort(); /* a wrong GPU, or dead handles */
    return emulator.fault ? (cudaError_t)emulator.fault(function) : cudaSuccess;
}

cudaError_t end_call(cudaError_t fault, cudaError_t outcome) {
    emulator_is_calling = false;
    pthread_mutex_unlock(&lock);
    ANNOTATIONS(ANNOTATE, End)
    if (fault) outcome = fault;
    if (outcome && outcome != cudaErrorNotReady) last_error = outcome;
    return outcome;
}

const char *cudaGetErrorName(cudaError_t error) {
    return error == cudaErrorMemoryAllocation ? "cudaErrorMemoryAllocation"
           : error == cudaErrorIllegalAddress ? "cudaErrorIllegalAddress"
                                              : "cudaErrorEmulated";
}

const char *cudaGetErrorString(cudaError_t error) {
    return error == cudaErrorMemoryAllocation ? "out of memory" : "an emulated failure";
}

cudaError_t cudaGetLastError(void) {
    cudaError_t error = last_error;
    last_error = cudaSuccess;
    return error;
}

cudaError_t cudaPeekAtLastError(void) {
    return last_error;
}

int driver_version(void) {
    return machine_has("no-driver")     ? 0
           : machine_has("old-driver")  ? 11080
           : machine_has("driver-12.0") ? 12000
                                        : CUDART_VERSION;
}

cudaError_t cudaDriverGetVersion(int *version) {
    return CALL_IF(false, (*version = driver_version(), cudaSuccess));
}

static cudaError_t count_gpus(int *count) {
    const char *visible = getenv("CUDA_VISIBLE_DEVICES");
    if (machine_has("no-driver") || machine_has("old-driver")) return cudaErrorInsufficientDriver;
    return visible && *visible != '0' ? cudaErrorNoDevice : (*count = GPUS, cudaSuccess);
}

cudaError_t cudaGetDeviceCount(int *count) {
    return CALL_IF(false, count_gpus(count));
}

cudaError_t cudaSetDevice(int device) {
    return CALL_IF(false, (current = context_of(device), cudaSuccess));
}

static cudaError_t describe(struct cudaDeviceProp *card) {
    *card = (struct cudaDeviceProp){.name = "Emulated GPU",
                                    .totalGlobalMem = MEMORY_BYTES,
                                    .major = 9,
                                    .multiProcessorCount = 1,
                                    .warpSize = 32,
                                    .maxThreadsPerBlock = 1024,
                                    .maxThreadsPerMultiProcessor = 2048,
                                    .maxBlocksPerMultiProcessor = 32,
                                    .regsPerMultiprocessor = 65536,
                                    .sharedMemPerMultiprocessor = 65536,
                                    .l2CacheSize = 1 << 20,
                                    .memoryBusWidth = 64,
                                    .maxThreadsDim = {1024, 1024, 64},
                                    .maxGridSize = {INT32_MAX, 65535, 65535}};
    return cudaSuccess;
}

static cudaError_t look_up(int *value, enum cudaDeviceAttr attribute) {
    switch (attribute) {
    case cudaDevAttrComputeCapabilityMajor: return *value = 9, cudaSuccess;
    case cudaDevAttrComputeCapabilityMinor: return *value = machine_has("newer-card") ? 3 : 0, cudaSuccess;
    case cudaDevAttrConcurrentManagedAccess: return *value = !machine_has("wsl"), cudaSuccess;
    case cudaDevAttrCooperativeLaunch:
    case cudaDevAttrClusterLaunch: return *value = 0, cudaSuccess; /* it runs one block at a time */
    case cudaDevAttrMultiProcessorCount: return *value = 1, cudaSuccess;
    case cudaDevAttrMemoryPoolsSupported: return *value = !machine_has("no-pools"), cudaSuccess;
    case cudaDevAttrMaxSharedMemoryPerBlockOptin: return *value = EMULATED_SHARED_BYTES, cudaSuccess;
    case cudaDevAttrClockRate:
    case cudaDevAttrMemoryClockRate: return *value = 1000000, cudaSuccess;
    default: return cudaErrorInvalidValue;
    }
}

cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp *card, int device) {
    return CALL_IF(false, describe(card));
}

cudaError_t cudaDeviceGetAttribute(int *value, enum cudaDeviceAttr attribute, int device) {
    return CALL_IF(false, look_up(value, attribute));
}

cudaError_t cudaDeviceGetStreamPriorityRange(int *least, int *greatest) {
    return CALL((*least = 0, *greatest = -5, cudaSuccess));
}

CUresult cuCtxGetCurrent(CUcontext *context) {
    return (CUresult)CALL_IF(false, (*context = current, cudaSuccess));
}

/* It fails only for a context that is gone, so no fault is injected. */
CUresult cuCtxGetId(CUcontext context, unsigned long long *id) {
    *id = resets[context == context_of(1)];
    return CUDA_SUCCESS;
}

static cudaError_t reset(int gpu) {
    resets[gpu]++;
    return cudaSuccess;
}

cudaError_t cudaDeviceReset(void) {
    return CALL(reset(current_gpu()));
}

CUresult cuCtxSetCurrent(CUcontext context) {
    return (CUresult)CALL_IF(false, (current = context, cudaSuccess));
}

CUresult cuFuncGetAttribute(int *value, CUfunction_attribute attribute, CUfunction function) {
    bool is_older = attribute == CU_FUNC_ATTRIBUTE_PTX_VERSION && machine_has("ptx-only");
    return (CUresult)CALL((*value = is_older ? 75 : 90, cudaSuccess));
}

CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute attribute, int value) {
    return (CUresult)CALL((((emulated_kernel *)function)->has_opted_in = true, cudaSuccess));
}

static cudaError_t launch(const CUlaunchConfig *config, CUfunction function, const void *parameters) {
    if (real_stream(config->hStream)->gpu != current_gpu()) return cudaErrorInvalidResourceHandle;
    work *item =
        new_kernel(function, config->gridDimX, config->blockDimX, config->sharedMemBytes, parameters);
    return item ? enqueue(config->hStream, item) : cudaErrorInvalidValue;
}

CUresult cuLaunchKernelEx(const CUlaunchConfig *config, CUfunction function, void **parameters,
                          void **extra) {
    return (CUresult)CALL(launch(config, function, parameters[0]));
}

/* NOLINTEND(misc-unused-parameters,readability-inconsistent-declaration-parameter-name) */
