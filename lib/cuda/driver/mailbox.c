#include "cuda/driver/mailbox.h"

#include "base/clock.h"
#include "cuda/driver/context.h"
#include "cuda/driver/errors.h"
#include "cuda/driver/pinned.h"
#include "cuda/kernels/tuning.h"

/* Mailboxes are handed on rather than freed, since freeing pinned memory waits for the whole device. */
static void make_spare(gvi_gpu *gpu, gvi_mailbox *mailbox) {
    pthread_mutex_lock(&gpu->lock);
    mailbox->next = gpu->spare_mailboxes;
    gpu->spare_mailboxes = mailbox;
    pthread_mutex_unlock(&gpu->lock);
}

static gvi_mailbox *spare_or_new(gvi_gpu *gpu) {
    pthread_mutex_lock(&gpu->lock);
    gvi_mailbox *mailbox = gpu->spare_mailboxes;
    if (mailbox) gpu->spare_mailboxes = mailbox->next;
    pthread_mutex_unlock(&gpu->lock);
    if (!mailbox && gvi_pin(gpu, sizeof *mailbox, (void **)&mailbox) == GV_OK)
        mailbox->signal = mailbox->ticket = 0;
    return mailbox;
}

gvi_mailbox *gvi_take_mailbox(gvi_gpu_queue *queue) {
    gvi_mailbox *mailbox = atomic_exchange(&queue->mailbox, NULL);
    if (!mailbox) mailbox = spare_or_new(queue->gpu);
    if (mailbox) mailbox->ticket = mailbox->signal + 1;
    return mailbox;
}

void gvi_give_back_mailbox(gvi_gpu_queue *queue, gvi_mailbox *mailbox) {
    gvi_mailbox *displaced = atomic_exchange(&queue->mailbox, mailbox);
    if (displaced) make_spare(queue->gpu, displaced);
}

void gvi_pass_on_mailbox(gvi_gpu_queue *queue) {
    if (queue->mailbox && !gvi_was_reset(queue->gpu)) make_spare(queue->gpu, queue->mailbox);
}

static bool signals_within(const gvi_mailbox *mailbox, int64_t nanoseconds) {
    for (int64_t until = gvi_nanoseconds() + nanoseconds; gvi_nanoseconds() < until; gvi_pause())
        if (mailbox->signal == mailbox->ticket) return true;
    return false;
}

/* Watching the mailbox is a few microseconds quicker than asking CUDA, which is left to notice failures.
 * Under Windows, and so WSL, the driver may hold launches back until the stream is queried. */
gv_status gvi_await_signal(const gvi_gpu_queue *queue, const gvi_mailbox *mailbox) {
    if (signals_within(mailbox, GVI_SPIN_NANOSECONDS)) return GV_OK;
    if (gvi_driver.cuStreamQuery(queue->stream) == CUDA_ERROR_NOT_READY &&
        signals_within(mailbox, GVI_LONG_SPIN_NANOSECONDS))
        return GV_OK;
    return GVI_CUDA(queue->gpu, cudaStreamSynchronize(queue->stream));
}
