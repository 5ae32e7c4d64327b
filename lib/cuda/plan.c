#include "cuda/plan.h"

#include <stdlib.h>

#include "backend/saved_call.h"
#include "base/jit_mode.h"
#include "cuda/batch.h"
#include "cuda/driver/allocator.h"
#include "cuda/driver/capture.h"
#include "cuda/fused.h"
#include "cuda/graph/loop_times.h"
#include "cuda/graph/relaunch.h"

enum { DIRECTIONS = 2 }; /* a kernel walks memory forwards or backwards */

/* A plan's launches, with the kernels that it has so far. It runs only on its queue, so it shares that
 * queue's scratch. */
typedef struct {
    cudaGraphExec_t runnable;
    gvi_launch_list *plain; /* used in place of a graph; indexed by the previous kernel's direction */
    gvi_dispatch dispatch;
    unsigned kernel_kinds; /* of gv_body */
    size_t launches;
    GVI_LIST_OF(gvi_batch) batches;
} build;

struct gvi_gpu_plan {
    gvi_gpu_queue *queue;
    const gvi_fused_call *calls;
    size_t count, part_count;
    build current; /* it changes under both the queue's lock and `is_checking` */

    /* For a plan that compiled kernels would make faster: */
    atomic_bool can_improve;
    atomic_bool is_checking; /* the one thread that has set this may use what follows */
    uint64_t runs, runs_until_check;
    size_t compile_count;
    gv_jit_mode mode;
};

static void free_plain(build *owner) {
    for (int i = 0; owner->plain && i < DIRECTIONS; i++) gvi_free_launches(&owner->plain[i]);
    free(owner->plain);
    owner->plain = NULL;
}

static void release_build(build *dead, gvi_gpu_queue *queue) {
    free_plain(dead);
    if (dead->runnable) GVI_CLEAN_UP(queue->gpu, cudaGraphExecDestroy(dead->runnable));
    gvi_release_overflow(&dead->dispatch);
    for (size_t i = 0; i < dead->batches.count; i++) gvi_release_batch(&dead->batches.items[i], queue);
    free(dead->batches.items);
    *dead = (build){0};
}

/* What a build runs, in order. A call with no program stands for the build's next batch. */
typedef struct {
    build *made;
    gvi_gpu_queue *queue;
    size_t count, batches_added;
    gvi_call *calls;
    gvi_choice *choices;
    const gvi_scratch *scratch;
} builder;

static gv_status choose_call(builder *work, const gvi_call *call) {
    work->calls[work->count] = *call;
    return gvi_choose_kernels(&work->choices[work->count++], &work->made->dispatch, call);
}

/* The parts' own kernels would soon go unused, so their runs count for nothing. */
static gv_status choose_fused(builder *work, const gvi_fused_call *fused) {
    gvi_jit_request *jit = &work->made->dispatch.jit;
    GVI_TRY(choose_call(work, &fused->call));
    if (fused->part_count == 1 || !(work->choices[work->count - 1].kernel_kinds & GV_BODY_INTERPRETER) ||
        gvi_interpreting_pays(work->queue->gpu, fused))
        return GV_OK;
    gvi_free_choice(&work->choices[--work->count]);
    const gvi_urgency urgency = jit->urgency;
    if (urgency == GVI_COMPILE_IF_IT_PAYS) jit->urgency = GVI_COMPILE_NOTHING;
    gv_status status = GV_OK;
    for (size_t i = 0; i < fused->part_count && status == GV_OK; i++)
        status = choose_call(work, &fused->parts[i]);
    jit->urgency = urgency;
    return status;
}

static gv_status choose_all(builder *work, const gvi_gpu_plan *plan) {
    build *made = work->made;
    work->calls = calloc(plan->part_count + 1, sizeof *work->calls);
    work->choices = calloc(plan->part_count + 1, sizeof *work->choices);
    if (!work->calls || !work->choices)
        return gvi_out_of_host_memory(plan->part_count * sizeof *work->calls, "a plan's kernels");
    for (size_t at = 0; at < plan->count;) {
        const gvi_batch batch = gvi_choose_batch(&made->dispatch, plan->calls + at, plan->count - at);
        for (size_t i = 0; i < batch.count && !batch.is_compiled; i++)
            GVI_TRY(choose_fused(work, &batch.calls[i]));
        at += batch.count;
        if (!batch.is_compiled) continue;
        GVI_TRY(GVI_MAKE_ROOM(made->batches, "a plan's kernels"));
        made->batches.items[made->batches.count++] = batch;
        work->calls[work->count] = (gvi_call){0};
        work->choices[work->count++] = (gvi_choice){.kernel_kinds = GV_BODY_GENERATED};
    }
    return GV_OK;
}

static void free_builder(builder *work) {
    for (size_t i = 0; i < work->count; i++) gvi_free_choice(&work->choices[i]);
    free(work->calls);
    free(work->choices);
}

static gv_status list_call(gvi_launch_list *list, builder *work, size_t number) {
    gvi_launch launch = {work->queue->gpu, &work->calls[number], .scratch = work->scratch, .list = list};
    return launch.call->program
               ? gvi_list_call(launch, &work->choices[number], &work->made->dispatch)
               : gvi_list_batch(&work->made->batches.items[work->batches_added++], list, work->queue);
}

static gv_status add_call(gvi_chain *chain, builder *work, size_t number) {
    gvi_gpu_queue *queue = work->queue;
    build *made = work->made;
    gvi_launch_list list;
    gvi_start_launches(&list, queue);
    gv_status status = list_call(&list, work, number);
    if (status == GV_OK) status = gvi_add_to_graph(&list, gvi_all_of(&list), queue->gpu, chain, NULL);
    made->launches += list.count;
    gvi_note_direction(&list, queue);
    gvi_free_launches(&list);
    return status;
}

/* One after another, each short kernel would leave the memory idle as it starts and ends. */
static gv_status add_side_by_side(gvi_chain *chain, builder *work, size_t first, size_t count) {
    gvi_chain branches[GVI_BRANCHES], joined = {.graph = chain->graph};
    size_t loads[GVI_BRANCHES] = {0};
    for (int i = 0; i < GVI_BRANCHES; i++) {
        branches[i] = *chain;
        branches[i].has_begun = false;
    }
    for (size_t number = first; number < first + count; number++) {
        int lightest = 0;
        for (int i = 1; i < GVI_BRANCHES; i++)
            if (loads[i] < loads[lightest]) lightest = i;
        loads[lightest] += GVI_LAUNCH_ELEMENTS + work->calls[number].length;
        GVI_TRY(add_call(&branches[lightest], work, number));
    }
    for (int i = 0; i < GVI_BRANCHES; i++)
        if (branches[i].has_begun) joined.ends[joined.end_count++] = branches[i].ends[0];
    if (joined.end_count > 0) *chain = joined;
    return GV_OK;
}

static gv_status add_nodes(gvi_chain *chain, builder *work) {
    const gvi_dispatch *dispatch = &work->made->dispatch;
    for (size_t done = 0, count; done < work->count; done += count) {
        /* Calls share the memory for overflow, and the workspace. */
        count = dispatch->overflow.device || dispatch->workspace
                    ? 0
                    : gvi_count_independent(work->calls + done, work->count - done);
        if (count < GVI_BRANCH_FROM) count = 1;
        GVI_TRY(count > 1 ? add_side_by_side(chain, work, done, count) : add_call(chain, work, done));
    }
    return GV_OK;
}

static gv_status make_graph(builder *work) {
    gvi_gpu *gpu = work->queue->gpu;
    gvi_chain chain = {0};
    GVI_TRY_CUDA(gpu, cudaGraphCreate(&chain.graph, 0));
    gv_status status = add_nodes(&chain, work);
    cudaGraphExec_t runnable = NULL;
    if (status == GV_OK)
        status = GVI_CUDA_RETRYING(gpu, cudaGraphInstantiateWithFlags(&runnable, chain.graph, 0));
    if (status == GV_OK) work->made->runnable = runnable;
    GVI_CLEAN_UP(gpu, cudaGraphDestroy(chain.graph));
    return status;
}

/* One long kernel is quicker without a graph. It can then use programmatic dependent launch, and start on
 * the data that the previous kernel left in L2. */
static gv_status try_plain_launch(builder *work) {
    build *made = work->made;
    if (work->count != 1 || !work->calls->program || gvi_is_short(work->calls, work->choices)) return GV_OK;
    if (!(made->plain = malloc(DIRECTIONS * sizeof *made->plain)))
        return gvi_out_of_host_memory(DIRECTIONS * sizeof *made->plain, "a plan's launches");
    for (int i = 0; i < DIRECTIONS; i++) {
        gvi_start_launches(&made->plain[i], work->queue);
        made->plain[i].backwards = i;
    }
    GVI_TRY(list_call(&made->plain[0], work, 0));
    if (made->plain[0].count != 1) {
        free_plain(made);
        return GV_OK;
    }
    made->launches = 1;
    return list_call(&made->plain[1], work, 0);
}

static gv_status instantiate(builder *work) {
    gvi_gpu_queue *queue = work->queue;
    build *made = work->made;
    for (size_t i = 0; i < work->count; i++) made->kernel_kinds |= work->choices[i].kernel_kinds;
    GVI_TRY(gvi_reserve_overflow(&made->dispatch));
    if (made->dispatch.need_scratch)
        GVI_TRY(gvi_need_scratch(&queue->scratch, queue, false, made->dispatch.scratch_size, &work->scratch));
    GVI_TRY(try_plain_launch(work));
    if (!made->plain) GVI_TRY(make_graph(work));
    free(made->dispatch.overflow.host_words); /* the launches have their own copies */
    made->dispatch.overflow.host_words = NULL;
    return GV_OK;
}

/* It is to be released even if this fails. */
static gv_status make_build(build *made, const gvi_gpu_plan *plan) {
    *made = (build){0};
    gvi_start_dispatch(&made->dispatch, plan->queue, GVI_PLANNED);
    builder work = {made, .queue = plan->queue};
    gv_status status = choose_all(&work, plan);
    if (status == GV_OK) status = instantiate(&work);
    free_builder(&work);
    return status;
}

gv_status gvi_create_gpu_plan(gvi_gpu_queue *queue, const gvi_fused_call *calls, size_t count,
                              gvi_gpu_plan **plan) {
    GVI_TRY(gvi_refuse_in_capture(queue, "make a plan"));
    *plan = NULL;
    size_t part_count = 0;
    for (size_t i = 0; i < count; part_count += calls[i++].part_count)
        if (!gvi_fits_a_plan(queue->gpu, &calls[i].call)) return GV_OK;
    gvi_gpu_plan *made = malloc(sizeof *made);
    if (!made) return gvi_out_of_host_memory(sizeof *made, "a plan");
    *made = (gvi_gpu_plan){.queue = queue, .calls = calls, .count = count, .part_count = part_count};
    gv_status status = make_build(&made->current, made);
    if (status != GV_OK) {
        release_build(&made->current, queue);
        free(made);
        return status;
    }
    made->can_improve = made->current.dispatch.uncompiled > 0;
    *plan = made;
    return GV_OK;
}

static gv_status build_again(gvi_gpu_plan *plan) {
    build spare;
    gv_status status = make_build(&spare, plan);
    if (status == GV_OK) {
        pthread_mutex_lock(&plan->queue->lock);
        build former = plan->current;
        plan->current = spare;
        pthread_mutex_unlock(&plan->queue->lock);
        spare = former;
        plan->can_improve = plan->current.dispatch.uncompiled > 0;
    }
    release_build(&spare, plan->queue);
    return status;
}

/* Runs count towards compiling as plain calls do. The plan is built again when kernels have come of that and
 * no more are on their way. */
static gv_status check_kernels(gvi_gpu_plan *plan) {
    build trial = {0};
    builder work = {&trial, .queue = plan->queue};
    gvi_start_dispatch(&trial.dispatch, plan->queue, GVI_RUNS);
    trial.dispatch.jit.runs = plan->runs;
    plan->runs = 0;
    const gv_status status = choose_all(&work, plan);
    free_builder(&work);
    free(trial.batches.items);
    GVI_TRY(status);
    const gvi_dispatch now = trial.dispatch;
    uint64_t nanoseconds = now.jit.interpreted_nanoseconds;
    plan->runs_until_check = now.jit.is_waiting_to_load ? 1
                             : nanoseconds              ? GVI_PLAN_CHECK_NANOSECONDS / nanoseconds
                                                        : UINT64_MAX;
    return now.uncompiled < plan->current.dispatch.uncompiled && !now.jit.is_compiling ? build_again(plan)
                                                                                       : GV_OK;
}

/* A check walks every call, so it is made only when time has passed for a kernel that may yet be compiled, or
 * something has changed. If it fails, the old build carries on. */
static void count_run(gvi_gpu_plan *plan) {
    enum { RUNS_AFTER_A_FAILURE = 64 };
    gv_jit_mode mode = gvi_jit_mode();
    size_t compile_count = gvi_compile_count();
    if (mode == GV_JIT_NEVER ||
        (++plan->runs < plan->runs_until_check && mode == plan->mode && compile_count == plan->compile_count))
        return;
    plan->mode = mode;
    plan->compile_count = compile_count;
    if (check_kernels(plan) != GV_OK) plan->runs_until_check = RUNS_AFTER_A_FAILURE;
}

/* The queue is locked. */
static gv_status launch_build(const build *current, gvi_gpu_queue *queue) {
    if (!current->plain)
        return GVI_CUDA_RETRYING(queue->gpu, cudaGraphLaunch(current->runnable, queue->stream));
    queue->awaits_host = false;
    return gvi_launch_on_stream(&current->plain[queue->backwards], queue, true);
}

gv_status gvi_run_gpu_plan(gvi_gpu_plan *plan, gvi_report *report) {
    if (plan->can_improve && !atomic_exchange(&plan->is_checking, true)) {
        count_run(plan);
        plan->is_checking = false;
    }
    pthread_mutex_lock(&plan->queue->lock);
    *report = (gvi_report){plan->current.kernel_kinds, 1};
    gv_status status = launch_build(&plan->current, plan->queue);
    pthread_mutex_unlock(&plan->queue->lock);
    return status;
}

size_t gvi_count_planned_launches(gvi_gpu_plan *plan) {
    pthread_mutex_lock(&plan->queue->lock);
    const size_t launches = plan->current.launches;
    pthread_mutex_unlock(&plan->queue->lock);
    return launches;
}

void gvi_close_gpu_plan(gvi_gpu_plan *plan) {
    release_build(&plan->current, plan->queue);
}

void gvi_free_gpu_plan(gvi_gpu_plan *plan) {
    free_plain(&plan->current);
    free(plan->current.dispatch.overflow.host_words);
    free(plan->current.batches.items);
    free(plan);
}
