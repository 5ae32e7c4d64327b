/* Streams and events. */
#include "runtime.h"

/* NOLINTBEGIN(misc-unused-parameters,readability-inconsistent-declaration-parameter-name): CUDA's signatures
 */

struct CUevent_st {
    int gpu;
    work *point;
    unsigned long long capture; /* the id of the one that it was last recorded in, or 0 */
};

static struct CUstream_st legacy[GPUS] = {{.gpu = 0, .next = &legacy[1]}, {.gpu = 1}};
static cudaStream_t streams = legacy;

cudaStream_t all_streams(void) {
    return streams;
}

cudaStream_t real_stream(cudaStream_t stream) {
    return (uintptr_t)stream <= (uintptr_t)cudaStreamPerThread ? &legacy[current_gpu() == 1] : stream;
}

static cudaError_t create_stream(cudaStream_t *stream, int priority) {
    *stream = new_object(sizeof **stream);
    **stream = (struct CUstream_st){.gpu = current_gpu(), .priority = priority, .next = streams};
    streams = *stream;
    emulator.objects++;
    return cudaSuccess;
}

cudaError_t cudaStreamCreateWithPriority(cudaStream_t *stream, unsigned flags, int priority) {
    return CALL(create_stream(stream, priority));
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned flags) {
    return CALL(create_stream(stream, 0));
}

cudaError_t cudaStreamGetPriority(cudaStream_t stream, int *priority) {
    return CALL((*priority = real_stream(stream)->priority, cudaSuccess));
}

CUresult cuStreamGetCtx(CUstream stream, CUcontext *context) {
    return (CUresult)CALL((*context = context_of(real_stream(stream)->gpu), cudaSuccess));
}

static cudaError_t destroy_stream(cudaStream_t stream) {
    run_work(stream->last);
    release_work(stream->last);
    cudaStream_t *link = &streams;
    while (*link != stream) link = &(*link)->next;
    *link = stream->next;
    free(stream);
    emulator.objects--;
    return cudaSuccess;
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
    return CALL_ANYWAY(destroy_stream(stream));
}

static bool is_any_stream_busy(void) {
    cudaStream_t stream = streams;
    while (stream && (!stream->last || stream->last->done)) stream = stream->next;
    return stream != NULL;
}

static cudaError_t reach(work *point, bool waits) {
    cudaError_t error = check_safe();
    if (error) return error;
    emulator.host_waits += waits;
    if (waits) run_work(point);
    if (waits) apply_release_threshold(current_gpu());
    if (waits && machine_has("wsl")) protect_managed_memory(is_any_stream_busy());
    return !point || point->done ? cudaSuccess : cudaErrorNotReady;
}

static cudaError_t reach_end(cudaStream_t stream, bool waits) {
    return stream->capture ? spoil_capture(stream->capture, cudaErrorStreamCaptureUnsupported)
                           : reach(stream->last, waits);
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
    return CALL_ANYWAY(reach_end(real_stream(stream), true));
}

CUresult cuStreamQuery(CUstream stream) {
    return (CUresult)CALL(reach_end(real_stream(stream), false));
}

static cudaError_t refuse_if_capturing(int gpu) {
    cudaError_t error = cudaSuccess;
    for (cudaStream_t stream = streams; stream; stream = stream->next)
        if (stream->gpu == gpu && stream->capture)
            error = spoil_capture(stream->capture, cudaErrorStreamCaptureUnsupported);
    return error;
}

cudaError_t finish_gpu(int gpu) {
    emulator.host_waits++;
    for (cudaStream_t stream = streams; stream; stream = stream->next)
        if (stream->gpu == gpu) run_work(stream->last);
    return cudaSuccess;
}

cudaError_t cudaDeviceSynchronize(void) {
    return CALL_ANYWAY(refuse_if_capturing(current_gpu()) ? cudaErrorStreamCaptureUnsupported
                                                          : finish_gpu(current_gpu()));
}

static cudaError_t create_event(cudaEvent_t *event) {
    *event = new_object(sizeof **event);
    (*event)->gpu = current_gpu();
    emulator.objects++;
    return cudaSuccess;
}

cudaError_t cudaEventCreate(cudaEvent_t *event) {
    return CALL(create_event(event));
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned flags) {
    return CALL(create_event(event));
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
    return CALL_ANYWAY((release_work(event->point), free(event), emulator.objects--, cudaSuccess));
}

static cudaError_t record(cudaEvent_t event, cudaStream_t stream) {
    if (event->gpu != stream->gpu) return cudaErrorInvalidResourceHandle;
    release_work(event->point);
    event->capture = stream->capture ? stream->capture->id : 0;
    event->point = stream->capture ? NULL : new_work((work){.kind = STAMP});
    return stream->capture ? cudaSuccess : enqueue(stream, retain_work(event->point));
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
    return CALL(record(event, real_stream(stream)));
}

/* The work is linked through a stream of its own, which nothing else uses. */
static cudaError_t record_context(cudaEvent_t event) {
    if (refuse_if_capturing(event->gpu)) return cudaErrorStreamCaptureUnsupported;
    struct CUstream_st all = {.gpu = event->gpu};
    for (cudaStream_t stream = streams; stream; stream = stream->next)
        if (stream->gpu == event->gpu) enqueue(&all, new_work((work){.after[1] = retain_work(stream->last)}));
    cudaError_t error = record(event, &all);
    release_work(all.last);
    return error;
}

CUresult record_context_event(CUcontext context, CUevent event) {
    return (CUresult)CALL(record_context(event));
}

static cudaError_t wait_for(cudaStream_t stream, cudaEvent_t event) {
    if (!event->capture)
        return stream->capture ? spoil_capture(stream->capture, cudaErrorStreamCaptureIsolation)
                               : enqueue(stream, new_work((work){.after[1] = retain_work(event->point)}));
    for (cudaStream_t other = streams; other; other = other->next) {
        if (!other->capture || other->capture->id != event->capture) continue;
        if (stream->capture && stream->capture != other->capture)
            return spoil_capture(stream->capture, cudaErrorStreamCaptureMerge);
        stream->capture = other->capture;
        return cudaSuccess;
    }
    return cudaErrorInvalidValue;
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags) {
    return CALL(wait_for(real_stream(stream), event));
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
    return CALL_ANYWAY(event->capture ? cudaErrorCapturedEvent : reach(event->point, true));
}

CUresult cuEventQuery(CUevent event) {
    return (CUresult)CALL(event->capture ? cudaErrorCapturedEvent : reach(event->point, false));
}

static cudaError_t elapsed(float *milliseconds, const work *start, const work *stop) {
    if (!start || !stop) return cudaErrorInvalidResourceHandle;
    *milliseconds = (float)((stop->seconds - start->seconds) * 1e3);
    return start->done && stop->done ? cudaSuccess : cudaErrorNotReady;
}

cudaError_t cudaEventElapsedTime(float *milliseconds, cudaEvent_t start, cudaEvent_t stop) {
    return CALL(elapsed(milliseconds, start->point, stop->point));
}

/* NOLINTEND(misc-unused-parameters,readability-inconsistent-declaration-parameter-name) */
