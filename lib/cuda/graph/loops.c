#include "cuda/graph/loops.h"

#include <stdlib.h>

#include "backend/loops.h"
#include "base/clock.h"
#include "base/tuning.h"
#include "cuda/driver/allocator.h"
#include "cuda/driver/graph_resources.h"
#include "cuda/driver/pauses.h"
#include "cuda/graph/loop_times.h"
#include "cuda/jit/variant_list.h"

/* The launches of each pass, written once for one choice of kernels. */
typedef struct {
    const gvi_choice *choice;
    const gvi_dispatch *dispatch;
    gvi_choice own_choice; /* these two are only used by a later choice than the caller's */
    gvi_dispatch own_dispatch;
    gvi_launch_list list;
    struct {
        size_t bytes, count;
    } before[]; /* each pass, and the end */
} listing;

typedef struct {
    gvi_gpu_queue *queue;
    gvi_launch launch;
    gvi_context_guard *guard;
    bool is_captured;
    listing *listed;
    bool may_improve; /* compiled kernels would make it faster */
    int64_t chosen_at;
    /* Some rounds of the passes from `replayed` on. The graph is NULL if it could not be made. */
    const gvi_pass *replayed;
    cudaGraphExec_t graph;
} looper;

static void free_listing(listing *dead) {
    if (!dead) return;
    if (dead->choice == &dead->own_choice) {
        gvi_release_overflow(&dead->own_dispatch);
        gvi_free_choice(&dead->own_choice);
    }
    gvi_free_launches(&dead->list);
    free(dead);
}

static gv_status new_listing(listing **made, const looper *work) {
    size_t bytes = sizeof **made + (work->launch.call->program->pass_count + 1U) * sizeof(*made)->before[0];
    if (!(*made = malloc(bytes))) return gvi_out_of_host_memory(bytes, "a call's launches");
    (*made)->choice = NULL;
    gvi_start_launches(&(*made)->list, work->queue);
    return GV_OK;
}

static gv_status list_passes(listing *listed, gvi_launch launch) {
    const gvi_program *program = launch.call->program;
    launch.list = &listed->list;
    for (unsigned i = 0;; i++) {
        listed->before[i].bytes = listed->list.bytes;
        listed->before[i].count = listed->list.count;
        if (i == program->pass_count) return GV_OK;
        launch.pass = &program->passes[i];
        GVI_TRY(gvi_list_pass(&launch, listed->choice, listed->dispatch));
    }
}

static void forget_graph(looper *work) {
    if (work->graph) GVI_CLEAN_UP(work->queue->gpu, cudaGraphExecDestroy(work->graph));
    work->graph = NULL;
    work->replayed = NULL;
}

static gv_status make_graph(looper *work, gvi_span span, uint64_t rounds) {
    gvi_gpu *gpu = work->queue->gpu;
    gvi_chain chain = {0};
    cudaGraphExec_t runnable = NULL;
    gv_status status = GV_OK;
    GVI_TRY_CUDA(gpu, cudaGraphCreate(&chain.graph, 0));
    for (; rounds > 0 && status == GV_OK; rounds--)
        status = gvi_add_to_graph(&work->listed->list, span, gpu, &chain, NULL);
    if (status == GV_OK) status = GVI_CUDA(gpu, cudaGraphInstantiateWithFlags(&runnable, chain.graph, 0));
    if (status == GV_OK) work->graph = runnable;
    GVI_CLEAN_UP(gpu, cudaGraphDestroy(chain.graph));
    return status;
}

static gvi_span span_of(const looper *work, unsigned first, unsigned end) {
    return (gvi_span){work->listed->before[first].bytes, work->listed->before[end].bytes};
}

static size_t count_launches(const looper *work, unsigned first, unsigned end) {
    return work->listed->before[end].count - work->listed->before[first].count;
}

static uint64_t rounds_in_graph(size_t launches) {
    return launches && launches < GVI_LOOP_GRAPH_LAUNCHES ? GVI_LOOP_GRAPH_LAUNCHES / launches : 1;
}

/* Short rounds leave the card waiting for the host's launches, which a graph makes cheaper. If it cannot be
 * made, they are launched plainly. */
static void maybe_make_graph(looper *work, const gvi_pass_loop *loop, uint64_t done, double nanoseconds) {
    const gvi_call *call = work->launch.call;
    const gvi_pass *first = call->program->passes + loop->first_pass;
    const size_t launches = count_launches(work, loop->first_pass, loop->end_pass);
    const uint64_t left = gvi_rounds_of(call, loop) - done,
                   expected = loop->flag == GVI_NONE ? left : GVI_MIN(done, left);
    if (work->is_captured || work->replayed == first || !gvi_is_innermost(call->program, loop) ||
        gvi_is_one_kernel(work->listed->choice, loop->first_pass) ||
        (double)expected * (double)launches < GVI_LOOP_GRAPH_FROM ||
        nanoseconds > (double)launches * 4 * GVI_LAUNCH_NANOSECONDS)
        return;
    forget_graph(work);
    work->replayed = first;
    (void)make_graph(work, span_of(work, loop->first_pass, loop->end_pass), rounds_in_graph(launches));
}

/* A flag is seen only after its batch, so those rounds are kept in proportion to the ones before. */
static double rounds_between_looks(double done, double nanoseconds) {
    const double doubled = GVI_MIN(done, GVI_LONG_FLAG_NANOSECONDS / nanoseconds);
    return GVI_MAX(GVI_FLAG_NANOSECONDS / nanoseconds, GVI_MAX(doubled, done / GVI_FLAG_SHARE));
}

static uint64_t count_batch(void *context, const gvi_pass_loop *loop, uint64_t done) {
    looper *work = context;
    const double nanoseconds = gvi_round_nanoseconds(work->queue->gpu, work->launch.call, loop);
    double rounds = (work->may_improve ? GVI_PLAN_CHECK_NANOSECONDS : GVI_LOOP_NANOSECONDS) / nanoseconds;
    const bool stops_itself = gvi_is_innermost(work->launch.call->program, loop) &&
                              gvi_is_one_kernel(work->listed->choice, loop->first_pass);
    if (loop->flag != GVI_NONE && !stops_itself && !work->is_captured)
        rounds = GVI_MIN(rounds, rounds_between_looks((double)done, nanoseconds));
    maybe_make_graph(work, loop, done, nanoseconds);
    uint64_t batch = (uint64_t)GVI_MAX(rounds, nanoseconds < GVI_LOOP_NANOSECONDS / 4.0 ? 2 : 1);
    if (!work->graph || work->replayed != work->launch.call->program->passes + loop->first_pass) return batch;
    const uint64_t in_graph = rounds_in_graph(count_launches(work, loop->first_pass, loop->end_pass));
    return (batch + in_graph - 1) / in_graph * in_graph;
}

static gv_status queue_rounds(looper *work, unsigned first, unsigned end, uint64_t *times) {
    const gvi_span span = span_of(work, first, end);
    const size_t launches = count_launches(work, first, end);
    gvi_report *report = work->launch.call->report;
    if (work->graph && work->replayed == work->launch.call->program->passes + first &&
        *times >= rounds_in_graph(launches)) {
        *times -= rounds_in_graph(launches);
        report->launches++;
        return GVI_CUDA_RETRYING(work->queue->gpu, cudaGraphLaunch(work->graph, work->queue->stream));
    }
    *times -= launches == 0 ? *times
              : gvi_is_one_kernel(work->listed->choice, first)
                  ? gvi_set_rounds(&work->listed->list, span, launches, *times)
                  : 1;
    report->launches += launches;
    return gvi_launch_span(&work->listed->list, span, work->queue, true);
}

static gv_status run(void *context, const gvi_pass *first, const gvi_pass *end, uint64_t times) {
    looper *work = context;
    const gvi_pass *passes = work->launch.call->program->passes;
    gv_status status = GV_OK;
    while (times > 0 && status == GV_OK) {
        pthread_mutex_lock(&work->queue->lock);
        status = queue_rounds(work, (unsigned)(first - passes), (unsigned)(end - passes), &times);
        pthread_mutex_unlock(&work->queue->lock);
    }
    return status;
}

static bool may_improve(const looper *work, const gvi_dispatch *dispatch) {
    return !work->is_captured && dispatch->jit.interpreted_nanoseconds > 0;
}

/* The rounds since the last choice count towards compiling. A loop that is sure to run has counted its own.
 */
static gv_status choose_again(looper *work, listing *fresh, int64_t elapsed) {
    fresh->choice = &fresh->own_choice;
    fresh->dispatch = &fresh->own_dispatch;
    gvi_start_dispatch(&fresh->own_dispatch, work->queue, GVI_RUNS);
    fresh->own_dispatch.is_short_of_memory = work->listed->dispatch->is_short_of_memory;
    fresh->own_dispatch.jit.runs =
        (uint64_t)elapsed / (work->listed->dispatch->jit.interpreted_nanoseconds + 1);
    GVI_TRY(gvi_choose_kernels(&fresh->own_choice, &fresh->own_dispatch, work->launch.call));
    work->may_improve = may_improve(work, fresh->dispatch);
    if (fresh->dispatch->uncompiled >= work->listed->dispatch->uncompiled) return GV_OK;
    GVI_TRY(gvi_reserve_overflow(&fresh->own_dispatch));
    return list_passes(fresh, work->launch);
}

/* If this fails, the old kernels carry on. */
static void take_up_new_kernels(looper *work, int64_t elapsed) {
    listing *fresh;
    if (new_listing(&fresh, work) != GV_OK) return;
    if (choose_again(work, fresh, elapsed) == GV_OK && fresh->list.count > 0) {
        listing *former = work->listed;
        work->listed = fresh;
        work->launch.call->report->kernel_kinds |= fresh->choice->kernel_kinds;
        fresh = former;
        forget_graph(work);
    }
    free_listing(fresh);
}

/* Rounds that have been queued cannot use a kernel that is compiled later, so a loop that will outlast the
 * compiler waits for each batch. */
static gv_status pause_loop(void *context, const gvi_pass_loop *loop, uint64_t done, bool *goes_on) {
    looper *work = context;
    const gvi_call *call = work->launch.call;
    if (work->is_captured) return GV_OK;
    const bool awaits_kernels =
        work->may_improve &&
        (double)(gvi_rounds_of(call, loop) - done) * gvi_round_nanoseconds(work->queue->gpu, call, loop) >
            GVI_LEAST_COMPILE_NANOSECONDS;
    if (loop->flag != GVI_NONE || call->loop_progress || awaits_kernels)
        GVI_TRY(gvi_read_flag(work->queue, call, loop, goes_on));
    const int64_t now = gvi_nanoseconds(), elapsed = now - work->chosen_at;
    if (!work->may_improve || !*goes_on || elapsed < GVI_PLAN_CHECK_NANOSECONDS) return GV_OK;
    work->chosen_at = now;
    take_up_new_kernels(work, elapsed);
    return GV_OK;
}

static gv_status report(void *context, gvi_progress *progress, size_t rounds) {
    const looper *work = context;
    return gvi_report_progress(work->queue->gpu, work->guard, progress, rounds);
}

static gv_status list_and_run(looper *work, const gvi_choice *choice, const gvi_dispatch *dispatch) {
    GVI_TRY(new_listing(&work->listed, work));
    work->listed->choice = choice;
    work->listed->dispatch = dispatch;
    work->may_improve = may_improve(work, dispatch);
    GVI_TRY(list_passes(work->listed, work->launch));
    gvi_call call = *work->launch.call;
    if (work->is_captured) call.loop_progress = NULL;
    return gvi_run_passes(&call, &(gvi_runner){work, run, count_batch, pause_loop, report});
}

/* Other calls may come between its rounds, so it has cells of its own. A capture gets every round, and those
 * after a break do nothing. */
gv_status gvi_run_loops(gvi_gpu_queue *queue, gvi_launch launch, const gvi_choice *choice,
                        const gvi_dispatch *dispatch, bool is_captured, gvi_context_guard *guard) {
    if (is_captured && gvi_count_all_passes(launch.call) > GVI_CAPTURED_PASSES)
        return gvi_refuse_captured("run a loop that may have so many rounds");
    const size_t cell_bytes = launch.call->program->cell_count * sizeof(gvi_value);
    gvi_scratch scratch = {.partials = launch.scratch ? launch.scratch->partials : NULL};
    if (cell_bytes) GVI_TRY(gvi_allocate_on(queue, cell_bytes, (void **)&scratch.cells));
    launch.scratch = &scratch;
    looper work = {queue, launch, guard, is_captured, .chosen_at = gvi_nanoseconds()};
    gv_status status = list_and_run(&work, choice, dispatch);
    forget_graph(&work);
    free_listing(work.listed);
    if (cell_bytes) gvi_release_on(queue, scratch.cells, cell_bytes);
    return status;
}
