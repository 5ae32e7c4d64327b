/* A CUDA runtime and driver with two small GPUs, whose memory is the host's. It lets the CUDA backend and its
 * kernels be tested where there is no card, and is as strict as CUDA's documentation allows a real one to be.
 */
#ifndef EMULATOR_RUNTIME_H
#define EMULATOR_RUNTIME_H

#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdlib.h>
#include <string.h>

#include "controls.h"
#include "threads.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

enum { GPUS = 2, MAX_EDGES = 32, MEMORY_BYTES = 1 << 30 };

bool machine_has(const char *trait);
int driver_version(void);

/* Zeroed. It does not go through malloc, which tests make fail for the library alone. */
void *new_object(size_t bytes);

/* The GPU whose context is current, or -1. */
int current_gpu(void);
CUcontext context_of(int gpu);

/* Every entry point runs under one lock. CALL does nothing if a fault is injected. CALL_ANYWAY is for frees
 * and waits, which on a real card fail only when the context, and all its work and memory, is gone. */
cudaError_t begin_call(const char *function, bool needs_context);
cudaError_t end_call(cudaError_t fault, cudaError_t outcome);
extern _Thread_local cudaError_t injected;
#define CALL_IF(needs_context, work)                                                    \
    ((injected = begin_call(__func__, needs_context)) ? end_call(injected, cudaSuccess) \
                                                      : end_call(cudaSuccess, (work)))
#define CALL(work) CALL_IF(true, work)
#define CALL_ANYWAY(work) (injected = begin_call(__func__, true), end_call(injected, (work)))

/* ---- work.c: what streams hold ---- */

typedef struct work {
    enum { NOTHING, KERNEL, COPY, FILL, FREE, STAMP, GRAPH } kind;
    const emulated_kernel *kernel;
    unsigned blocks, threads;
    void *to, *from;
    size_t bytes;
    int value;
    cudaGraph_t graph;

    unsigned references;
    bool done;
    double seconds;
    struct work *after[2];
    struct work *next_in_graph, *follows[MAX_EDGES];
    unsigned follows_count;
    _Alignas(16) char parameters[];
} work;

struct CUstream_st {
    int gpu, priority;
    work *last;
    unsigned waiting;
    bool has_used_a_pool;
    cudaGraph_t capture;
    struct CUstream_st *next;
};

struct CUgraph_st {
    unsigned references;
    unsigned long long id;
    enum cudaStreamCaptureMode mode;
    cudaStream_t origin; /* until its capture ends */
    bool invalid;
    work *newest;
    cudaUserObject_t objects;
};

work *new_work(work what);
/* NULL if the launch is not valid. */
work *new_kernel(CUfunction function, unsigned blocks, unsigned threads, size_t shared_bytes,
                 const void *parameters);
work *retain_work(work *item);
void release_work(work *item);
void run_work(work *item);

/* Takes over `item`. */
cudaError_t enqueue(cudaStream_t stream, work *item);

/* ---- streams.c ---- */

/* cuCtxRecordEvent, which older toolkits don't declare. */
CUresult record_context_event(CUcontext context, CUevent event);

/* Turns the legacy and per-thread handles into streams. */
cudaStream_t real_stream(cudaStream_t stream);
cudaStream_t all_streams(void);
cudaError_t finish_gpu(int gpu);

/* ---- graphs.c ---- */

/* cuStreamGetCaptureInfo and cuGraphAddDependencies, whose arguments differ between toolkits. */
CUresult get_capture_info(CUstream stream, CUstreamCaptureStatus *status, cuuint64_t *id, CUgraph *graph,
                          const CUgraphNode **dependencies, size_t *count);
CUresult add_graph_edges(CUgraph graph, const CUgraphNode *from, const CUgraphNode *to, const void *edges,
                         size_t count);

void release_graph(cudaGraph_t graph);
cudaError_t spoil_capture(cudaGraph_t graph, cudaError_t error);

/* For calls that any capture in global mode forbids, unless this thread has relaxed. */
cudaError_t check_safe(void);

/* ---- modules.c ---- */

/* cuModuleGetFunctionCount, cuModuleEnumerateFunctions and cuFuncLoad, which older toolkits don't declare. */
CUresult count_functions(unsigned *count, CUmodule module);
CUresult enumerate_functions(CUfunction *functions, unsigned count, CUmodule module);
CUresult load_function(CUfunction function);

/* ---- memory.c ---- */

void free_block(void *memory);

/* What a sync does to a GPU's pool. */
void apply_release_threshold(int gpu);

/* With no concurrent managed access, managed memory is out of the host's reach from a launch until a sync. */
void protect_managed_memory(bool is_protected);

#endif
