#include "cuda/launch_list.h"

#include <stdlib.h>
#include <string.h>

#include "cuda/driver/allocator.h"

typedef struct {
    const gvi_kernel *kernel;
    gvi_launch_config config;
    unsigned bytes; /* to the next record */
    alignas(16) char parameters[];
} record;

static record *record_at(const gvi_launch_list *list, size_t offset) {
    return (void *)(list->records + offset);
}

void gvi_start_launches(gvi_launch_list *list, const gvi_gpu_queue *queue) {
    list->count = list->bytes = 0;
    list->kernel_hash = 0;
    list->backwards = atomic_load_explicit(&queue->backwards, memory_order_relaxed);
    list->capacity = sizeof list->few;
    list->records = list->few;
}

void gvi_free_launches(gvi_launch_list *list) {
    if (list->records != list->few) free(list->records);
}

GVI_RARE static gv_status grow(gvi_launch_list *list) {
    char *larger = malloc(2 * list->capacity);
    if (!larger) return gvi_out_of_host_memory(2 * list->capacity, "a call's launches");
    memcpy(larger, list->records, list->bytes);
    gvi_free_launches(list);
    list->records = larger;
    list->capacity *= 2;
    return GV_OK;
}

static void count_launch(gvi_launch_list *list, const record *added) {
    list->bytes += added->bytes;
    list->count++;
    list->kernel_hash = list->kernel_hash * 31 + (uintptr_t)added->kernel;
}

gv_status gvi_add_launch(gvi_launch_list *list, const gvi_kernel *kernel, gvi_launch_config config,
                         const void *parameters, size_t bytes) {
    size_t record_bytes = (sizeof(record) + bytes + alignof(record) - 1) / alignof(record) * alignof(record);
    while (list->bytes + record_bytes > list->capacity) GVI_TRY(grow(list));
    record *added = record_at(list, list->bytes);
    memset((char *)added + record_bytes - alignof(record), 0, alignof(record)); /* records are compared */
    *added = (record){kernel, config, (unsigned)record_bytes};
    memcpy(added->parameters, parameters, bytes);
    count_launch(list, added);
    return GV_OK;
}

gv_status gvi_repeat_launches(gvi_launch_list *list, gvi_span span) {
    const size_t end = list->bytes + span.end - span.first;
    while (end > list->capacity) GVI_TRY(grow(list));
    memcpy(list->records + list->bytes, list->records + span.first, span.end - span.first);
    while (list->bytes < end) count_launch(list, record_at(list, list->bytes));
    return GV_OK;
}

void *gvi_parameters_at(const gvi_launch_list *list, size_t offset) {
    return record_at(list, offset)->parameters;
}

gv_status gvi_launch_span(const gvi_launch_list *list, gvi_span span, gvi_gpu_queue *queue,
                          bool is_dependent) {
    gvi_note_direction(list, queue);
    for (size_t at = span.first; at < span.end; at += record_at(list, at)->bytes) {
        record *launch = record_at(list, at);
        void *parameters = launch->parameters;
        const gvi_kernel *kernel = launch->kernel;
        CUlaunchAttribute dependent = {.id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION,
                                       .value.programmaticStreamSerializationAllowed = 1},
                          cooperative = {.id = CU_LAUNCH_ATTRIBUTE_COOPERATIVE, .value.cooperative = 1};
        CUlaunchConfig cuda_config = {.gridDimX = launch->config.blocks,
                                      .gridDimY = 1,
                                      .gridDimZ = 1, /* generated kernels rely on a blockIdx.z of 0 */
                                      .blockDimX = launch->config.threads,
                                      .blockDimY = 1,
                                      .blockDimZ = 1,
                                      .sharedMemBytes = launch->config.shared_bytes,
                                      .hStream = queue->stream,
                                      .attrs = kernel->is_cooperative ? &cooperative : &dependent,
                                      .numAttrs = kernel->is_cooperative ||
                                                  (is_dependent && kernel->supports_dependent_launch)};
        const gv_status status = GVI_CUDA_RETRYING(
            queue->gpu, gvi_driver.cuLaunchKernelEx(&cuda_config, kernel->function, &parameters, NULL));
        /* GV_ERR_NO_MEMORY would promise that nothing has changed. */
        if (status != GV_OK) return status == GV_ERR_NO_MEMORY && at > span.first ? GV_ERR_DEVICE : status;
    }
    return GV_OK;
}

static CUDA_KERNEL_NODE_PARAMS node_of(const record *launch, void **parameters) {
    return (CUDA_KERNEL_NODE_PARAMS){.func = launch->kernel->function,
                                     .gridDimX = launch->config.blocks,
                                     .gridDimY = 1,
                                     .gridDimZ = 1,
                                     .blockDimX = launch->config.threads,
                                     .blockDimY = 1,
                                     .blockDimZ = 1,
                                     .sharedMemBytes = launch->config.shared_bytes,
                                     .kernelParams = parameters};
}

static gv_status add_node(gvi_gpu *gpu, gvi_chain *chain, record *launch) {
    static const CUgraphEdgeData programmatic = {.from_port = 1, .type = 1};
    void *parameters = launch->parameters;
    CUDA_KERNEL_NODE_PARAMS node = node_of(launch, &parameters);
    gvi_chain before = *chain;
    bool is_dependent =
        before.has_begun && launch->kernel->supports_dependent_launch && gvi_driver.cuGraphAddDependencies;
    *chain = (gvi_chain){before.graph, .end_count = 1, .has_begun = true};
    GVI_TRY_CUDA(gpu, gvi_driver.cuGraphAddKernelNode(chain->ends, chain->graph, before.ends,
                                                      is_dependent ? 0 : before.end_count, &node));
    if (launch->kernel->is_cooperative)
        return GVI_CUDA(
            gpu, gvi_driver.cuGraphKernelNodeSetAttribute(chain->ends[0], CU_LAUNCH_ATTRIBUTE_COOPERATIVE,
                                                          &(CUlaunchAttributeValue){.cooperative = 1}));
    if (!is_dependent) return GV_OK;
    return GVI_CUDA(
        gpu, gvi_driver.cuGraphAddDependencies(chain->graph, before.ends, chain->ends, &programmatic, 1));
}

gv_status gvi_add_to_graph(const gvi_launch_list *list, gvi_span span, gvi_gpu *gpu, gvi_chain *chain,
                           cudaGraphNode_t *nodes) {
    for (size_t at = span.first; at < span.end; at += record_at(list, at)->bytes) {
        GVI_TRY(add_node(gpu, chain, record_at(list, at)));
        if (nodes) *nodes++ = chain->ends[0];
    }
    return GV_OK;
}

gv_status gvi_update_graph(const gvi_launch_list *list, gvi_gpu *gpu, const gvi_call_graph *graph) {
    const cudaGraphNode_t *nodes = graph->nodes;
    for (size_t at = 0; at < list->bytes; at += record_at(list, at)->bytes, nodes++) {
        record *launch = record_at(list, at), *former = (void *)(graph->records + at);
        if (memcmp(&launch->config, &former->config, sizeof launch->config) == 0 &&
            memcmp(launch->parameters, former->parameters, launch->bytes - sizeof *launch) == 0)
            continue;
        void *parameters = launch->parameters;
        CUDA_KERNEL_NODE_PARAMS node = node_of(launch, &parameters);
        GVI_TRY_CUDA(gpu, gvi_driver.cuGraphExecKernelNodeSetParams(graph->runnable, *nodes, &node));
        memcpy(former, launch, launch->bytes);
    }
    return GV_OK;
}
