#include "cuda/graph/relaunch.h"

#include <stdlib.h>
#include <string.h>

#include "backend/loops.h"
#include "cuda/driver/errors.h"
#include "cuda/graph/hot_calls.h"
#include "cuda/graph/loop_times.h"

/* Its passes may differ in length, so it goes by their mean. */
static bool is_short_with_shapes(const gvi_call *call) {
    const gvi_program *program = call->program;
    double length = 0, work = 0;
    for (const gvi_pass *pass = program->passes; pass < program->passes + program->pass_count; pass++) {
        length += (double)gvi_pass_length(call, pass);
        work += (double)gvi_pass_length(call, pass) * gvi_expected_cost(call, pass);
    }
    const double scale = (double)GVI_SHORT_SHAPED_SCALE * program->pass_count;
    return length <= scale * GVI_SHORT_LENGTH && work <= scale * GVI_SHORT_WORK;
}

bool gvi_is_short(const gvi_call *call, const gvi_choice *choice) {
    const gvi_program *program = call->program;
    if (program->has_shapes) return is_short_with_shapes(call);
    bool is_one_reduction = program->pass_count == 1 && program->passes->reduction_count > 0;
    if (call->length > (is_one_reduction ? GVI_SHORT_REDUCTION : GVI_SHORT_LENGTH) || choice->is_single_block)
        return false;
    size_t cost = 0;
    for (unsigned i = 0; i < program->pass_count; i++) cost += program->passes[i].cost;
    return call->length * cost <= GVI_SHORT_WORK;
}

bool gvi_may_relaunch_loops(const gvi_gpu *gpu, const gvi_call *call, const gvi_dispatch *dispatch) {
    return !call->loop_progress && !dispatch->uncompiled && gvi_count_all_passes(call) <= GVI_HOT_PASSES &&
           is_short_with_shapes(call) && gvi_fits_a_plan(gpu, call);
}

static bool fits_a_graph(const gvi_launch_list *list, const gvi_call *call, const gvi_choice *choice) {
    return !(choice->kernel_kinds & GV_BODY_INTERPRETER) && !choice->is_single_block && call->length > 0 &&
           list->count > 0 && list->count <= GVI_HOT_PASSES && gvi_driver.version >= GVI_GRAPHS_FROM_DRIVER &&
           gvi_threads_in_cuda() <= GVI_GRAPH_THREADS;
}

static gv_status make_graph(gvi_hot_call *place, const gvi_launch_list *list, gvi_gpu *gpu) {
    gvi_chain chain = {0};
    cudaGraphExec_t runnable;
    const size_t bytes = list->bytes + list->count * sizeof(cudaGraphNode_t);
    if (!(place->made.records = malloc(bytes))) return gvi_out_of_host_memory(bytes, "a call's launches");
    place->made.nodes = mempcpy(place->made.records, list->records, list->bytes);
    GVI_TRY_CUDA(gpu, cudaGraphCreate(&chain.graph, 0));
    place->made.graph = chain.graph;
    gvi_program_retain(place->program);
    GVI_TRY(gvi_add_to_graph(list, gvi_all_of(list), gpu, &chain, place->made.nodes));
    GVI_TRY_CUDA(gpu, cudaGraphInstantiateWithFlags(&runnable, place->made.graph, 0));
    place->made.runnable = runnable;
    return GV_OK;
}

/* Whether the graph took the call, with the outcome in `status`. If not, nothing was launched. */
static bool try_graph(gvi_hot_call *place, const gvi_launch_list *list, gvi_gpu_queue *queue,
                      gv_status *status) {
    if ((place->made.graph ? gvi_update_graph(list, queue->gpu, &place->made)
                           : make_graph(place, list, queue->gpu)) != GV_OK)
        return false;
    *status = GVI_CUDA(queue->gpu, cudaGraphLaunch(place->made.runnable, queue->stream));
    /* Short vectors stay in L2 either way, and a graph is quickest when its parameters have not changed. */
    if (!place->program->has_shapes && place->length > GVI_SHORT_LENGTH) gvi_note_direction(list, queue);
    return *status != GV_ERR_NO_MEMORY;
}

gv_status gvi_launch_or_relaunch(const gvi_launch_list *list, gvi_gpu_queue *queue, const gvi_call *call,
                                 const gvi_choice *choice, bool is_awaited) {
    /* A graph overlaps neither the kernel before it nor the one after. That costs nothing only while the card
     * is waiting for the host: among short calls, and those whose result the host waits for. */
    bool was_waiting = queue->awaits_host;
    queue->awaits_host = is_awaited || gvi_is_short(call, choice);
    gvi_hot_call *place = was_waiting && queue->awaits_host && fits_a_graph(list, call, choice)
                              ? gvi_count_call(queue, call, list)
                              : NULL;
    gv_status status = GV_OK;
    if (place && try_graph(place, list, queue, &status)) return status;
    if (place) gvi_forget_call(place, queue->gpu);
    return gvi_launch_on_stream(list, queue, true); /* which meets any failure that matters */
}
