#include "cuda/transfer/copies.h"

#include "backend/call.h"
#include "cuda/driver/capture.h"
#include "cuda/driver/errors.h"
#include "cuda/driver/pinned.h"
#include "cuda/kernels/tuning.h"
#include "cuda/transfer/pipeline.h"

typedef struct {
    gvi_gpu_queue *queue;
    char *device, *host;
    size_t bytes;
    bool uploads;
} copy;

static gv_status queue_part(void *context, size_t first, size_t bytes, char *host) {
    const copy *job = context;
    char *device = job->device + first;
    return GVI_CUDA(job->queue->gpu,
                    cudaMemcpyAsync(job->uploads ? device : host, job->uploads ? host : device, bytes,
                                    job->uploads ? cudaMemcpyHostToDevice : cudaMemcpyDeviceToHost,
                                    job->queue->stream));
}

static gv_status copy_and_wait(copy *job, char *host) {
    GVI_TRY(queue_part(job, 0, job->bytes, host));
    gv_status status = GVI_CUDA(job->queue->gpu, cudaStreamSynchronize(job->queue->stream));
    if (status != GV_OK) gvi_drain(&job->queue->base);
    return status;
}

/* CUDA refuses a range that starts in pinned memory and ends outside it, so each pinned part goes by itself.
 */
static gv_status copy_plainly(copy job) {
    for (size_t left = job.bytes; left > 0;
         left -= job.bytes, job.device += job.bytes, job.host += job.bytes) {
        gvi_memory_info info;
        GVI_TRY(gvi_inspect_memory(job.queue->gpu, job.host, 1, &info));
        job.bytes = info.kind == GVI_PAGEABLE ? left : GVI_MIN(left, info.bytes_left);
        GVI_TRY(copy_and_wait(&job, job.host));
    }
    return GV_OK;
}

/* An upload does not wait: the buffer's event says when it may be filled again. */
static gv_status copy_by_bounce_buffer(copy *job, gvi_bounce_buffer *buffer) {
    gvi_operand host = {job->host, 1}, pinned = {buffer->memory, 1};
    if (!job->uploads) {
        GVI_TRY(copy_and_wait(job, buffer->memory));
        gvi_make_moves(&(gvi_move){host, pinned, job->bytes, 1, .bypasses_cache = false}, 1);
        return GV_OK;
    }
    gvi_make_moves(
        &(gvi_move){pinned, host, job->bytes, 1, .bypasses_cache = job->bytes > GVI_BOUNCE_BYTES / 2}, 1);
    job->queue->gpu->next_bounce_buffer++;
    GVI_TRY(queue_part(job, 0, job->bytes, buffer->memory));
    gv_status status = GVI_CUDA(job->queue->gpu, cudaEventRecord(buffer->emptied, job->queue->stream));
    if (status != GV_OK) gvi_drain(&job->queue->base);
    return status;
}

static gv_status copy_by_ring(copy *job) {
    gvi_pipeline pipeline = {
        .staged = &(gvi_staged_operand){{job->host, 1}, .size = 1, .in = job->uploads, .out = !job->uploads},
        .staged_count = 1,
        .length = job->bytes,
        .context = job,
        .start = queue_part};
    gvi_lay_out(&pipeline, GVI_SLOT_BYTES);
    gvi_stage stage = {job->queue,
                       .ring = gvi_take_ring(job->queue->gpu, GVI_MIN(gvi_chunks_of(&pipeline), GVI_SLOTS))};
    if (!stage.ring) return copy_plainly(*job);
    gv_status status = gvi_open_stage(&stage, 1);
    if (status == GV_OK) status = gvi_run_pipeline(&stage, &pipeline);
    gvi_close_stage(&stage);
    return status;
}

gv_status gvi_copy_pageable(gvi_gpu_queue *queue, char *device, char *host, size_t bytes, bool uploads) {
    copy job = {queue, device, host, bytes, uploads};
    GVI_TRY(gvi_refuse_in_capture(queue, "copy memory that is not pinned"));
    if (bytes > GVI_BOUNCE_BYTES) return copy_by_ring(&job);
    gvi_bounce_buffer *buffer = gvi_take_bounce_buffer(queue->gpu);
    if (!buffer) return copy_plainly(job);
    gv_status status = copy_by_bounce_buffer(&job, buffer);
    buffer->taken = false;
    return status;
}
