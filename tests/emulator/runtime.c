/* A CUDA runtime and driver with one small GPU, whose memory is the host's and whose streams run at once. It
 * lets the CUDA backend and its kernels be tested where there is no card. */
#include <cuda.h>
#include <cuda_runtime_api.h>
#include <malloc.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "threads.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters,readability-inconsistent-declaration-parameter-name): CUDA's signatures
 */

enum { MEMORY_BYTES = 1 << 30, ALIGNMENT = 256 };

static char context_and_pool; /* only their addresses matter */
static _Thread_local CUcontext current;
static atomic_size_t used_bytes, reserved_bytes;
static pthread_mutex_t launching = PTHREAD_MUTEX_INITIALIZER;

const char *cudaGetErrorName(cudaError_t error) {
    return error == cudaErrorMemoryAllocation ? "cudaErrorMemoryAllocation" : "cudaErrorEmulated";
}

const char *cudaGetErrorString(cudaError_t error) {
    return error == cudaErrorMemoryAllocation ? "out of memory" : "an emulated failure";
}

cudaError_t cudaGetLastError(void) {
    return cudaSuccess;
}

cudaError_t cudaPeekAtLastError(void) {
    return cudaSuccess;
}

cudaError_t cudaDriverGetVersion(int *version) {
    return *version = CUDART_VERSION, cudaSuccess;
}

cudaError_t cudaGetDeviceCount(int *count) {
    const char *visible = getenv("CUDA_VISIBLE_DEVICES");
    return visible && *visible != '0' ? cudaErrorNoDevice : (*count = 1, cudaSuccess);
}

cudaError_t cudaSetDevice(int device) {
    return current = (CUcontext)&context_and_pool, cudaSuccess;
}

cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp *card, int device) {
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

cudaError_t cudaDeviceGetAttribute(int *value, enum cudaDeviceAttr attribute, int device) {
    switch (attribute) {
    case cudaDevAttrComputeCapabilityMajor: return *value = 9, cudaSuccess;
    case cudaDevAttrComputeCapabilityMinor: return *value = 0, cudaSuccess;
    case cudaDevAttrMultiProcessorCount:
    case cudaDevAttrMemoryPoolsSupported: return *value = 1, cudaSuccess;
    case cudaDevAttrClockRate:
    case cudaDevAttrMemoryClockRate: return *value = 1000000, cudaSuccess;
    default: return cudaErrorInvalidValue;
    }
}

/* Whatever needs a context fails without one, as it would on the wrong GPU. */
static cudaError_t in_context(void) {
    return current ? cudaSuccess : cudaErrorDeviceUninitialized;
}

cudaError_t cudaDeviceGetStreamPriorityRange(int *least, int *greatest) {
    return *least = 0, *greatest = -5, in_context();
}

cudaError_t cudaDeviceSynchronize(void) {
    return in_context();
}

/* ---- Memory ---- */

cudaError_t cudaMemGetInfo(size_t *free_bytes, size_t *total) {
    return *free_bytes = MEMORY_BYTES - reserved_bytes, *total = MEMORY_BYTES, in_context();
}

cudaError_t cudaMemPoolCreate(cudaMemPool_t *pool, const struct cudaMemPoolProps *props) {
    return *pool = (cudaMemPool_t)&context_and_pool, in_context();
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t pool, enum cudaMemPoolAttr attribute, void *value) {
    return in_context();
}

cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t pool, enum cudaMemPoolAttr attribute, void *value) {
    return *(uint64_t *)value = attribute == cudaMemPoolAttrUsedMemCurrent ? used_bytes : reserved_bytes,
                      in_context();
}

cudaError_t cudaMemPoolTrimTo(cudaMemPool_t pool, size_t keep) {
    atomic_store(&reserved_bytes, used_bytes);
    return in_context();
}

cudaError_t cudaMalloc(void **memory, size_t bytes) {
    if (used_bytes + bytes > MEMORY_BYTES || posix_memalign(memory, ALIGNMENT, bytes) != 0)
        return cudaErrorMemoryAllocation;
    memset(*memory, 0xee, bytes < 2 << 20 ? bytes : 0); /* so that nothing can rely on zeros */
    size_t now_used =
        atomic_fetch_add(&used_bytes, malloc_usable_size(*memory)) + malloc_usable_size(*memory);
    if (now_used > reserved_bytes) reserved_bytes = now_used;
    return in_context();
}

cudaError_t cudaFree(void *memory) {
    used_bytes -= malloc_usable_size(memory);
    free(memory);
    return in_context();
}

cudaError_t cudaMallocFromPoolAsync(void **memory, size_t bytes, cudaMemPool_t pool, cudaStream_t stream) {
    return cudaMalloc(memory, bytes);
}

cudaError_t cudaFreeAsync(void *memory, cudaStream_t stream) {
    return cudaFree(memory);
}

cudaError_t cudaHostAlloc(void **memory, size_t bytes, unsigned flags) {
    return posix_memalign(memory, ALIGNMENT, bytes) == 0 ? in_context() : cudaErrorMemoryAllocation;
}

cudaError_t cudaFreeHost(void *memory) {
    return free(memory), in_context();
}

cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t bytes, enum cudaMemcpyKind kind,
                            cudaStream_t stream) {
    return memcpy(to, from, bytes), in_context();
}

cudaError_t cudaMemsetAsync(void *to, int value, size_t bytes, cudaStream_t stream) {
    return memset(to, value, bytes), in_context();
}

/* ---- Streams and events ---- */

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned flags) {
    return (*stream = malloc(1)) ? in_context() : cudaErrorMemoryAllocation;
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
    return free(stream), in_context();
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
    return in_context();
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags) {
    return in_context();
}

struct CUevent_st {
    struct timespec time;
};

cudaError_t cudaEventCreate(cudaEvent_t *event) {
    return (*event = calloc(1, sizeof **event)) ? in_context() : cudaErrorMemoryAllocation;
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned flags) {
    return cudaEventCreate(event);
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
    return free(event), in_context();
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
    return clock_gettime(CLOCK_MONOTONIC, &event->time), in_context();
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
    return in_context();
}

cudaError_t cudaEventElapsedTime(float *milliseconds, cudaEvent_t start, cudaEvent_t stop) {
    *milliseconds = (float)((double)(stop->time.tv_sec - start->time.tv_sec) * 1e3 +
                            (double)(stop->time.tv_nsec - start->time.tv_nsec) / 1e6);
    return in_context();
}

/* ---- The driver ---- */

CUresult cuCtxGetCurrent(CUcontext *context) {
    return *context = current, CUDA_SUCCESS;
}

CUresult cuCtxSetCurrent(CUcontext context) {
    return current = context, CUDA_SUCCESS;
}

CUresult cuModuleLoadData(CUmodule *module, const void *image) {
    return *module = (CUmodule)image, (CUresult)in_context();
}

CUresult cuModuleUnload(CUmodule module) {
    return (CUresult)in_context();
}

CUresult cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name) {
    return (*function = (CUfunction)emulator_find(name)) ? CUDA_SUCCESS : CUDA_ERROR_NOT_FOUND;
}

CUresult cuFuncGetAttribute(int *value, CUfunction_attribute attribute, CUfunction function) {
    return *value = 90, CUDA_SUCCESS;
}

CUresult cuLaunchKernelEx(const CUlaunchConfig *config, CUfunction function, void **parameters,
                          void **extra) {
    const emulated_kernel *kernel = (const emulated_kernel *)function;
    if (config->gridDimX == 0 || config->sharedMemBytes > EMULATED_SHARED_BYTES ||
        kernel->parameter_bytes > 4096)
        return CUDA_ERROR_INVALID_VALUE;
    pthread_mutex_lock(&launching);
    bool within_bounds =
        emulator_launch(kernel, config->gridDimX, config->blockDimX, config->sharedMemBytes, parameters[0]);
    pthread_mutex_unlock(&launching);
    return within_bounds ? (CUresult)in_context() : CUDA_ERROR_ILLEGAL_ADDRESS;
}

static cudaError_t find_entry(const char *name, void **function) {
#define ENTRY(entry) \
    { #entry, (void (*)(void))entry }
    static const struct {
        const char *name;
        void (*function)(void);
    } entries[] = {ENTRY(cuCtxGetCurrent), ENTRY(cuCtxSetCurrent),     ENTRY(cuModuleLoadData),
                   ENTRY(cuModuleUnload),  ENTRY(cuModuleGetFunction), ENTRY(cuFuncGetAttribute),
                   ENTRY(cuLaunchKernelEx)};
    for (size_t i = 0; i < sizeof entries / sizeof entries[0]; i++)
        if (strcmp(entries[i].name, name) == 0) memcpy(function, &entries[i].function, sizeof *function);
    return cudaSuccess;
}

#if CUDART_VERSION >= 13000
cudaError_t cudaGetDriverEntryPointByVersion(const char *name, void **function, unsigned version,
                                             unsigned long long flags,
                                             enum cudaDriverEntryPointQueryResult *found) {
#else
cudaError_t cudaGetDriverEntryPoint(const char *name, void **function, unsigned long long flags,
                                    enum cudaDriverEntryPointQueryResult *found) {
#endif
    return find_entry(name, function);
}

/* NOLINTEND(misc-unused-parameters,readability-inconsistent-declaration-parameter-name) */
