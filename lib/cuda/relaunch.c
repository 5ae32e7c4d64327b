#include "cuda/relaunch.h"

/* Whether the card is done with the call sooner than the host can launch it. */
static bool is_short(const gvi_call *call, const gvi_bodies *bodies) {
    const gvi_program *program = call->program;
    bool is_one_reduction = program->pass_count == 1 && program->passes->reduction_count > 0;
    if (call->length > (is_one_reduction ? GVI_SHORT_REDUCTION : GVI_SHORT_LENGTH) || bodies->joins)
        return false;
    size_t cost = 0;
    for (unsigned i = 0; i < program->pass_count; i++) cost += program->passes[i].cost;
    return call->length * cost <= GVI_SHORT_WORK;
}

static bool fits_a_graph(const gvi_call *call, const gvi_bodies *bodies) {
    return !bodies->interprets && !bodies->joins && call->length > 0 && call->program->pass_count > 0 &&
           call->program->pass_count <= GVI_HOT_PASSES && gvi_driver.version >= GVI_GRAPHS_FROM_DRIVER;
}

/* Adds the call's kernels to the graph, or sets them anew. Nothing is launched. */
static gv_status fill(gvi_call_graph *made, gvi_launch launch, const gvi_bodies *bodies, gvi_report *report) {
    gvi_call call = *launch.call;
    gvi_chain chain = {.graph = made->graph};
    call.report = report;
    launch.call = &call;
    launch.chain = made->runnable ? NULL : &chain;
    launch.call_graph = made;
    GVI_TRY(gvi_launch_each_pass(launch, bodies));
    if (report->launches != call.program->pass_count)
        return gvi_fail(GV_ERR_UNSUPPORTED, "another thread has just compiled the call as one kernel");
    if (made->runnable) return GV_OK;
    cudaGraphExec_t runnable;
    GVI_TRY_CUDA(launch.queue->gpu, cudaGraphInstantiateWithFlags(&runnable, made->graph, 0));
    made->runnable = runnable;
    return GV_OK;
}

static gv_status need_graph(gvi_hot_call *place, gvi_gpu *gpu) {
    if (place->made.graph) return GV_OK;
    cudaGraph_t graph;
    GVI_TRY_CUDA(gpu, cudaGraphCreate(&graph, 0));
    place->made.graph = graph;
    gvi_program_retain(place->program);
    return GV_OK;
}

/* Whether the graph took the call, with the outcome in `status`. If not, nothing was launched. */
static bool try_graph(gvi_hot_call *place, const gvi_launch *launch, const gvi_bodies *bodies,
                      gv_status *status) {
    gvi_gpu_queue *queue = launch->queue;
    gvi_report report = {0};
    bool backwards = queue->backwards;
    if (need_graph(place, queue->gpu) != GV_OK || fill(&place->made, *launch, bodies, &report) != GV_OK)
        return false;
    *status = GVI_CUDA(queue->gpu, cudaGraphLaunch(place->made.runnable, queue->stream));
    if (*status == GV_ERR_NO_MEMORY) return false;
    /* Short vectors stay in L2 either way, and a graph is quickest when its parameters have not changed. */
    if (launch->call->length <= GVI_SHORT_LENGTH) queue->backwards = backwards;
    launch->call->report->bodies |= report.bodies;
    launch->call->report->launches += report.launches;
    return true;
}

gv_status gvi_launch_or_relaunch(const gvi_launch *launch, const gvi_bodies *bodies) {
    gvi_gpu_queue *queue = launch->queue;
    /* A graph overlaps neither the kernel before it nor the one after. That costs nothing only while the card
     * is waiting for the host: among short calls, and those whose result the host waits for. */
    bool was_waiting = queue->awaits_host;
    queue->awaits_host = launch->signals || is_short(launch->call, bodies);
    gvi_hot_call *place = was_waiting && queue->awaits_host && fits_a_graph(launch->call, bodies)
                              ? gvi_count_call(&queue->hot, queue->gpu, launch->call)
                              : NULL;
    gv_status status = GV_OK;
    if (place && try_graph(place, launch, bodies, &status)) return status;
    if (place) gvi_forget_call(place, queue->gpu);
    return gvi_launch_each_pass(*launch, bodies); /* which meets any failure that matters */
}
