/* Runs the passes of a call. Those that are not swept are cut, in logical order, into tasks for the worker
 * threads, and each task into blocks. */
#include "cpu/tasks.h"

#include <stdalign.h>
#include <stdlib.h>

#include "backend/loops.h"
#include "backend/totals.h"
#include "base/error.h"
#include "base/tuning.h"
#include "base/uncached.h"
#include "base/workers.h"
#include "cpu/block.h"
#include "cpu/scan.h"
#include "cpu/sweep.h"

#include "scalar/epilogue.h"

enum {
    STACK_SLOTS = 48 << 10, /* bytes; with these two, no named op or reduction needs the heap */
    STACK_PARTIALS = GVI_CPU_TASKS
};

typedef struct {
    gvi_cpu_pass run;
    size_t first, length;
    size_t block_length;
    size_t task_length, tasks; /* tasks that reduce are 2^k tiles, so that each is a branch of the tree */
    int threads;
    char *heap_slots;
    gvi_partial *partials; /* by task, then reduction */
} job;

static size_t work_of(const gvi_call *call, const gvi_pass *pass) {
    return pass->has_loops ? (size_t)GVI_MIN(gvi_expected_cost(call, pass), (double)GVI_WORK_PER_THREAD)
                           : gvi_work_of(pass);
}

GVI_INLINE void plan(job *work, const gvi_call *call, const gvi_pass *pass, gvi_value *cells, size_t length) {
    const size_t block_length = pass->has_loops ? GVI_CPU_LOOP_BLOCK : GVI_CPU_FLAT_BLOCK;
    *work =
        (job){.run = {gvi_best_loops(), call, pass, cells, .slot_bytes = block_length * sizeof(gvi_value)},
              .length = length,
              .block_length = block_length,
              .task_length = pass->has_loops ? block_length : 4 * block_length,
              .tasks = 1,
              .threads = 1};
    if (work->length < block_length)
        work->run.slot_bytes = (work->length / GVI_GROUP + 1) * GVI_GROUP * sizeof(gvi_value);
    if (work->length <= work->task_length) return;
    work->run.uncached = gvi_choose_uncached(call, pass);
    while (work->length / work->task_length >= GVI_CPU_TASKS) work->task_length *= 2;
    work->tasks = (work->length - 1) / work->task_length + 1;
    work->threads = gvi_threads_for(work->length, work_of(call, pass));
}

static size_t slots_bytes(const job *work) {
    return work->run.pass->slot_count * work->run.slot_bytes;
}

static size_t heap_slots_bytes(const job *work) {
    return slots_bytes(work) > STACK_SLOTS ? slots_bytes(work) * (size_t)work->threads : 0;
}

static size_t heap_partials_bytes(const job *work) {
    size_t count = work->tasks * work->run.pass->reduction_count;
    return count > STACK_PARTIALS ? count * sizeof(gvi_partial) : 0;
}

/* It may leave the job with fewer threads. */
static size_t plan_copies(job *work, gvi_private_targets *copies) {
    gvi_plan_private_targets(copies, work->run.call, work->run.pass, work->length, work->threads);
    work->threads = copies->threads;
    return (size_t)(copies->threads - 1) * copies->thread_bytes;
}

static void reduce(const gvi_block *block, const gvi_instruction *instruction, gvi_column args[2]) {
    gvi_reduce_tiles(block->context, gvi_best_loops(), instruction, args, block->first, block->count);
}

static void run_task(void *context, size_t task, int worker) {
    const job *work = context;
    const gvi_pass *pass = work->run.pass;
    alignas(GVI_CACHE_LINE) char stack_slots[STACK_SLOTS];
    char *slots =
        heap_slots_bytes(work) ? work->heap_slots + (size_t)worker * slots_bytes(work) : stack_slots;
    gvi_totals tiles;
    gvi_start_totals(&tiles, pass);
    gvi_block block = {slots, work->first + task * work->task_length, .reduce = reduce, .context = &tiles,
                       .worker = worker};
    const size_t end = GVI_MIN(work->first + work->length, block.first + work->task_length);
    if (end - block.first > GVI_CPU_FLAT_BLOCK &&
        gvi_runs_in_place(&work->run)) { /* pauses between blocks would idle the memory */
        block.count = (end - block.first) / GVI_GROUP * GVI_GROUP;
        gvi_run_block(&work->run, &block);
        block.first += block.count;
    }
    for (; block.first < end; block.first += work->block_length) {
        block.count = GVI_MIN(end - block.first, work->block_length);
        gvi_run_block(&work->run, &block);
        tiles.chunks += (block.count + GVI_TILE - 1) / GVI_TILE;
    }
    if (work->run.uncached) gvi_finish_uncached_stores();
    for (unsigned i = 0; i < pass->reduction_count; i++)
        work->partials[task * pass->reduction_count + i] = gvi_total(&tiles, i);
}

static gvi_partial total_of(const job *work, unsigned number) {
    const gvi_pass *pass = work->run.pass;
    gvi_combiner combiner = gvi_combiner_of(pass, number);
    gvi_partial_stack stack = {{0, 0}};
    for (size_t task = 0; task < work->tasks; task++)
        gvi_push_partial(combiner, stack, task, work->partials[task * pass->reduction_count + number]);
    return gvi_collapse_stack(combiner, stack, work->tasks);
}

GVI_INLINE size_t heap_bytes_in_order(const gvi_call *call, const gvi_pass *pass) {
    if (pass->slot_count * sizeof(gvi_value) * GVI_CPU_FLAT_BLOCK <= STACK_SLOTS &&
        pass->reduction_count <= 1 && pass->kind != GVI_PASS_SCATTER)
        return 0;
    job work;
    plan(&work, call, pass, NULL, gvi_pass_length(call, pass));
    if (call->progress) work.tasks = GVI_CPU_TASKS; /* a short last chunk may have more than the whole */
    gvi_private_targets copies;
    size_t copy_bytes = pass->kind == GVI_PASS_SCATTER ? plan_copies(&work, &copies) : 0;
    return copy_bytes + heap_slots_bytes(&work) + heap_partials_bytes(&work);
}

static bool is_swept(const gvi_call *call, const gvi_pass *pass) {
    return gvi_may_reorder(call, pass) && !gvi_combines_terms(pass) && !pass->has_loops;
}

/* The most that any pass needs. It is allocated before the first runs, so that a failure changes nothing. */
static size_t heap_bytes(const gvi_call *call) {
    size_t most = 0;
    for (const gvi_pass *pass = call->program->passes, *end = pass + call->program->pass_count; pass < end;) {
        size_t bytes = pass->kind == GVI_PASS_SCAN ? gvi_scan_bytes(call, pass++)
                       : is_swept(call, pass)      ? gvi_sweep_bytes(call, pass, &pass)
                                                   : heap_bytes_in_order(call, pass++);
        if (bytes > most) most = bytes;
    }
    return (most + GVI_CACHE_LINE - 1) / GVI_CACHE_LINE * GVI_CACHE_LINE;
}

typedef struct {
    gvi_value cells[GVI_MAX_INSTRUCTIONS];
    gvi_partial stack_partials[STACK_PARTIALS];
    char *heap;
    const gvi_call *call;
} workspace;

__attribute__((noinline)) static void run_scatters(const job *planned) {
    job work = *planned;
    gvi_private_targets copies;
    size_t bytes = plan_copies(&work, &copies);
    copies.memory = work.heap_slots;
    if (bytes) work.heap_slots += bytes;
    work.run.copies = &copies;
    gvi_clear_private_targets(&copies);
    gvi_run_tasks(run_task, &work, work.tasks, work.threads);
    gvi_merge_private_targets(&copies);
}

/* Gives each reduction's partial for those elements. */
GVI_INLINE void run_elements(gvi_partial *partials, const gvi_call *call, const gvi_pass *pass,
                             workspace *space, size_t first, size_t length) {
    job work;
    plan(&work, call, pass, space->cells, length);
    work.first = first;
    work.heap_slots = space->heap;
    work.partials = space->heap && heap_partials_bytes(&work)
                        ? (void *)(space->heap + heap_slots_bytes(&work))
                        : space->stack_partials;
    if (work.tasks == 1)
        run_task(&work, 0, 0);
    else if (pass->kind == GVI_PASS_SCATTER)
        run_scatters(&work);
    else
        gvi_run_tasks(run_task, &work, work.tasks, work.threads);
    for (unsigned number = 0; number < pass->reduction_count; number++)
        partials[number] = work.tasks == 1 ? work.partials[number] : total_of(&work, number);
}

GVI_RARE static gv_status run_in_chunks(gvi_partial *partials, const gvi_call *call, const gvi_pass *pass,
                                        workspace *space) {
    gvi_totals totals;
    gvi_start_totals(&totals, pass);
    for (size_t first = 0, length = gvi_pass_length(call, pass); first < length;
         first += GVI_PROGRESS_CHUNK) {
        size_t count = GVI_MIN(length - first, (size_t)GVI_PROGRESS_CHUNK);
        run_elements(partials, call, pass, space, first, count);
        gvi_add_chunk(&totals, partials);
        GVI_TRY(gvi_note_progress(call->progress, count));
    }
    for (unsigned number = 0; number < pass->reduction_count; number++)
        partials[number] = gvi_total(&totals, number);
    return GV_OK;
}

GVI_INLINE gv_status run_in_order(const gvi_call *call, const gvi_pass *pass, workspace *space) {
    gvi_partial partials[GVI_MAX_PASS_REDUCTIONS];
    if (call->progress && pass->kind != GVI_PASS_SINGLE)
        GVI_TRY(run_in_chunks(partials, call, pass, space));
    else
        run_elements(partials, call, pass, space, 0, gvi_pass_length(call, pass));
    for (unsigned number = 0; number < pass->reduction_count; number++) {
        gvi_epilogue epilogue = gvi_make_epilogue(call, pass, number, space->cells, call->results);
        gvi_run_epilogue(epilogue.combiner, &epilogue, partials[number]);
    }
    return GV_OK;
}

GVI_INLINE gv_status run_range(const gvi_call *call, workspace *space, const gvi_pass *pass,
                               const gvi_pass *end) {
    while (pass < end)
        GVI_TRY(pass->kind == GVI_PASS_SCAN ? gvi_run_scan(call, pass++, space->cells, space->heap)
                : is_swept(call, pass)      ? gvi_sweep(call, pass, &pass, space->cells, space->heap)
                                            : run_in_order(call, pass++, space));
    return GV_OK;
}

static gv_status run_round(void *context, const gvi_pass *first, const gvi_pass *end, uint64_t times) {
    (void)times;
    workspace *space = context;
    space->call->report->launches += (size_t)(end - first);
    return run_range(space->call, space, first, end);
}

static gv_status read_flag(void *context, const gvi_pass_loop *loop, uint64_t done, bool *goes_on) {
    (void)done;
    const workspace *space = context;
    *goes_on = loop->flag == GVI_NONE || *(const gvi_i32 *)space->call->temporaries[loop->flag];
    return GV_OK;
}

GVI_INLINE gv_status run_passes(const gvi_call *call, workspace *space) {
    const gvi_program *program = call->program;
    space->call = call;
    if (program->loop_count) return gvi_run_passes(call, &(gvi_runner){space, run_round, .pause = read_flag});
    call->report->launches += program->pass_count;
    return run_range(call, space, program->passes, program->passes + program->pass_count);
}

/* The record is the call's own, so that threads that share a stream each hear of their own indices. */
__attribute__((noinline)) static gv_status run_and_report(const gvi_call *call, workspace *space) {
    gvi_bad_index record = {0};
    gvi_call watched = *call;
    watched.bad_index = &record;
    gv_status status = run_passes(&watched, space);
    space->call = NULL;
    GVI_TRY(status);
    return gvi_take_bad_index(&record);
}

gv_status gvi_cpu_run(gvi_queue *queue, const gvi_call *call) {
    (void)queue;
    workspace space; /* no initialiser, which would clear it all */
    size_t bytes = heap_bytes(call);
    space.heap = bytes ? aligned_alloc(GVI_CACHE_LINE, bytes) : NULL;
    if (bytes && !space.heap) return gvi_out_of_host_memory(bytes, "the expression's values");
    gv_status status =
        call->program->checks_indices ? run_and_report(call, &space) : run_passes(call, &space);
    if (space.heap) free(space.heap);
    call->report->kernel_kinds |= GV_BODY_CPU;
    return status;
}
