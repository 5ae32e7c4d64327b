#include "cuda/driver/capture.h"

#include "cuda/driver/errors.h"

gv_status gvi_capture_of_stream(gvi_gpu *gpu, cudaStream_t stream, gvi_capture *capture) {
    CUstreamCaptureStatus state = CU_STREAM_CAPTURE_STATUS_NONE;
    cuuint64_t id = 0;
    cudaGraph_t graph = NULL;
    CUresult error = gvi_driver.cuStreamGetCaptureInfo(stream, &state, &id, &graph, NULL, NULL);
    /* The legacy stream is unusable while any stream that it would wait for is captured. */
    bool is_spoilt =
        error == CUDA_ERROR_STREAM_CAPTURE_IMPLICIT || state == CU_STREAM_CAPTURE_STATUS_INVALIDATED;
    *capture = is_spoilt                                  ? (gvi_capture){UINT64_MAX, NULL}
               : state == CU_STREAM_CAPTURE_STATUS_ACTIVE ? (gvi_capture){id + 1, graph}
                                                          : (gvi_capture){0};
    return is_spoilt ? GV_OK : gvi_check_cuda(gpu, (int)error, "cuStreamGetCaptureInfo", __FILE__, __LINE__);
}

gv_status gvi_refuse_in_capture(const gvi_gpu_queue *queue, const char *action) {
    gvi_capture capture;
    GVI_TRY(gvi_capture_of(queue, &capture));
    return capture.id ? gvi_refuse_captured(action) : GV_OK;
}
