#include "cuda/driver/index_records.h"

#include "cuda/driver/pinned.h"

typedef struct gvi_index_record {
    gvi_bad_index noted;
    struct gvi_index_record *next; /* while no queue has it */
} gvi_index_record;

static void push(gvi_index_record **list, gvi_index_record *record) {
    record->next = *list;
    *list = record;
}

/* A closed queue's kernels may still be running, and must not report to another stream. */
static gvi_index_record *take_spare(gvi_gpu *gpu) {
    pthread_mutex_lock(&gpu->lock);
    if (!gpu->spare_index_records && gpu->closed_index_records &&
        gvi_driver.cuStreamQuery(gpu->auxiliary) == CUDA_SUCCESS) {
        gpu->spare_index_records = gpu->closed_index_records;
        gpu->closed_index_records = NULL;
    }
    gvi_index_record *record = gpu->spare_index_records;
    if (record) gpu->spare_index_records = record->next;
    pthread_mutex_unlock(&gpu->lock);
    return record;
}

gv_status gvi_watch_indices(gvi_gpu_queue *queue) {
    gvi_gpu *gpu = queue->gpu;
    gvi_index_record *record = take_spare(gpu);
    gv_status status = record ? GV_OK : gvi_pin(gpu, sizeof *record, (void **)&record);
    if (status == GV_ERR_NO_MEMORY)
        return gvi_fail(
            status, "the host cannot pin the %zu bytes in which GPU %d reports an index that is out of range",
            sizeof *record, gpu->number);
    GVI_TRY(status);
    record->noted = (gvi_bad_index){0};
    gvi_bad_index *none = NULL; /* another thread may have been quicker */
    if (atomic_compare_exchange_strong(&queue->base.bad_index, &none, &record->noted)) return GV_OK;
    pthread_mutex_lock(&gpu->lock);
    push(&gpu->spare_index_records, record);
    pthread_mutex_unlock(&gpu->lock);
    return GV_OK;
}

/* A user's graph can outlive the queue, so a record that one holds serves no other. */
void gvi_pass_on_index_record(gvi_gpu_queue *queue) {
    gvi_bad_index *noted = queue->base.bad_index;
    if (noted && !queue->has_captured_checks)
        push(&queue->gpu->closed_index_records, (gvi_index_record *)noted);
}
