/* Queued work, as a graph of what must come after what. */
#include <time.h>

#include "runtime.h"

enum { LONGEST_QUEUE = 128 };

work *new_work(work what) {
    work *made = new_object(sizeof *made + (what.kernel ? what.kernel->parameter_bytes : 0));
    *made = what;
    made->references = 1;
    return made;
}

work *new_kernel(CUfunction function, unsigned blocks, unsigned threads, size_t shared_bytes,
                 const void *parameters) {
    const emulated_kernel *kernel = (const emulated_kernel *)function;
    if (blocks == 0 || shared_bytes > (kernel->has_opted_in ? EMULATED_SHARED_BYTES : 48 << 10) ||
        kernel->parameter_bytes > 4096)
        return NULL;
    work *made = new_work((work){KERNEL, kernel, blocks, threads, .bytes = shared_bytes});
    memcpy(made->parameters, parameters, kernel->parameter_bytes);
    return made;
}

work *retain_work(work *item) {
    if (item) item->references++;
    return item;
}

void release_work(work *item) {
    if (item && --item->references == 0) free(item);
}

/* NOLINTBEGIN(misc-no-recursion): queues and the tests' graphs are short */
static void perform(work *item);

/* The newest nodes are asked for first, so a missing edge gives a wrong answer. */
static void run_node(work *node) {
    if (node->done) return;
    for (unsigned i = node->follows_count; i-- > 0;) run_node(node->follows[i]);
    perform(node);
    node->done = true;
}

static void perform(work *item) {
    struct timespec now;
    switch (item->kind) {
    case NOTHING: break;
    case KERNEL:
        emulator.kernels_run++;
        protect_managed_memory(false);
        if (!emulator_launch(item->kernel, item->blocks, item->threads, item->bytes, item->parameters))
            abort(); /* it wrote past its shared memory */
        protect_managed_memory(true);
        break;
    case COPY: memcpy(item->to, item->from, item->bytes); break;
    case FILL: memset(item->to, item->value, item->bytes); break;
    case FREE: free_block(item->to); break;
    case STAMP:
        clock_gettime(CLOCK_MONOTONIC, &now);
        item->seconds = (double)now.tv_sec + (double)now.tv_nsec / 1e9;
        break;
    case GRAPH:
        for (work *node = item->graph->newest; node; node = node->next_in_graph) node->done = false;
        for (work *node = item->graph->newest; node; node = node->next_in_graph) run_node(node);
        release_graph(item->graph);
        break;
    }
}

void run_work(work *item) {
    if (!item || item->done) return;
    for (int i = 0; i < 2; i++) {
        run_work(item->after[i]);
        release_work(item->after[i]);
    }
    perform(item);
    item->done = true;
}
/* NOLINTEND(misc-no-recursion) */

cudaError_t enqueue(cudaStream_t stream, work *item) {
    stream = real_stream(stream);
    cudaGraph_t graph = stream->capture;
    if (graph) {
        item->follows[0] = item->next_in_graph = graph->newest;
        item->follows_count = graph->newest != NULL;
        graph->newest = item;
        return graph->invalid ? cudaErrorStreamCaptureInvalidated : cudaSuccess;
    }
    stream->waiting = stream->last && !stream->last->done ? stream->waiting + 1 : 0;
    bool is_ready = stream->waiting == 0 && (!item->after[1] || item->after[1]->done);
    item->after[0] = stream->last;
    stream->last = item;
    if (item->kind == KERNEL) protect_managed_memory(true);
    bool takes_no_time = item->kind == NOTHING || item->kind == STAMP || item->kind == FREE;
    if (!emulator.lazy || stream->waiting == LONGEST_QUEUE || (is_ready && takes_no_time)) run_work(item);
    return cudaSuccess;
}
