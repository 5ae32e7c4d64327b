#include "cuda/transfer/pipeline.h"

#include <stdlib.h>

#include "backend/call.h"
#include "cuda/driver/allocator.h"
#include "cuda/kernels/tuning.h"

enum { OPERAND_ALIGNMENT = 256, LAG = GVI_SLOTS - 1 };

static size_t place_operands(gvi_pipeline *pipeline) {
    size_t end = 0;
    for (gvi_staged_operand *staged = pipeline->staged; staged < pipeline->staged + pipeline->staged_count;
         staged++) {
        size_t bytes =
            staged->size * (gvi_is_long(staged) ? GVI_MIN(pipeline->chunk_length, pipeline->length) : 1);
        staged->offset = end;
        end += (bytes + OPERAND_ALIGNMENT - 1) / OPERAND_ALIGNMENT * OPERAND_ALIGNMENT;
    }
    return end;
}

void gvi_lay_out(gvi_pipeline *pipeline, size_t slot_limit) {
    for (pipeline->chunk_length = GVI_LONGEST_CHUNK;; pipeline->chunk_length /= 2) {
        pipeline->slot_bytes = place_operands(pipeline);
        bool overlaps_enough =
            pipeline->slot_bytes <= GVI_SPLIT_FROM_BYTES || gvi_chunks_of(pipeline) >= GVI_ENOUGH_CHUNKS;
        if (pipeline->chunk_length == GVI_TILE || (pipeline->slot_bytes <= slot_limit && overlaps_enough))
            return;
    }
}

gv_status gvi_open_stage(gvi_stage *stage, unsigned max_staged) {
    gvi_gpu *gpu = stage->queue->gpu;
    size_t bytes = (2 * (size_t)max_staged + 1) * sizeof *stage->moves;
    if (!(stage->moves = malloc(bytes))) return gvi_out_of_host_memory(bytes, "a list of copies");
    for (int i = 0; i < GVI_SLOTS; i++) {
        cudaEvent_t event;
        GVI_TRY(GVI_CUDA_RETRYING(gpu, cudaEventCreateWithFlags(&event, cudaEventDisableTiming)));
        stage->ended[i] = event;
    }
    if (stage->ring || stage->slot_bytes == 0) return GV_OK;
    GVI_TRY(gvi_host_allocate(GVI_SLOTS * stage->slot_bytes, (void **)&stage->plain));
    return gvi_allocate_in_order(stage->queue, stage->slot_bytes, (void **)&stage->device_slot);
}

void gvi_close_stage(gvi_stage *stage) {
    gvi_gpu *gpu = stage->queue->gpu;
    for (int i = 0; i < GVI_SLOTS && stage->ended[i]; i++)
        GVI_CLEAN_UP(gpu, cudaEventDestroy(stage->ended[i]));
    if (stage->ring) stage->ring->taken = false;
    if (stage->device_slot) gvi_free_in_order(stage->queue, stage->device_slot, stage->slot_bytes);
    free(stage->plain);
    free(stage->moves);
}

typedef struct {
    size_t first, count;
    char *slot;
    cudaEvent_t ended;
} chunk;

static chunk chunk_at(const gvi_stage *stage, const gvi_pipeline *pipeline, size_t number) {
    size_t first = number * pipeline->chunk_length, slot = number % GVI_SLOTS;
    return (chunk){first, GVI_MIN(pipeline->chunk_length, pipeline->length - first),
                   stage->ring    ? stage->ring->slots[slot]
                   : stage->plain ? stage->plain + slot * stage->slot_bytes
                                  : NULL,
                   stage->ended[slot]};
}

static size_t count_in(const gvi_staged_operand *staged, chunk part) {
    return gvi_is_long(staged) ? part.count : 1;
}

/* A device reads the last-level cache faster than memory, but what is still in a core's own cache at half the
 * speed. So a slot is filled through the cache only if it is too big for the one and the ring fits in the
 * other. */
static bool bypasses_cache(const gvi_pipeline *pipeline, const gvi_staged_operand *staged, bool in) {
    if (!staged->host.stride) return false;
    if (!in) return pipeline->length * staged->size >= GVI_TOO_BIG_TO_CACHE;
    return pipeline->slot_bytes < GVI_SLOT_BYTES / 2 ||
           gvi_host_cache_bytes() < (size_t)GVI_SLOTS * GVI_SLOT_BYTES;
}

static gvi_move *list_moves(gvi_move *end, const gvi_pipeline *pipeline, chunk part, bool in) {
    for (const gvi_staged_operand *staged = pipeline->staged;
         staged < pipeline->staged + pipeline->staged_count; staged++) {
        if (!(in ? staged->in : staged->out)) continue;
        gvi_operand host = staged->host, packed = {part.slot + staged->offset, 1};
        host.data += (gvi_i64)(part.first * staged->size) * host.stride;
        *end++ = (gvi_move){in ? packed : host,
                            in ? host : packed,
                            count_in(staged, part),
                            staged->size,
                            bypasses_cache(pipeline, staged, in),
                            staged->layout,
                            part.first};
    }
    return end;
}

static gv_status copy_device_slot(const gvi_stage *stage, const gvi_pipeline *pipeline, chunk part, bool in) {
    for (const gvi_staged_operand *staged = pipeline->staged;
         staged < pipeline->staged + pipeline->staged_count; staged++) {
        if (!(in ? staged->in : staged->out)) continue;
        char *host = part.slot + staged->offset, *device = stage->device_slot + staged->offset;
        GVI_TRY_CUDA(stage->queue->gpu, cudaMemcpyAsync(in ? device : host, in ? host : device,
                                                        count_in(staged, part) * staged->size,
                                                        cudaMemcpyDefault, stage->queue->stream));
    }
    return GV_OK;
}

static gv_status start(const gvi_stage *stage, const gvi_pipeline *pipeline, chunk part) {
    if (stage->device_slot) GVI_TRY(copy_device_slot(stage, pipeline, part, true));
    GVI_TRY(pipeline->start(pipeline->context, part.first, part.count,
                            stage->device_slot ? stage->device_slot : part.slot));
    if (stage->device_slot) GVI_TRY(copy_device_slot(stage, pipeline, part, false));
    return GVI_CUDA(stage->queue->gpu, cudaEventRecord(part.ended, stage->queue->stream));
}

static gv_status run_chunks(const gvi_stage *stage, const gvi_pipeline *pipeline) {
    gv_status outcome = GV_OK;
    for (size_t started = 0, ended = 0, wanted = gvi_chunks_of(pipeline); ended < wanted;) {
        bool starts = started < wanted, ends = !starts || started - ended == LAG;
        chunk newest = chunk_at(stage, pipeline, starts ? started : ended),
              oldest = chunk_at(stage, pipeline, ended);
        gvi_move *end = stage->moves;
        if (ends) GVI_TRY_CUDA(stage->queue->gpu, cudaEventSynchronize(oldest.ended));
        if (ends) end = list_moves(end, pipeline, oldest, false);
        if (starts) end = list_moves(end, pipeline, newest, true);
        gvi_make_moves(stage->moves, (size_t)(end - stage->moves));
        if (starts) GVI_TRY(start(stage, pipeline, newest));
        started += starts;
        ended += ends;
        if (ends && pipeline->end) outcome = pipeline->end(pipeline->context, oldest.count);
        if (outcome == GV_ERR_CANCELLED)
            wanted = started;
        else
            GVI_TRY(outcome);
    }
    return outcome;
}

gv_status gvi_run_pipeline(const gvi_stage *stage, const gvi_pipeline *pipeline) {
    gv_status status = run_chunks(stage, pipeline);
    if (status != GV_OK && status != GV_ERR_CANCELLED) gvi_drain(&stage->queue->base);
    return status;
}
