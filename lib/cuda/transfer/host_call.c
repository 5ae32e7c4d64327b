/* Passes go through the device in flat chunks, whose reductions the host finishes. Those with rows or a scan,
 * and maps whose operands need layouts, go in slices, and a slice goes through a whole run of passes where it
 * can. */
#include "cuda/transfer/host_call.h"

#include <math.h>
#include <stdlib.h>

#include "backend/call.h"
#include "backend/loops.h"
#include "backend/shapes.h"
#include "backend/totals.h"
#include "cuda/driver/allocator.h"
#include "cuda/driver/pauses.h"
#include "cuda/kernels/tuning.h"
#include "cuda/transfer/copies.h"
#include "cuda/transfer/split_rows.h"
#include "scalar/epilogue.h"

typedef struct {
    size_t slot_bytes, sliced_slot_bytes, chunks, copied_bytes, carry_bytes, split_rows_bytes;
    unsigned staged;
} needs;

typedef struct {
    gvi_gpu_queue *queue;
    gvi_launch launch;
    const gvi_choice *choice;
    const gvi_dispatch *dispatch;
    gvi_context_guard *guard;
    gvi_stage *stage;
    size_t slot_limit;
    needs most;
    char *copies;         /* on the device, of the operands that are copied whole */
    gvi_u64 *carries;     /* on the device, for a scan whose rows are split */
    void *split_rows;     /* on the host, for reductions whose rows are split */
    gvi_domain *of_slice; /* by pass, and then one pass's operands */
    gvi_pipeline pipeline;
    gvi_domain_slicing slicing;
    gvi_totals totals;
    gvi_partial partials[GVI_MAX_PASS_REDUCTIONS]; /* of the last chunk; they are the first staged operand */
    gvi_router router;
    gvi_operand operands[GVI_MAX_ROUTES];
    bool is_in_place[GVI_MAX_ROUTES], is_listed[GVI_MAX_ROUTES];
    gvi_staged_operand staged[GVI_MAX_ROUTES + 1];
} host_call;

static gv_status launch_now(host_call *job, gvi_launch launch) {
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

static gv_status launch_chunk(void *context, size_t first, size_t count, char *slot) {
    host_call *job = context;
    gvi_launch launch = job->launch;
    launch.pass = job->router.first;
    for (unsigned i = 0; i < launch.pass->operand_count; i++) {
        const gvi_route *route = &job->router.routes[i];
        gvi_operand *operand = &job->operands[i];
        *operand = route->whole;
        job->is_in_place[i] = route->staged == GVI_NOT_STAGED;
        job->is_listed[i] = route->is_listed;
        if (route->staged != GVI_NOT_STAGED)
            *operand = (gvi_operand){slot + job->staged[route->staged].offset,
                                     gvi_is_long(&job->staged[route->staged]) && !route->is_listed};
        else if (operand->data)
            operand->data += (gvi_i64)(first * gvi_size_of(launch.pass->operands[i].dtype)) * operand->stride;
    }
    launch.chunk =
        &(gvi_chunk){first, count, job->operands, job->is_in_place, job->is_listed, .partials = (void *)slot};
    return launch_now(job, launch);
}

/* Makes the slice the pass's domain in `of_slice`, and finds its operands. */
static void narrow_to_slice(host_call *job, const gvi_pass *pass, const gvi_route *routes,
                            const gvi_domain_slice *slice, char *slot) {
    const gvi_program *program = job->launch.call->program;
    const gvi_domain *whole = gvi_domain_of(job->launch.call, pass);
    gvi_domain *domain = &job->of_slice[pass - program->passes];
    *domain = gvi_domain_of_slice(whole, slice);
    domain->operands = (void *)(job->of_slice + program->pass_count);
    for (unsigned i = 0; i < pass->operand_count; i++) {
        gvi_layout steps = whole->operands[i].layout;
        ptrdiff_t offset = gvi_offset_of(&steps, slice->first);
        char *data = routes[i].whole.data;
        if (routes[i].staged != GVI_NOT_STAGED) {
            data = slot + job->staged[routes[i].staged].offset;
            steps = gvi_packed_in(slice, &steps);
        } else if (data) {
            data += offset * (ptrdiff_t)gvi_size_of(pass->operands[i].dtype);
        }
        domain->operands[i] = gvi_access_in_slice(whole, slice, &steps);
        domain->operands[i].offset = whole->operands[i].offset + offset;
        domain->needs_layout |= domain->operands[i].needs_layout;
        job->operands[i] = (gvi_operand){data, domain->operands[i].stride};
        job->is_in_place[i] = true;
        job->is_listed[i] = routes[i].is_listed;
    }
}

static bool splits_a_scan(const host_call *job) {
    return job->router.first->kind == GVI_PASS_SCAN && gvi_slices_in_row(&job->slicing) > 1;
}

static gv_status launch_slice(void *context, size_t number, size_t count, char *slot) {
    (void)count;
    host_call *job = context;
    const gvi_domain_slice slice = gvi_slice_at(&job->slicing, number);
    const gvi_route *routes = job->router.routes;
    gvi_call narrowed = *job->launch.call;
    narrowed.domains = job->of_slice;
    gvi_launch launch = job->launch;
    launch.call = &narrowed;
    for (launch.pass = job->router.first; launch.pass < job->router.end;
         routes += launch.pass++->operand_count) {
        narrow_to_slice(job, launch.pass, routes, &slice, slot);
        launch.chunk = &(gvi_chunk){0,
                                    gvi_pass_length(&narrowed, launch.pass),
                                    job->operands,
                                    job->is_in_place,
                                    job->is_listed,
                                    .is_slice = true,
                                    job->router.gives_partials,
                                    splits_a_scan(job) ? job->carries : NULL,
                                    number % gvi_slices_in_row(&job->slicing) > 0};
        GVI_TRY(launch_now(job, launch));
    }
    return GV_OK;
}

static gv_status report(host_call *job, size_t count) {
    if (job->router.first->kind == GVI_PASS_SINGLE || !job->launch.call->progress || count == 0) return GV_OK;
    return gvi_report_progress(job->queue->gpu, job->guard, job->launch.call->progress, count);
}

static gv_status end_chunk(void *context, size_t first, size_t count, const char *slot) {
    (void)first;
    host_call *job = context;
    gvi_scatter_listed(&job->router, &job->pipeline, slot, count);
    gvi_add_chunk(&job->totals, job->partials);
    return report(job, count);
}

static gv_status end_slice(void *context, size_t number, size_t count, const char *slot) {
    (void)count;
    host_call *job = context;
    size_t length = gvi_length_of_slice(&job->slicing, number);
    gvi_scatter_listed(&job->router, &job->pipeline, slot, length);
    if (job->router.gives_partials)
        GVI_TRY(gvi_add_slice(&job->router, &job->pipeline, number, slot, job->split_rows));
    return report(job, length);
}

static void lay_out_chunks(host_call *job) {
    const gvi_pass *pass = job->router.first;
    gvi_start_totals(&job->totals, pass);
    job->staged[0] = (gvi_staged_operand){
        {(char *)job->partials, 0}, pass->reduction_count * sizeof(gvi_partial), .out = true};
    job->pipeline =
        (gvi_pipeline){job->staged,    pass->reduction_count > 0, gvi_pass_length(job->launch.call, pass),
                       .context = job, .start = launch_chunk,     .end = end_chunk};
    gvi_route_operands(&job->router, &job->pipeline);
    gvi_lay_out(&job->pipeline, job->slot_limit);
}

/* A scan's totals take memory in proportion to a slice's length, even where nothing is staged. */
static void lay_out_slices(host_call *job) {
    job->slicing.scans = job->router.first->kind == GVI_PASS_SCAN;
    job->slicing.domain = gvi_domain_of(job->launch.call, job->router.first);
    job->pipeline = (gvi_pipeline){job->staged, .slicing = &job->slicing, .context = job,
                                   .start = launch_slice, .end = end_slice};
    gvi_route_operands(&job->router, &job->pipeline);
    gvi_lay_out_slices(&job->pipeline, job->slot_limit,
                       job->launch.call->progress || job->slicing.scans ? GVI_LONGEST_CHUNK : SIZE_MAX);
}

/* A plain pass has a kernel for one stride, which a slice might not have. */
static const gvi_pass *end_of_slicing(const gvi_call *call, const gvi_pass *first) {
    const gvi_pass *end = first + 1, *most = gvi_end_of_fusion(call, first);
    for (unsigned routes = first->operand_count; end < most && !gvi_is_plain(call, end); end++)
        if ((routes += end->operand_count) > GVI_MAX_ROUTES) break;
    return end;
}

/* Lays out the pipeline for this pass, and for any after it that can share it. */
static void lay_out_from(host_call *job, const gvi_pass *first) {
    gvi_router *router = &job->router;
    router->first = first;
    router->end = first + 1;
    router->gives_partials = false;
    if (first->kind != GVI_PASS_SCAN && !gvi_may_reorder(router->call, first)) {
        lay_out_chunks(job);
        return;
    }
    router->end = end_of_slicing(router->call, first);
    lay_out_slices(job);
    if (gvi_slices_in_row(&job->slicing) == 1 && job->pipeline.slot_bytes <= GVI_SLOT_BYTES) return;
    router->end = first + 1; /* a later pass needs the results of whole rows */
    router->gives_partials = first->kind == GVI_PASS_ROWS;
    lay_out_slices(job);
}

static gv_status finish_reduction(host_call *job, unsigned number) {
    const gvi_pass *pass = job->router.first;
    gvi_epilogue epilogue =
        gvi_make_epilogue(job->launch.call, pass, number, job->router.cells, job->router.results);
    gvi_value for_device[2];
    void *on_device[2] = {NULL, NULL};
    for (int i = 0; i < 2; i++) {
        if (epilogue.forms[i] == GVI_WRITE_NOTHING ||
            gvi_is_on_host(job->launch.call, pass->operands[pass->reductions[number].targets[i]]))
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

/* It blames the staged operand that takes the most room. */
static gv_status refuse_long_rows(const host_call *job) {
    const gvi_pass *pass = job->router.first;
    unsigned worst = 0;
    size_t most = 0;
    for (unsigned i = 0; i < pass->operand_count; i++) {
        int staged = job->router.routes[i].staged;
        if (staged == GVI_NOT_STAGED) continue;
        size_t end = (unsigned)staged + 1 < job->pipeline.staged_count ? job->staged[staged + 1].offset
                                                                       : job->pipeline.slot_bytes;
        if (end - job->staged[staged].offset <= most) continue;
        most = end - job->staged[staged].offset;
        worst = i;
    }
    return gvi_refuse_to_stream(
        job->launch.call, pass->operands[worst],
        "each result takes more of it than one part holds, from axes that do not merge");
}

static gv_status find_needs(host_call *job, size_t slot_limit) {
    const gvi_program *program = job->launch.call->program;
    const gvi_pipeline *pipeline = &job->pipeline;
    needs *most = &job->most;
    *most = (needs){0};
    job->slot_limit = slot_limit;
    for (const gvi_pass *pass = program->passes; pass < program->passes + program->pass_count;
         pass = job->router.end) {
        size_t copied_bytes;
        lay_out_from(job, pass);
        GVI_TRY(gvi_measure_whole_copies(&job->router, &copied_bytes));
        if (pipeline->slicing && pipeline->slot_bytes > GVI_SLOT_BYTES) return refuse_long_rows(job);
        if (pipeline->slicing)
            most->sliced_slot_bytes = GVI_MAX(most->sliced_slot_bytes, pipeline->slot_bytes);
        if (job->router.gives_partials)
            most->split_rows_bytes =
                GVI_MAX(most->split_rows_bytes, gvi_split_rows_bytes(&job->router, &job->slicing));
        if (splits_a_scan(job))
            most->carry_bytes =
                GVI_MAX(most->carry_bytes, gvi_rows_in_whole_slice(&job->slicing) * sizeof *job->carries);
        most->slot_bytes = GVI_MAX(most->slot_bytes, pipeline->slot_bytes);
        most->chunks = GVI_MAX(most->chunks, gvi_chunks_of(pipeline));
        most->copied_bytes = GVI_MAX(most->copied_bytes, copied_bytes);
        most->staged = GVI_MAX(most->staged, pipeline->staged_count);
    }
    return GV_OK;
}

/* One stage serves every pass, so that a refusal or a want of memory comes before anything has changed. */
static gv_status open_stage(gvi_stage *stage, host_call *job) {
    const gvi_call *call = job->launch.call;
    const needs *most = &job->most;
    GVI_TRY(find_needs(job, GVI_SLOT_BYTES));
    if (most->staged > 0 && most->slot_bytes <= GVI_SLOT_BYTES)
        stage->ring = gvi_take_ring(stage->queue->gpu, GVI_MIN(most->chunks, GVI_SLOTS));
    if (!stage->ring) GVI_TRY(find_needs(job, GVI_UNPINNED_SLOT_BYTES));
    stage->slot_bytes = stage->ring ? most->sliced_slot_bytes : most->slot_bytes;
    if (call->domains) GVI_TRY(gvi_host_allocate(gvi_domain_bytes(call->program), (void **)&job->of_slice));
    if (most->split_rows_bytes) GVI_TRY(gvi_host_allocate(most->split_rows_bytes, &job->split_rows));
    if (most->copied_bytes)
        GVI_TRY(gvi_allocate_in_order(job->queue, most->copied_bytes, (void **)&job->copies));
    if (most->carry_bytes)
        GVI_TRY(gvi_allocate_in_order(job->queue, most->carry_bytes, (void **)&job->carries));
    return gvi_open_stage(stage, most->staged);
}

static gv_status run_once(void *context, const gvi_pass *first, const gvi_pass *end, uint64_t times) {
    (void)times;
    host_call *job = context;
    for (const gvi_pass *pass = first; pass < end; pass = job->router.end) {
        lay_out_from(job, pass);
        GVI_TRY(gvi_make_whole_copies(&job->router, job->copies));
        GVI_TRY(gvi_run_pipeline(job->stage, &job->pipeline));
        GVI_TRY(gvi_return_whole_copies(&job->router));
        for (unsigned number = 0; number < pass->reduction_count && !job->pipeline.slicing; number++)
            GVI_TRY(finish_reduction(job, number));
    }
    return GV_OK;
}

static gv_status read_flag(void *context, const gvi_pass_loop *loop, uint64_t done, bool *goes_on) {
    (void)done;
    const host_call *job = context;
    const gvi_call *call = job->launch.call;
    if (!gvi_keeps_temporaries_on_host(call)) return gvi_read_flag(job->queue, call, loop, goes_on);
    *goes_on = loop->flag == GVI_NONE || *(const gvi_i32 *)call->temporaries[loop->flag];
    return GV_OK;
}

static gv_status report_rounds(void *context, gvi_progress *progress, size_t rounds) {
    const host_call *job = context;
    return gvi_report_progress(job->queue->gpu, job->guard, progress, rounds);
}

static gv_status run_passes(host_call *job) {
    gvi_gpu_queue *queue = job->queue;
    const gvi_call *call = job->launch.call;
    const gvi_program *program = call->program;
    GVI_TRY_CUDA(queue->gpu,
                 cudaStreamSynchronize(queue->stream)); /* a queued download may be filling an input */
    GVI_TRY(gvi_find_pinned_variables(&job->router));
    GVI_TRY(open_stage(job->stage, job));
    GVI_TRY(gvi_run_passes(call, &(gvi_runner){job, run_once, .pause = read_flag, .report = report_rounds}));
    for (unsigned i = 0; i < program->variable_count; i++)
        if (program->variables[i].role == GVI_RESULT) call->results[i] = job->router.results[i];
    return GV_OK;
}

gv_status gvi_run_host_call(gvi_gpu_queue *queue, gvi_launch launch, const gvi_choice *choice,
                            const gvi_dispatch *dispatch, gvi_context_guard *guard) {
    host_call *job = malloc(sizeof *job); /* little of it is ever touched */
    if (!job) return gvi_out_of_host_memory(sizeof *job, "a call on host vectors");
    memset(job, 0, offsetof(host_call, pipeline));
    job->queue = job->router.queue = queue;
    job->router.call = launch.call;
    job->launch = launch;
    job->choice = choice;
    job->dispatch = dispatch;
    job->guard = guard;
    gvi_stage stage = {.queue = queue};
    job->stage = &stage;
    gv_status status = run_passes(job);
    gvi_close_stage(&stage);
    if (job->copies) gvi_free_in_order(queue, job->copies, job->most.copied_bytes);
    if (job->carries) gvi_free_in_order(queue, job->carries, job->most.carry_bytes);
    free(job->split_rows);
    free(job->of_slice);
    free(job);
    return status;
}
