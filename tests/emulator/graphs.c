/* Stream capture, graphs and their user objects. */
#include "runtime.h"

/* NOLINTBEGIN(misc-unused-parameters,readability-inconsistent-declaration-parameter-name): CUDA's signatures
 */

struct CUuserObject_st {
    void *data;
    cudaHostFn_t destroy;
    cudaUserObject_t next;
};

struct CUgraphExec_st {
    cudaGraph_t source, graph; /* the second is what runs, with any nodes replaced */
};

static _Thread_local enum cudaStreamCaptureMode thread_mode = cudaStreamCaptureModeGlobal;

CUresult cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode *mode) {
    enum cudaStreamCaptureMode former = thread_mode;
    thread_mode = (enum cudaStreamCaptureMode) * mode;
    *mode = (CUstreamCaptureMode)former;
    return CUDA_SUCCESS;
}

cudaError_t spoil_capture(cudaGraph_t graph, cudaError_t error) {
    graph->invalid = true;
    return error;
}

cudaError_t check_safe(void) {
    for (cudaStream_t stream = all_streams(); stream && thread_mode == cudaStreamCaptureModeGlobal;
         stream = stream->next)
        if (stream->capture && stream->capture->mode == cudaStreamCaptureModeGlobal)
            return spoil_capture(stream->capture, cudaErrorStreamCaptureUnsupported);
    return cudaSuccess;
}

static cudaError_t create_graph(cudaGraph_t *graph) {
    *graph = new_object(sizeof **graph);
    (*graph)->references = 1;
    emulator.objects++;
    return cudaSuccess;
}

cudaError_t cudaGraphCreate(cudaGraph_t *graph, unsigned flags) {
    return CALL(create_graph(graph));
}

static cudaError_t link_nodes(const CUgraphNode *from, size_t count, work *to) {
    for (size_t i = 0; i < count; i++) {
        if (to->follows_count == MAX_EDGES) return cudaErrorNotSupported;
        to->follows[to->follows_count++] = (work *)from[i];
    }
    return cudaSuccess;
}

static work *kernel_of(const CUDA_KERNEL_NODE_PARAMS *kernel) {
    return new_kernel(kernel->func, kernel->gridDimX, kernel->blockDimX, kernel->sharedMemBytes,
                      kernel->kernelParams[0]);
}

static cudaError_t add_node(CUgraphNode *node, cudaGraph_t graph, const CUgraphNode *after, size_t count,
                            const CUDA_KERNEL_NODE_PARAMS *kernel) {
    work *item = kernel_of(kernel);
    if (!item) return cudaErrorInvalidValue;
    item->next_in_graph = graph->newest;
    *node = (CUgraphNode)(graph->newest = item);
    return link_nodes(after, count, item);
}

CUresult cuGraphAddKernelNode(CUgraphNode *node, CUgraph graph, const CUgraphNode *after, size_t count,
                              const CUDA_KERNEL_NODE_PARAMS *kernel) {
    return (CUresult)CALL(add_node(node, graph, after, count, kernel));
}

CUresult add_graph_edges(CUgraph graph, const CUgraphNode *from, const CUgraphNode *to, const void *edges,
                         size_t count) {
    return (CUresult)CALL(link_nodes(from, count, (work *)*to));
}

static cudaError_t begin_capture(cudaStream_t stream, enum cudaStreamCaptureMode mode) {
    static unsigned long long ids;
    if (stream != real_stream(stream) || stream->capture) return cudaErrorIllegalState;
    create_graph(&stream->capture);
    *stream->capture = (struct CUgraph_st){.references = 1, .id = ++ids, .mode = mode, .origin = stream};
    return cudaSuccess;
}

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, enum cudaStreamCaptureMode mode) {
    return CALL(begin_capture(stream, mode));
}

static cudaError_t destroy_user_object(cudaUserObject_t object) {
    object->destroy(object->data);
    free(object);
    return cudaSuccess;
}

void release_graph(cudaGraph_t graph) {
    if (--graph->references > 0) return;
    for (work *next; graph->newest; graph->newest = next) {
        next = graph->newest->next_in_graph;
        release_work(graph->newest);
    }
    for (cudaUserObject_t next; graph->objects; graph->objects = next) {
        next = graph->objects->next;
        destroy_user_object(graph->objects);
    }
    free(graph);
    emulator.objects--;
}

static cudaError_t end_capture(cudaStream_t origin, cudaGraph_t *graph) {
    cudaGraph_t made = origin->capture;
    *graph = NULL;
    if (!made || made->origin != origin) return cudaErrorIllegalState;
    for (cudaStream_t stream = all_streams(); stream; stream = stream->next)
        if (stream->capture == made) stream->capture = NULL;
    if (!made->invalid && !injected) return *graph = made, cudaSuccess;
    release_graph(made);
    return cudaErrorStreamCaptureInvalidated;
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t *graph) {
    return CALL_ANYWAY(end_capture(real_stream(stream), graph));
}

static cudaError_t describe(cudaGraph_t capture, CUstreamCaptureStatus *status, cuuint64_t *id,
                            cudaGraph_t *graph) {
    *status = !capture           ? CU_STREAM_CAPTURE_STATUS_NONE
              : capture->invalid ? CU_STREAM_CAPTURE_STATUS_INVALIDATED
                                 : CU_STREAM_CAPTURE_STATUS_ACTIVE;
    if (*status == CU_STREAM_CAPTURE_STATUS_ACTIVE) *id = capture->id, *graph = capture;
    return cudaSuccess;
}

CUresult get_capture_info(CUstream stream, CUstreamCaptureStatus *status, cuuint64_t *id, CUgraph *graph,
                          const CUgraphNode **dependencies, size_t *count) {
    return (CUresult)CALL(describe(real_stream(stream)->capture, status, id, graph));
}

static cudaError_t instantiate(cudaGraphExec_t *runnable, cudaGraph_t graph) {
    *runnable = new_object(sizeof **runnable);
    **runnable = (struct CUgraphExec_st){graph, graph};
    graph->references += 2;
    return cudaSuccess;
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t *runnable, cudaGraph_t graph,
                                          unsigned long long flags) {
    return CALL(instantiate(runnable, graph));
}

/* Only for a chain of kernels. It runs a copy from now on, since launches that are queued keep the old one.
 */
static cudaError_t replace_node(cudaGraphExec_t runnable, const work *node,
                                const CUDA_KERNEL_NODE_PARAMS *kernel) {
    cudaGraph_t old = runnable->graph;
    create_graph(&runnable->graph);
    bool found = false;
    work *later = NULL;
    for (const work *was = old->newest, *source = runnable->source->newest; was;
         was = was->next_in_graph, source = source->next_in_graph) {
        work *copy = source == node ? kernel_of(kernel)
                                    : new_kernel((CUfunction)was->kernel, was->blocks, was->threads,
                                                 was->bytes, was->parameters);
        if (!copy) abort();
        found |= source == node;
        copy->follows_count = was->follows_count;
        if (later)
            later->follows[0] = later->next_in_graph = copy;
        else
            runnable->graph->newest = copy;
        later = copy;
    }
    release_graph(old);
    return found ? cudaSuccess : cudaErrorInvalidValue;
}

CUresult cuGraphExecKernelNodeSetParams(CUgraphExec runnable, CUgraphNode node,
                                        const CUDA_KERNEL_NODE_PARAMS *kernel) {
    return (CUresult)CALL(replace_node(runnable, (const work *)node, kernel));
}

static cudaError_t launch(cudaGraph_t graph, cudaStream_t stream) {
    if (stream->capture) return spoil_capture(stream->capture, cudaErrorStreamCaptureUnsupported);
    graph->references++;
    return enqueue(stream, new_work((work){.kind = GRAPH, .graph = graph}));
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t runnable, cudaStream_t stream) {
    return CALL(launch(runnable->graph, real_stream(stream)));
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
    return CALL_ANYWAY((release_graph(graph), cudaSuccess));
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t runnable) {
    return CALL_ANYWAY(
        (release_graph(runnable->source), release_graph(runnable->graph), free(runnable), cudaSuccess));
}

static cudaError_t create_user_object(cudaUserObject_t *object, void *data, cudaHostFn_t destroy) {
    *object = new_object(sizeof **object);
    **object = (struct CUuserObject_st){data, destroy, NULL};
    return cudaSuccess;
}

/* An object has one reference, which a graph can take over. */
cudaError_t cudaUserObjectCreate(cudaUserObject_t *object, void *data, cudaHostFn_t destroy,
                                 unsigned references, unsigned flags) {
    return CALL(create_user_object(object, data, destroy));
}

cudaError_t cudaUserObjectRelease(cudaUserObject_t object, unsigned count) {
    return CALL_ANYWAY(destroy_user_object(object));
}

cudaError_t cudaGraphRetainUserObject(cudaGraph_t graph, cudaUserObject_t object, unsigned count,
                                      unsigned flags) {
    return CALL((object->next = graph->objects, graph->objects = object, cudaSuccess));
}

/* NOLINTEND(misc-unused-parameters,readability-inconsistent-declaration-parameter-name) */
