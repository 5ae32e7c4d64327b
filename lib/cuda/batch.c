#include "cuda/batch.h"

#include "backend/saved_call.h"
#include "cuda/driver/graph_resources.h"
#include "cuda/transfer/copies.h"

enum { MAX_CALLS = UINT16_MAX, ALIGNMENT = 16 };

static bool suits(const gvi_call *call) {
    const gvi_program *program = call->program;
    if (call->results || call->length == 0 || call->length > GVI_BATCHED_LENGTH || program->has_loops ||
        program->temporary_count || program->pass_count > GVI_MAX_BATCH_PASSES)
        return false;
    for (unsigned i = 0; i < program->pass_count; i++)
        if (!gvi_is_plain(call, &program->passes[i]) || !gvi_pass_length(call, &program->passes[i]))
            return false;
    return true;
}

static size_t count_alike(const gvi_fused_call *calls, size_t count) {
    size_t alike = 0;
    for (size_t elements = 0; alike < GVI_MIN(count, MAX_CALLS) && elements < GVI_BATCH_ELEMENTS; alike++) {
        const gvi_call *call = &calls[alike].call;
        if (!suits(call) || !gvi_compute_alike(calls->call.program, call->program)) break;
        elements += call->length;
    }
    return alike;
}

typedef struct {
    uintptr_t start, end;
    uint16_t call;
    bool is_written;
} span;

static int by_start(const void *left, const void *right) {
    const span *a = left, *b = right;
    return (a->start > b->start) - (a->start < b->start);
}

/* It compares the vectors' spans, so views that interleave count as overlapping. */
static bool are_independent(const gvi_fused_call *calls, size_t count) {
    size_t span_count = 0;
    for (size_t i = 0; i < count; i++) span_count += calls[i].call.program->variable_count;
    span *spans = malloc((span_count + 1) * sizeof *spans), *end = spans;
    if (!spans) return false;
    for (size_t i = 0; i < count; i++) {
        const gvi_program *program = calls[i].call.program;
        for (unsigned j = 0; j < program->variable_count; j++) {
            const gvi_view view = gvi_view_of(&calls[i].call, j);
            size_t bytes;
            const uintptr_t start = view.length ? gvi_span_of(&view, &bytes) : 0;
            if (start) *end++ = (span){start, start + bytes, (uint16_t)i, program->variables[j].written};
        }
    }
    qsort(spans, (size_t)(end - spans), sizeof *spans, by_start);
    /* Each run of spans that touch must be only read, or be all of one call. */
    bool are_apart = true;
    for (const span *next = spans; next < end && are_apart;) {
        span run = *next;
        bool is_shared = false;
        for (next++; next < end && next->start < run.end; next++) {
            run.end = GVI_MAX(run.end, next->end);
            run.is_written |= next->is_written;
            is_shared |= next->call != run.call;
        }
        are_apart = !is_shared || !run.is_written;
    }
    free(spans);
    return are_apart;
}

/* A few are tried first, since calls that depend on one another usually do so at once. */
static size_t count_batch(const gvi_fused_call *calls, size_t count) {
    if (count_alike(calls, GVI_MIN(count, GVI_BATCH_FROM)) < GVI_BATCH_FROM ||
        !are_independent(calls, GVI_BATCH_FROM))
        return 1;
    size_t found = GVI_BATCH_FROM;
    for (size_t tried; (tried = count_alike(calls, GVI_MIN(count, 16 * found))) > found; found = tried) {
        if (are_independent(calls, tried)) continue;
        for (size_t middle; (middle = (found + tried) / 2) > found;)
            *(are_independent(calls, middle) ? &found : &tried) = middle;
        break;
    }
    return found;
}

gvi_batch gvi_choose_batch(gvi_dispatch *dispatch, const gvi_fused_call *calls, size_t count) {
    gvi_batch batch = {calls, .count = count_batch(calls, count)};
    batch.is_compiled =
        batch.count > 1 && gvi_choose_batched(batch.kernels, dispatch, &calls->call, batch.count);
    return batch;
}

/* Lays the batch's memory out, and once it has that, writes its first contents. */
typedef struct {
    const gvi_batch *batch;
    gvi_launch_list *list;
    const gvi_gpu *gpu;
    char *host; /* NULL while it only counts */
    size_t bytes, cells_at;
} writer;

static size_t reserve(writer *work, size_t bytes) {
    const size_t at = work->bytes;
    work->bytes += (bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    return at;
}

static gvi_launch launch_of(const writer *work, size_t number, unsigned pass) {
    const gvi_call *call = &work->batch->calls[number].call;
    return (gvi_launch){work->gpu, call, &call->program->passes[pass], .list = work->list};
}

/* A call's blocks follow those of the one before. */
static gvi_generated_header place_call(writer *work, const gvi_launch *launch, unsigned pass,
                                       gvi_launch_config *all) {
    gvi_generated_header header = {0};
    const gvi_launch_config own =
        gvi_compute_generated_grid(launch, work->batch->kernels[pass], &header.grid);
    header.grid.first_block = -all->blocks;
    header.grid.block_step = 1;
    *all = (gvi_launch_config){all->blocks + own.blocks, own.threads,
                               GVI_MAX(all->shared_bytes, own.shared_bytes)};
    if (!launch->pass->reduction_count || own.blocks == 1) return header;
    const size_t at = reserve(work, GVI_PARTIALS_BYTES(launch->pass->reduction_count, own.blocks));
    if (work->host)
        header.reducing = (gvi_reducing){(void *)(work->batch->memory + at), .row_length = own.blocks};
    return header;
}

static gv_status write_pass(writer *work, unsigned pass) {
    const gvi_batch *batch = work->batch;
    const gvi_program *program = batch->calls->call.program;
    const size_t call_bytes = sizeof(gvi_generated_header) +
                              gvi_lay_out_words(&program->passes[pass]).end * sizeof(gvi_u64),
                 calls_at = reserve(work, batch->count * call_bytes);
    gvi_launch_config all = {0};
    for (size_t i = 0; i < batch->count; i++) {
        gvi_launch launch = launch_of(work, i, pass);
        const gvi_generated_header header = place_call(work, &launch, pass, &all);
        if (!work->host) continue;
        const gvi_scratch scratch = {.cells = (gvi_value *)(void *)(batch->memory + work->cells_at) +
                                              i * program->cell_count};
        launch.scratch = &scratch;
        gvi_write_arguments(&launch, mempcpy(work->host + calls_at + i * call_bytes, &header, sizeof header));
    }
    const size_t blocks_at = reserve(work, all.blocks * sizeof(gvi_u16));
    if (!work->host) return GV_OK;
    gvi_u16 *call_of_block = (void *)(work->host + blocks_at);
    for (size_t i = 0; i < batch->count; i++) {
        const gvi_generated_header *header = (void *)(work->host + calls_at + i * call_bytes);
        for (unsigned block = 0; block < header->grid.blocks; block++) *call_of_block++ = (gvi_u16)i;
    }
    const gvi_batch_parameters parameters = {batch->memory + calls_at, (void *)(batch->memory + blocks_at)};
    return gvi_add_launch(work->list, gvi_kernel_of(batch->kernels[pass]), all, &parameters,
                          sizeof parameters);
}

static gv_status write_passes(writer *work) {
    const gvi_program *program = work->batch->calls->call.program;
    work->bytes = 0;
    work->cells_at = reserve(work, work->batch->count * program->cell_count * sizeof(gvi_value));
    for (unsigned pass = 0; pass < program->pass_count; pass++) GVI_TRY(write_pass(work, pass));
    work->list->backwards = false;
    return GV_OK;
}

gv_status gvi_list_batch(gvi_batch *batch, gvi_launch_list *list, gvi_gpu_queue *queue) {
    writer work = {batch, list, .gpu = queue->gpu};
    GVI_TRY(write_passes(&work));
    void *memory;
    GVI_TRY(gvi_allocate_on(queue, batch->bytes = work.bytes, &memory));
    batch->memory = memory;
    /* NOLINTNEXTLINE(clang-analyzer-optin.portability.UnixAPI): a batch has at least one row */
    if (!(work.host = calloc(1, work.bytes))) return gvi_out_of_host_memory(work.bytes, "a batch of calls");
    gv_status status = write_passes(&work);
    if (status == GV_OK) status = gvi_copy_pageable(queue, batch->memory, work.host, work.bytes, true);
    free(work.host);
    return status;
}

void gvi_release_batch(const gvi_batch *batch, gvi_gpu_queue *queue) {
    if (batch->memory) gvi_release_on(queue, batch->memory, batch->bytes);
}
