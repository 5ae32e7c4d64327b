/* The driver's entry points. As in CUDA, a name gives its newest prototype that is no later than the version
 * that is asked for. */
#include <stdio.h>

#include "runtime.h"

/* NOLINTBEGIN(misc-unused-parameters,readability-inconsistent-declaration-parameter-name): CUDA's signatures
 */

/* A real driver would read or write through arguments that were never passed. */
static void other_prototype(void) {
    fputs("a driver function was called through the prototype of another CUDA version\n", stderr);
    abort();
}

#define ENTRY_AS(name, version, function) {#name, version, (void (*)(void))function},
#define ENTRY(name, version) {#name, version, (void (*)(void))name},
#define OTHER(name, version) {#name, version, other_prototype},

/* The versions are those of cudaTypedefs.h. A name's rows are in ascending order. */
static const struct {
    const char *name;
    int version;
    void (*function)(void);
} entries[] = {
    /* clang-format off */
    ENTRY(cuCtxGetCurrent, 4000)
    ENTRY(cuCtxGetId, 12000)
    ENTRY_AS(cuCtxRecordEvent, 12050, record_context_event)
    ENTRY(cuCtxSetCurrent, 4000)
    ENTRY(cuEventQuery, 2000)
    ENTRY(cuFuncGetAttribute, 2020)
    ENTRY_AS(cuFuncLoad, 12040, load_function)
    ENTRY(cuFuncSetAttribute, 9000)
    OTHER(cuGetProcAddress, 11030) ENTRY(cuGetProcAddress, 12000)
    OTHER(cuGraphAddDependencies, 10000) ENTRY_AS(cuGraphAddDependencies, 12030, add_graph_edges)
    OTHER(cuGraphAddKernelNode, 10000) ENTRY(cuGraphAddKernelNode, 12000)
    OTHER(cuGraphExecKernelNodeSetParams, 10010) ENTRY(cuGraphExecKernelNodeSetParams, 12000)
    OTHER(cuGraphKernelNodeSetAttribute, 11000) /* only for cooperative launches, which it lacks */
    ENTRY(cuLaunchKernelEx, 11060)
    ENTRY_AS(cuModuleEnumerateFunctions, 12040, enumerate_functions)
    ENTRY(cuModuleGetFunction, 2000)
    ENTRY_AS(cuModuleGetFunctionCount, 12040, count_functions)
    ENTRY(cuModuleLoadData, 2000)
    ENTRY(cuModuleUnload, 2000)
    ENTRY(cuPointerGetAttributes, 7000)
    OTHER(cuStreamGetCaptureInfo, 10010) ENTRY_AS(cuStreamGetCaptureInfo, 11030, get_capture_info)
    OTHER(cuStreamGetCaptureInfo, 12030)
    ENTRY(cuStreamGetCtx, 9020) OTHER(cuStreamGetCtx, 12050)
    ENTRY(cuStreamQuery, 2000)
    ENTRY(cuThreadExchangeStreamCaptureMode, 10010)
    /* clang-format on */
};

static cudaError_t find_entry(const char *name, int version, void **function) {
    *function = NULL;
    if (version > driver_version()) return cudaErrorInvalidValue;
    for (size_t i = 0; i < sizeof entries / sizeof entries[0]; i++)
        if (strcmp(entries[i].name, name) == 0 && entries[i].version <= version)
            memcpy(function, &entries[i].function, sizeof *function);
    return cudaSuccess;
}

CUresult cuGetProcAddress(const char *name, void **function, int version, cuuint64_t flags,
                          CUdriverProcAddressQueryResult *found) {
    return (CUresult)CALL_IF(false, find_entry(name, version, function));
}

#if CUDART_VERSION >= 12050
cudaError_t cudaGetDriverEntryPointByVersion(const char *name, void **function, unsigned version,
                                             unsigned long long flags,
                                             enum cudaDriverEntryPointQueryResult *found) {
    return CALL_IF(false, find_entry(name, (int)version, function));
}
#endif

#if CUDART_VERSION < 13000
cudaError_t cudaGetDriverEntryPoint(const char *name, void **function, unsigned long long flags,
                                    enum cudaDriverEntryPointQueryResult *found) {
    return CALL_IF(false, find_entry(name, CUDART_VERSION, function));
}
#endif

/* NOLINTEND(misc-unused-parameters,readability-inconsistent-declaration-parameter-name) */
