#include "cuda/driver/spare_memory.h"

#include "cuda/driver/graph_resources.h"

static size_t bytes_in_class(unsigned size_class) {
    return (size_t)GVI_LEAST_SPARE_BYTES << 2 * size_class;
}

/* It is GVI_SPARE_CLASSES for a block that is not to be kept. */
static unsigned class_of(const gvi_gpu_queue *queue, size_t bytes) {
    unsigned size_class = queue->uses_pool ? 0 : GVI_SPARE_CLASSES;
    while (size_class < GVI_SPARE_CLASSES && bytes_in_class(size_class) < bytes) size_class++;
    return size_class;
}

/* A user's graph may run at any time, so it shares no block with the queue's calls. */
static bool is_in_order(gvi_gpu_queue *queue) {
    gvi_capture capture;
    return gvi_capture_of(queue, &capture) == GV_OK && !capture.id;
}

gv_status gvi_borrow(gvi_gpu_queue *queue, gvi_spare_use use, size_t bytes, void **memory) {
    const unsigned size_class = class_of(queue, bytes);
    gvi_capture capture;
    if (size_class == GVI_SPARE_CLASSES) return gvi_allocate_on(queue, bytes, memory);
    GVI_TRY(gvi_capture_of(queue, &capture));
    *memory = capture.id ? NULL : atomic_exchange(&queue->spares[use][size_class], NULL);
    return *memory ? GV_OK : gvi_allocate_on(queue, bytes_in_class(size_class), memory);
}

void gvi_give_back(gvi_gpu_queue *queue, gvi_spare_use use, void *memory, size_t bytes) {
    const unsigned size_class = class_of(queue, bytes);
    void *none = NULL;
    if (size_class == GVI_SPARE_CLASSES)
        gvi_release_on(queue, memory, bytes);
    else if (!is_in_order(queue) ||
             !atomic_compare_exchange_strong(&queue->spares[use][size_class], &none, memory))
        gvi_release_on(queue, memory, bytes_in_class(size_class));
}

void gvi_release_spare_memory(gvi_gpu_queue *queue) {
    for (unsigned use = 0; use < GVI_SPARE_USES; use++)
        for (unsigned size_class = 0; size_class < GVI_SPARE_CLASSES; size_class++)
            if (queue->spares[use][size_class])
                gvi_release_on(queue, queue->spares[use][size_class], bytes_in_class(size_class));
}
