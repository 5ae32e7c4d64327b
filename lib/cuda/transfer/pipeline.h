/* Takes host memory through the device in chunks. The workers pack one chunk into a slot and unpack an
 * earlier one while the device works on the one between. Only the calling thread calls CUDA, under its
 * context guard. */
#ifndef GVI_CUDA_TRANSFER_PIPELINE_H
#define GVI_CUDA_TRANSFER_PIPELINE_H

#include "backend/reordering.h"
#include "base/moves.h"
#include "cuda/transfer/slices.h"
#include "cuda/transfer/staging.h"

/* One array of the host that passes through the slots. With stride 0 and no layout, its only element goes
 * with every chunk. With no address, it is left in the slot for `end`. */
typedef struct {
    gvi_operand host;
    size_t size;
    bool in, out;
    const gvi_layout *layout; /* or NULL; with slices, its steps over their domain */
    size_t offset;            /* within a slot; gvi_lay_out fills it */
} gvi_staged_operand;

static inline bool gvi_is_long(const gvi_staged_operand *staged) {
    return staged->host.stride || staged->layout;
}

typedef struct {
    gvi_staged_operand *staged;
    unsigned staged_count;
    size_t length;
    size_t chunk_length, slot_bytes; /* gvi_lay_out fills these */
    /* Unless this is NULL, each chunk is a slice, whose number is `first`. Its operands are then in the
     * device's own memory, since kernels may read them many times. */
    gvi_domain_slicing *slicing;
    void *context;
    /* Queues the device's work on a chunk, whose staged operands it finds at `slot`. */
    gv_status (*start)(void *context, size_t first, size_t count, char *slot);
    /* Called in order, once a chunk is back on the host. If it cancels, chunks that have started still end.
     */
    gv_status (*end)(void *context, size_t first, size_t count, const char *slot);
} gvi_pipeline;

/* Chooses a chunk of 2^k tiles that fits in `slot_limit` bytes, if one tile does. */
void gvi_lay_out(gvi_pipeline *pipeline, size_t slot_limit);

/* Likewise for slices. They have at most `max_length` elements, unless they reduce longer rows. */
void gvi_lay_out_slices(gvi_pipeline *pipeline, size_t slot_limit, size_t max_length);

static inline size_t gvi_aligned_for_device(size_t bytes) {
    const size_t alignment = 256;
    return (bytes + alignment - 1) / alignment * alignment;
}

static inline size_t gvi_chunks_of(const gvi_pipeline *pipeline) {
    return (pipeline->length + pipeline->chunk_length - 1) / pipeline->chunk_length;
}

/* The slots that pipelines run through: a ring, which the device reads in place, or else ordinary memory with
 * a copy on the device. */
typedef struct {
    gvi_gpu_queue *queue;
    gvi_ring *ring;
    char *plain, *device_slot;
    size_t slot_bytes; /* of those two; beside a ring, only slices need a slot on the device */
    cudaEvent_t ended[GVI_SLOTS];
    gvi_move *moves;
    gvi_layout *parts; /* one for each move */
} gvi_stage;

/* The caller has set `queue`, `ring` (or NULL) and `slot_bytes`, and closes the stage even if this fails. */
gv_status gvi_open_stage(gvi_stage *stage, unsigned max_staged);
void gvi_close_stage(gvi_stage *stage);

/* The device has finished with the host's memory when this returns, even after a failure. */
gv_status gvi_run_pipeline(const gvi_stage *stage, const gvi_pipeline *pipeline);

#endif
