#include "cuda/plan.h"

#include <stdlib.h>

#include "base/jit_mode.h"
#include "cuda/bodies.h"
#include "cuda/capture.h"
#include "program/saved_call.h"

/* One build of the graph. A plan runs only on its queue, so it shares that queue's scratch. */
typedef struct {
    cudaGraphExec_t runnable;
    gvi_bodies bodies;
    gvi_report report;
} build;

struct gvi_gpu_plan {
    gvi_gpu_queue *queue;
    const gvi_call *calls;
    size_t count;
    atomic_size_t awaiting_code; /* passes, when it was last built */
    build current;               /* under the queue's lock */
};

static void release_build(build *dead, gvi_gpu_queue *queue) {
    if (dead->runnable) GVI_CLEAN_UP(queue->gpu, cudaGraphExecDestroy(dead->runnable));
    gvi_release_bodies(&dead->bodies, queue);
}

static gv_status add_call(gvi_chain *chain, build *made, gvi_gpu_queue *queue, gvi_call call) {
    call.report = &made->report;
    gvi_launch launch = {queue, &call, .scratch = queue->scratch, .chain = chain};
    return gvi_launch_each_pass(launch, &made->bodies);
}

/* One after another, each short kernel would leave the memory idle as it starts and ends. */
static gv_status add_side_by_side(gvi_chain *chain, build *made, gvi_gpu_queue *queue, const gvi_call *calls,
                                  size_t count) {
    enum { ELEMENTS_A_LAUNCH = 1 << 18 };
    gvi_chain branches[GVI_BRANCHES], joined = {.graph = chain->graph};
    size_t loads[GVI_BRANCHES] = {0};
    for (int i = 0; i < GVI_BRANCHES; i++) {
        branches[i] = *chain;
        branches[i].has_begun = false;
    }
    for (const gvi_call *call = calls; call < calls + count; call++) {
        int lightest = 0;
        for (int i = 1; i < GVI_BRANCHES; i++)
            if (loads[i] < loads[lightest]) lightest = i;
        loads[lightest] += ELEMENTS_A_LAUNCH + call->length;
        GVI_TRY(add_call(&branches[lightest], made, queue, *call));
    }
    for (int i = 0; i < GVI_BRANCHES; i++)
        if (branches[i].has_begun) joined.ends[joined.end_count++] = branches[i].ends[0];
    if (joined.end_count > 0) *chain = joined;
    return GV_OK;
}

static gv_status add_nodes(gvi_chain *chain, build *made, const gvi_gpu_plan *plan) {
    if (made->bodies.need_scratch) GVI_TRY(gvi_need_scratch(plan->queue));
    for (size_t done = 0, count; done < plan->count; done += count) {
        /* Calls that overflow share that memory. */
        count =
            made->bodies.overflow.device ? 0 : gvi_count_independent(plan->calls + done, plan->count - done);
        if (count < GVI_BRANCH_FROM) count = 1;
        GVI_TRY(count > 1 ? add_side_by_side(chain, made, plan->queue, plan->calls + done, count)
                          : add_call(chain, made, plan->queue, plan->calls[done]));
    }
    return GV_OK;
}

/* It is to be released even if this fails. */
static gv_status make_build(build *made, const gvi_gpu_plan *plan) {
    gvi_gpu_queue *queue = plan->queue;
    *made = (build){.bodies = {.mode = gvi_jit_mode()}};
    for (size_t i = 0; i < plan->count; i++)
        GVI_TRY(gvi_choose_bodies(&made->bodies, queue, &plan->calls[i], GVI_PLANNED));
    GVI_TRY(gvi_reserve_bodies(&made->bodies, queue));
    gvi_chain chain = {0};
    GVI_TRY_CUDA(queue->gpu, cudaGraphCreate(&chain.graph, 0));
    pthread_mutex_lock(&queue->lock);
    gv_status status = add_nodes(&chain, made, plan);
    pthread_mutex_unlock(&queue->lock);
    free(made->bodies.overflow.host_words); /* the nodes have their own copies */
    made->bodies.overflow.host_words = NULL;
    cudaGraphExec_t runnable;
    if (status == GV_OK)
        status = GVI_CUDA(queue->gpu, cudaGraphInstantiateWithFlags(&runnable, chain.graph, 0));
    if (status == GV_OK) made->runnable = runnable;
    GVI_CLEAN_UP(queue->gpu, cudaGraphDestroy(chain.graph));
    return status;
}

gv_status gvi_create_gpu_plan(gvi_gpu_queue *queue, const gvi_call *calls, size_t count,
                              gvi_gpu_plan **plan) {
    GVI_TRY(gvi_refuse_in_capture(queue, "make a plan"));
    gvi_gpu_plan *made = malloc(sizeof *made);
    if (!made) return gvi_out_of_host_memory(sizeof *made, "a plan");
    *made = (gvi_gpu_plan){.queue = queue, .calls = calls, .count = count};
    gv_status status = make_build(&made->current, made);
    if (status != GV_OK) {
        release_build(&made->current, queue);
        free(made);
        return status;
    }
    made->awaiting_code = made->current.bodies.awaiting_code;
    *plan = made;
    return GV_OK;
}

/* Runs count towards compiling as plain calls do, and the graph is built again when a kernel has come of
 * that. If anything here fails, the old graph carries on. */
static void warm_up(gvi_gpu_plan *plan) {
    gvi_bodies now = {.mode = gvi_jit_mode()};
    if (now.mode == GV_JIT_NEVER) return;
    for (size_t i = 0; i < plan->count; i++)
        if (gvi_choose_bodies(&now, plan->queue, &plan->calls[i], GVI_RUNS) != GV_OK) return;
    if (atomic_exchange(&plan->awaiting_code, now.awaiting_code) <= now.awaiting_code) return;
    build spare;
    if (make_build(&spare, plan) == GV_OK) {
        pthread_mutex_lock(&plan->queue->lock);
        build former = plan->current;
        plan->current = spare;
        pthread_mutex_unlock(&plan->queue->lock);
        spare = former;
    }
    release_build(&spare, plan->queue);
}

gv_status gvi_run_gpu_plan(gvi_gpu_plan *plan, gvi_report *report) {
    if (plan->awaiting_code > 0) warm_up(plan);
    pthread_mutex_lock(&plan->queue->lock);
    *report = (gvi_report){plan->current.report.bodies, 1};
    gv_status status =
        GVI_CUDA(plan->queue->gpu, cudaGraphLaunch(plan->current.runnable, plan->queue->stream));
    pthread_mutex_unlock(&plan->queue->lock);
    return status;
}

void gvi_close_gpu_plan(gvi_gpu_plan *plan) {
    release_build(&plan->current, plan->queue);
}
