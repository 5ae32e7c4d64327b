/* Kernels read and write pinned memory in place, which keeps both directions of the link busy and takes no
 * device memory. Other host operands are staged through the pipeline. The host keeps the cells, and finishes
 * the reductions. */
#include "cuda/transfer/host_call.h"

#include <math.h>
#include <stdlib.h>

#include "backend/call.h"
#include "backend/totals.h"
#include "cuda/driver/errors.h"
#include "cuda/driver/pinned.h"
#include "cuda/transfer/copies.h"
#include "cuda/transfer/pipeline.h"
#include "scalar/epilogue.h"

enum { NOT_STAGED = -1, MAX_OPERANDS = GVI_MAX_INSTRUCTIONS + GVI_MAX_VARIABLES };

typedef struct {
    gvi_operand whole; /* as the device reaches it, unless it is staged */
    bool loaded, stored;
    int staged;
} route;

typedef struct {
    gvi_gpu_queue *queue;
    gvi_launch launch;
    const gvi_choice *choice;
    const gvi_dispatch *dispatch;
    gvi_context_guard *guard;
    size_t slot_limit;
    gvi_pipeline pipeline;
    gvi_totals totals;
    gvi_partial partials[GVI_MAX_PASS_REDUCTIONS]; /* of the last chunk; they are the first staged operand */
    char *pinned[GVI_MAX_VARIABLES];               /* each variable's address for the device, or NULL */
    gvi_value cells[GVI_MAX_INSTRUCTIONS], results[GVI_MAX_VARIABLES];
    route routes[MAX_OPERANDS];
    gvi_operand operands[MAX_OPERANDS];
    bool is_in_place[MAX_OPERANDS];
    gvi_staged_operand staged[MAX_OPERANDS + 1];
} host_call;

static bool is_on_host(const gvi_call *call, gvi_place place) {
    if (place.role == GVI_TEMPORARY) return gvi_keeps_temporaries_on_host(call);
    return place.role == GVI_CELL || place.role == GVI_RESULT || call->on_host >> place.number & 1;
}

/* A strided view is packed first even if it is pinned, since the link moves whole lines. That happens while
 * kernels run, so on some systems managed memory has to stay in place. */
static gv_status find_pinned_variables(host_call *job) {
    const gvi_call *call = job->launch.call;
    gvi_gpu *gpu = job->queue->gpu;
    for (unsigned i = 0; i < call->program->variable_count; i++) {
        job->pinned[i] = NULL;
        if (!(call->on_host >> i & 1)) continue;
        bool is_packed = call->operands[i].stride == 1;
        if (is_packed ? call->length == 0 : gpu->has_concurrent_managed_access) continue;
        gvi_memory_info info;
        GVI_TRY(gvi_inspect_memory(
            gpu, call->operands[i].data,
            (is_packed ? call->length : 1) * gvi_size_of(call->program->variables[i].dtype), &info));
        if (is_packed || info.kind == GVI_MANAGED) job->pinned[i] = info.address;
    }
    return GV_OK;
}

/* An array that is given twice crosses the link once. */
static int staged_number_of(gvi_pipeline *pipeline, gvi_staged_operand wanted) {
    unsigned number = 0;
    for (; number < pipeline->staged_count; number++) {
        gvi_staged_operand *staged = &pipeline->staged[number];
        if (staged->host.data != wanted.host.data || staged->host.stride != wanted.host.stride ||
            staged->size != wanted.size || staged->layout != wanted.layout)
            continue;
        staged->in |= wanted.in;
        staged->out |= wanted.out;
        return (int)number;
    }
    pipeline->staged[pipeline->staged_count++] = wanted;
    return (int)number;
}

static void route_operands(host_call *job) {
    const gvi_pass *pass = job->launch.pass;
    for (unsigned i = 0; i < pass->operand_count; i++)
        job->routes[i] =
            (route){gvi_locate(job->launch.call, pass, i, job->cells, job->results), .staged = NOT_STAGED};
    for (const gvi_instruction *instruction = pass->code; instruction < pass->code + pass->length;
         instruction++) {
        if (instruction->kind == GVI_LOAD || instruction->kind == GVI_LOAD_ONE)
            job->routes[instruction->source].loaded = true;
        if (instruction->kind == GVI_STORE) job->routes[instruction->source].stored = true;
    }
    for (unsigned i = 0; i < pass->operand_count; i++) {
        gvi_place place = pass->operands[i];
        route *way = &job->routes[i];
        if (!is_on_host(job->launch.call, place) || !(way->loaded || way->stored)) continue;
        if (place.role <= GVI_SINGLE && job->pinned[place.number])
            way->whole.data = job->pinned[place.number];
        else
            way->staged = staged_number_of(
                &job->pipeline,
                (gvi_staged_operand){way->whole, gvi_size_of(place.dtype), .in = way->loaded,
                                     .out = way->stored, .layout = gvi_layout_of(job->launch.call, pass, i)});
    }
}

static gv_status launch_chunk(void *context, size_t first, size_t count, char *slot) {
    host_call *job = context;
    gvi_launch launch = job->launch;
    for (unsigned i = 0; i < launch.pass->operand_count; i++) {
        const route *way = &job->routes[i];
        gvi_operand *operand = &job->operands[i];
        *operand = way->whole;
        job->is_in_place[i] = way->staged == NOT_STAGED;
        if (way->staged == NOT_STAGED)
            operand->data += (gvi_i64)(first * gvi_size_of(launch.pass->operands[i].dtype)) * operand->stride;
        else
            *operand =
                (gvi_operand){slot + job->staged[way->staged].offset, gvi_is_long(&job->staged[way->staged])};
    }
    launch.chunk = &(gvi_chunk){first, count, job->operands, job->is_in_place, (void *)slot};
    gvi_launch_list list;
    gvi_start_launches(launch.list = &list, job->queue);
    gv_status status = gvi_list_pass(&launch, job->choice, job->dispatch);
    if (status == GV_OK) {
        launch.call->report->launches += list.count;
        pthread_mutex_lock(&job->queue->lock);
        status = gvi_launch_on_stream(&list, job->queue, false);
        pthread_mutex_unlock(&job->queue->lock);
    }
    gvi_free_launches(&list);
    return status;
}

static gv_status end_chunk(void *context, size_t count) {
    host_call *job = context;
    const gvi_pass *pass = job->launch.pass;
    gvi_add_chunk(&job->totals, job->partials);
    if (pass->kind == GVI_PASS_SINGLE || !job->launch.call->progress) return GV_OK;
    gvi_suspend_guard(job->guard);
    gv_status status = gvi_note_progress(job->launch.call->progress, count);
    GVI_TRY(gvi_resume_guard(job->queue->gpu, job->guard));
    return status;
}

static void lay_out_pass(host_call *job, const gvi_pass *pass) {
    job->launch.pass = pass;
    gvi_start_totals(&job->totals, pass);
    job->staged[0] = (gvi_staged_operand){
        {(char *)job->partials, 0}, pass->reduction_count * sizeof(gvi_partial), .out = true};
    job->pipeline =
        (gvi_pipeline){job->staged,    pass->reduction_count > 0, gvi_pass_length(job->launch.call, pass),
                       .context = job, .start = launch_chunk,     .end = end_chunk};
    route_operands(job);
    gvi_lay_out(&job->pipeline, job->slot_limit);
}

static gv_status finish_reduction(host_call *job, unsigned number) {
    const gvi_pass *pass = job->launch.pass;
    gvi_epilogue epilogue = gvi_make_epilogue(job->launch.call, pass, number, job->cells, job->results);
    gvi_value for_device[2];
    void *on_device[2] = {NULL, NULL};
    for (int i = 0; i < 2; i++) {
        if (!epilogue.targets[i] ||
            is_on_host(job->launch.call, pass->operands[pass->reductions[number].targets[i]]))
            continue;
        on_device[i] = epilogue.targets[i];
        epilogue.targets[i] = &for_device[i];
    }
    gvi_run_epilogue(epilogue.combiner, &epilogue, gvi_total(&job->totals, number));
    for (int i = 0; i < 2; i++)
        if (on_device[i])
            GVI_TRY(gvi_copy_pageable(job->queue, on_device[i], (char *)&for_device[i],
                                      epilogue.forms[i] == GVI_WRITE_8_BYTES ? 8 : 4, true));
    return GV_OK;
}

typedef struct {
    size_t slot_bytes, chunks;
    unsigned staged;
} needs;

static needs max_for_any_pass(host_call *job, size_t slot_limit) {
    const gvi_program *program = job->launch.call->program;
    needs most = {0};
    job->slot_limit = slot_limit;
    for (unsigned i = 0; i < program->pass_count; i++) {
        lay_out_pass(job, &program->passes[i]);
        most = (needs){GVI_MAX(most.slot_bytes, job->pipeline.slot_bytes),
                       GVI_MAX(most.chunks, gvi_chunks_of(&job->pipeline)),
                       GVI_MAX(most.staged, job->pipeline.staged_count)};
    }
    return most;
}

/* One stage serves every pass, so that a want of memory is found before anything has changed. */
static gv_status open_stage(gvi_stage *stage, host_call *job) {
    needs most = max_for_any_pass(job, GVI_SLOT_BYTES);
    if (most.staged > 0 && most.slot_bytes <= GVI_SLOT_BYTES)
        stage->ring = gvi_take_ring(stage->queue->gpu, GVI_MIN(most.chunks, GVI_SLOTS));
    if (!stage->ring) stage->slot_bytes = max_for_any_pass(job, GVI_UNPINNED_SLOT_BYTES).slot_bytes;
    return gvi_open_stage(stage, most.staged);
}

static gv_status run_passes(host_call *job, gvi_stage *stage) {
    gvi_gpu_queue *queue = job->queue;
    const gvi_call *call = job->launch.call;
    GVI_TRY_CUDA(queue->gpu,
                 cudaStreamSynchronize(queue->stream)); /* a queued download may be filling an input */
    GVI_TRY(find_pinned_variables(job));
    GVI_TRY(open_stage(stage, job));
    for (unsigned i = 0; i < call->program->pass_count; i++) {
        lay_out_pass(job, &call->program->passes[i]);
        GVI_TRY(gvi_run_pipeline(stage, &job->pipeline));
        for (unsigned number = 0; number < job->launch.pass->reduction_count; number++)
            GVI_TRY(finish_reduction(job, number));
    }
    for (unsigned i = 0; i < call->program->variable_count; i++)
        if (call->program->variables[i].role == GVI_RESULT) call->results[i] = job->results[i];
    return GV_OK;
}

gv_status gvi_run_host_call(gvi_gpu_queue *queue, gvi_launch launch, const gvi_choice *choice,
                            const gvi_dispatch *dispatch, gvi_context_guard *guard) {
    host_call *job = malloc(sizeof *job); /* little of it is ever touched */
    if (!job) return gvi_out_of_host_memory(sizeof *job, "a call on host vectors");
    job->queue = queue;
    job->launch = launch;
    job->choice = choice;
    job->dispatch = dispatch;
    job->guard = guard;
    gvi_stage stage = {.queue = queue};
    gv_status status = run_passes(job, &stage);
    gvi_close_stage(&stage);
    free(job);
    return status;
}
