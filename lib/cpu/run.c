/* Cuts each pass into tasks for the worker threads, and each task into blocks. */
#include "cpu/run.h"

#include <stdalign.h>
#include <stdlib.h>

#include "base/cpu_limit.h"
#include "base/error.h"
#include "base/workers.h"
#include "cpu/block.h"

enum {
    BLOCK = 1024,
    MOST_TASKS = 512,
    WORK_PER_THREAD =
        1 << 17, /* in the op table's units: with less, waking a thread costs more than it saves */
    STACK_WORKSPACE = 48 << 10 /* enough for any named op */
};

typedef struct {
    gvi_cpu_pass run;
    size_t length, task_length;
    int threads;
    char *other_slots; /* for workers, when the pass has too many for their stacks */
} job;

static size_t slots_bytes(const job *work) {
    return work->run.pass->slot_count * work->run.slot_bytes;
}

static job plan(const gvi_call *call, const gvi_pass *pass, gvi_value *cells) {
    job work = {.run = {gvi_best_loops(), call, pass, cells, BLOCK * sizeof(gvi_value)},
                .length = gvi_pass_length(call, pass),
                .task_length = 4 * (size_t)BLOCK,
                .threads = 1};
    if (work.length < BLOCK) {
        work.run.slot_bytes = (work.length / GVI_GROUP + 1) * GVI_GROUP * sizeof(gvi_value);
        return work;
    }
    while (work.length / work.task_length >= MOST_TASKS) work.task_length *= 2;
    size_t worthwhile = work.length / (WORK_PER_THREAD / pass->cost + 1), limit = (size_t)gvi_thread_limit();
    if (worthwhile > 1) work.threads = (int)(worthwhile < limit ? worthwhile : limit);
    return work;
}

static size_t heap_bytes(const job *work) {
    return slots_bytes(work) > STACK_WORKSPACE ? slots_bytes(work) * (size_t)work->threads : 0;
}

static void run_task(void *context, size_t task, int worker) {
    const job *work = context;
    alignas(64) char own_slots[STACK_WORKSPACE];
    char *slots = heap_bytes(work) ? work->other_slots + (size_t)worker * slots_bytes(work) : own_slots;
    size_t first = task * work->task_length;
    size_t end = work->length - first < work->task_length ? work->length : first + work->task_length;
    if (end - first > BLOCK &&
        gvi_runs_in_place(&work->run)) { /* pauses between blocks would idle the memory */
        size_t count = (end - first) / GVI_GROUP * GVI_GROUP;
        gvi_run_block(&work->run, slots, first, count);
        first += count;
    }
    for (; first < end; first += BLOCK)
        gvi_run_block(&work->run, slots, first, end - first < BLOCK ? end - first : BLOCK);
}

gv_status gvi_cpu_run(gvi_queue *queue, const gvi_call *call) {
    (void)queue;
    const gvi_program *program = call->program;
    gvi_value cells[GVI_MAX_INSTRUCTIONS];
    size_t most = 0; /* allocated before any pass runs, so that a failure changes nothing */
    for (unsigned i = 0; i < program->pass_count; i++) {
        if (program->passes[i].slot_count * sizeof(gvi_value) * BLOCK <= STACK_WORKSPACE) continue;
        job work = plan(call, &program->passes[i], cells);
        if (heap_bytes(&work) > most) most = heap_bytes(&work);
    }
    char *other_slots = most ? aligned_alloc(64, most) : NULL;
    if (most && !other_slots) return gvi_out_of_host_memory(most, "the expression's values");
    for (unsigned i = 0; i < program->pass_count; i++) {
        job work = plan(call, &program->passes[i], cells);
        work.other_slots = other_slots;
        if (work.length > work.task_length)
            gvi_run_tasks(run_task, &work, (work.length - 1) / work.task_length + 1, work.threads);
        else
            run_task(&work, 0, 0);
    }
    free(other_slots);
    return GV_OK;
}
