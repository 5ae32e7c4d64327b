#include <stdlib.h>

#include "runtime/fusing.h"
#include "runtime/recording.h"
#include "runtime/stream.h"
#include "runtime/sync.h"

typedef enum { UNSTARTED, RUNNING, STOPPED } timer_state;

struct gv_timer {
    gv_stream *stream;
    void *start, *stop;
    timer_state state;
};

void gv_timer_free(gv_timer *timer) {
    if (!timer) return;
    gvi_queue *queue = timer->stream->queue;
    if (timer->start) queue->backend->destroy_event(queue, timer->start);
    if (timer->stop) queue->backend->destroy_event(queue, timer->stop);
    gvi_stream_release(timer->stream);
    free(timer);
}

static gv_status create_event(gvi_queue *queue, void **event) {
    void *made;
    GVI_TRY(queue->backend->create_event(queue, &made));
    *event = made;
    return GV_OK;
}

static gv_status create(gv_timer **timer, gv_stream *stream) {
    GVI_TRY(gvi_require(timer, "timer"));
    *timer = NULL;
    GVI_TRY(gvi_resolve_stream(&stream));
    gv_timer *made = calloc(1, sizeof *made);
    if (!made) return gvi_out_of_host_memory(sizeof *made, "a timer");
    gvi_stream_retain(stream);
    made->stream = stream;
    gv_status status = create_event(stream->queue, &made->start);
    if (status == GV_OK) status = create_event(stream->queue, &made->stop);
    if (status == GV_OK)
        *timer = made;
    else
        gv_timer_free(made);
    return status;
}

gv_status gv_timer_create(gv_timer **timer, gv_stream *stream) {
    return gvi_finish(__func__, create(timer, stream));
}

static gv_status move_to(gv_timer *timer, timer_state state) {
    GVI_TRY(gvi_require(timer, "timer"));
    if (state == STOPPED && timer->state == UNSTARTED)
        return gvi_fail(GV_ERR_INVALID, "timer has not been started; call gv_timer_start first");
    gvi_queue *queue = timer->stream->queue;
    GVI_TRY(gvi_refuse_while_recording(timer->stream, "be timed"));
    GVI_TRY(gvi_flush(timer->stream));
    GVI_TRY(queue->backend->record_event(queue, state == RUNNING ? timer->start : timer->stop));
    timer->state = state;
    return GV_OK;
}

gv_status gv_timer_start(gv_timer *timer) {
    return gvi_finish(__func__, move_to(timer, RUNNING));
}

gv_status gv_timer_stop(gv_timer *timer) {
    return gvi_finish(__func__, move_to(timer, STOPPED));
}

static gv_status read_timer(gv_timer *timer, double *seconds) {
    GVI_TRY(gvi_require(seconds, "seconds"));
    GVI_TRY(gvi_require(timer, "timer"));
    if (timer->state != STOPPED)
        return gvi_fail(GV_ERR_INVALID, "timer has not been stopped; call gv_timer_stop first");
    gvi_queue *queue = timer->stream->queue;
    GVI_TRY(queue->backend->seconds_between(queue, timer->start, timer->stop, seconds));
    return gvi_report_bad_index(timer->stream);
}

gv_status gv_timer_seconds(gv_timer *timer, double *seconds) {
    return gvi_finish(__func__, read_timer(timer, seconds));
}
