#include "cuda/transfer/pipeline.h"

#include <stdlib.h>

#include "backend/call.h"
#include "cuda/driver/allocator.h"
#include "cuda/kernels/tuning.h"

enum { LAG = GVI_SLOTS - 1 };

static size_t count_in(const gvi_pipeline *pipeline, const gvi_staged_operand *staged, size_t first,
                       size_t count) {
    if (!pipeline->slicing) return gvi_is_long(staged) ? count : 1;
    const gvi_domain_slice slice = gvi_slice_at(pipeline->slicing, first);
    const gvi_layout part = gvi_part_in(&slice, staged->layout);
    return gvi_count_elements(&part);
}

static size_t place_operands(gvi_pipeline *pipeline) {
    size_t end = 0;
    for (gvi_staged_operand *staged = pipeline->staged; staged < pipeline->staged + pipeline->staged_count;
         staged++) {
        staged->offset = end;
        end += gvi_aligned_for_device(
            staged->size * count_in(pipeline, staged, 0, GVI_MIN(pipeline->chunk_length, pipeline->length)));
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

static double spread_along(const gvi_pipeline *pipeline, int axis) {
    double spread = 0;
    for (unsigned i = 0; i < pipeline->staged_count; i++)
        spread += (double)labs(pipeline->staged[i].layout->steps[axis]);
    return spread;
}

/* The slot's size with that axis halved, which is not kept. */
static size_t bytes_if_halved(gvi_pipeline *pipeline, int axis) {
    size_t *extent = &pipeline->slicing->extents[axis], before = *extent;
    *extent = gvi_halved_extent(pipeline->slicing, axis);
    size_t bytes = place_operands(pipeline);
    *extent = before;
    return bytes;
}

/* Of the axes whose halving saves a fair share of the slot, the one with the greatest steps, so that the host
 * copies long runs. It is -1 if there is none. */
static int axis_to_halve(gvi_pipeline *pipeline, size_t bytes) {
    int best = -1;
    for (int axis = 0; axis < pipeline->slicing->domain->rank; axis++)
        if (bytes_if_halved(pipeline, axis) < bytes - bytes / 8 &&
            (best < 0 || spread_along(pipeline, axis) > spread_along(pipeline, best)))
            best = axis;
    return best;
}

void gvi_lay_out_slices(gvi_pipeline *pipeline, size_t slot_limit, size_t max_length) {
    gvi_domain_slicing *slicing = pipeline->slicing;
    const gvi_domain *domain = slicing->domain;
    for (int axis = 0; axis < domain->rank; axis++) slicing->extents[axis] = GVI_MAX(domain->shape[axis], 1);
    pipeline->length = pipeline->chunk_length = 1;
    size_t bytes = place_operands(pipeline),
           wanted = GVI_MIN(slot_limit, GVI_MAX(bytes / GVI_ENOUGH_CHUNKS, GVI_SPLIT_FROM_BYTES));
    for (int axis; bytes > wanted && (axis = axis_to_halve(pipeline, bytes)) >= 0;
         bytes = place_operands(pipeline))
        slicing->extents[axis] = gvi_halved_extent(slicing, axis);
    for (size_t *along_row = &slicing->extents[domain->rank - 1];
         slicing->scans && *along_row > GVI_SCAN_SEGMENT && gvi_length_of_slice(slicing, 0) > max_length;)
        *along_row = gvi_halved_extent(slicing, domain->rank - 1);
    for (int axis = 0; axis < domain->outer_rank; axis++)
        while (slicing->extents[axis] > 1 && gvi_length_of_slice(slicing, 0) > max_length)
            slicing->extents[axis] = gvi_halved_extent(slicing, axis);
    pipeline->slot_bytes = place_operands(pipeline);
    pipeline->length = gvi_count_slices(slicing);
}

gv_status gvi_open_stage(gvi_stage *stage, unsigned max_staged) {
    gvi_gpu *gpu = stage->queue->gpu;
    size_t moves = 2 * (size_t)max_staged + 1, bytes = moves * (sizeof *stage->moves + sizeof *stage->parts);
    if (!(stage->moves = malloc(bytes))) return gvi_out_of_host_memory(bytes, "a list of copies");
    stage->parts = (void *)(stage->moves + moves);
    for (int i = 0; i < GVI_SLOTS; i++) {
        cudaEvent_t event;
        GVI_TRY(GVI_CUDA_RETRYING(gpu, cudaEventCreateWithFlags(&event, cudaEventDisableTiming)));
        stage->ended[i] = event;
    }
    if (stage->slot_bytes == 0) return GV_OK;
    if (!stage->ring) GVI_TRY(gvi_host_allocate(GVI_SLOTS * stage->slot_bytes, (void **)&stage->plain));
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

/* A device reads the last-level cache faster than memory, but what is still in a core's own cache at half the
 * speed. So a slot is filled through the cache only if it is too big for the one and the ring fits in the
 * other. */
static bool bypasses_cache(const gvi_pipeline *pipeline, const gvi_staged_operand *staged, bool in) {
    if (!staged->host.stride || pipeline->slicing) return false;
    if (!in) return pipeline->length * staged->size >= GVI_TOO_BIG_TO_CACHE;
    return pipeline->slot_bytes < GVI_SLOT_BYTES / 2 ||
           gvi_host_cache_bytes() < (size_t)GVI_SLOTS * GVI_SLOT_BYTES;
}

static gvi_move *list_moves(const gvi_stage *stage, gvi_move *end, const gvi_pipeline *pipeline, chunk part,
                            bool in) {
    for (const gvi_staged_operand *staged = pipeline->staged;
         staged < pipeline->staged + pipeline->staged_count; staged++) {
        if (!(in ? staged->in : staged->out) || !staged->host.data) continue;
        gvi_move move = {staged->host,
                         {part.slot + staged->offset, 1},
                         count_in(pipeline, staged, part.first, part.count),
                         staged->size,
                         bypasses_cache(pipeline, staged, in),
                         staged->layout,
                         part.first};
        ptrdiff_t offset = (ptrdiff_t)part.first * staged->host.stride;
        if (pipeline->slicing) {
            const gvi_domain_slice slice = gvi_slice_at(pipeline->slicing, part.first);
            gvi_layout *layout = &stage->parts[end - stage->moves];
            *layout = gvi_part_in(&slice, staged->layout);
            offset = gvi_offset_of(staged->layout, slice.first);
            move.to.stride = 0;
            move.layout = layout;
            move.first = 0;
        }
        move.to.data += offset * (ptrdiff_t)staged->size;
        *end = move;
        if (in) end->to = move.from, end->from = move.to;
        end++;
    }
    return end;
}

static gv_status copy_device_slot(const gvi_stage *stage, const gvi_pipeline *pipeline, chunk part, bool in) {
    for (const gvi_staged_operand *staged = pipeline->staged;
         staged < pipeline->staged + pipeline->staged_count; staged++) {
        if (!(in ? staged->in : staged->out)) continue;
        char *host = part.slot + staged->offset, *device = stage->device_slot + staged->offset;
        GVI_TRY_CUDA(stage->queue->gpu,
                     cudaMemcpyAsync(in ? device : host, in ? host : device,
                                     count_in(pipeline, staged, part.first, part.count) * staged->size,
                                     cudaMemcpyDefault, stage->queue->stream));
    }
    return GV_OK;
}

static gv_status start(const gvi_stage *stage, const gvi_pipeline *pipeline, chunk part) {
    bool copies = stage->device_slot && (!stage->ring || pipeline->slicing);
    if (copies) GVI_TRY(copy_device_slot(stage, pipeline, part, true));
    GVI_TRY(
        pipeline->start(pipeline->context, part.first, part.count, copies ? stage->device_slot : part.slot));
    if (copies) GVI_TRY(copy_device_slot(stage, pipeline, part, false));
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
        if (ends) end = list_moves(stage, end, pipeline, oldest, false);
        if (starts) end = list_moves(stage, end, pipeline, newest, true);
        gvi_make_moves(stage->moves, (size_t)(end - stage->moves));
        if (starts) GVI_TRY(start(stage, pipeline, newest));
        started += starts;
        ended += ends;
        if (ends && pipeline->end)
            outcome = pipeline->end(pipeline->context, oldest.first, oldest.count, oldest.slot);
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
