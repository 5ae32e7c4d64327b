#include "cuda/driver/pauses.h"

#include "cuda/driver/errors.h"

gv_status gvi_read_flag(gvi_gpu_queue *queue, const gvi_call *call, const gvi_pass_loop *loop,
                        bool *goes_on) {
    gvi_i32 flag = 1;
    if (loop->flag != GVI_NONE)
        GVI_TRY_CUDA(queue->gpu, cudaMemcpyAsync(&flag, call->temporaries[loop->flag], sizeof flag,
                                                 cudaMemcpyDefault, queue->stream));
    GVI_TRY_CUDA(queue->gpu, cudaStreamSynchronize(queue->stream));
    *goes_on = flag != 0;
    return GV_OK;
}

gv_status gvi_report_progress(gvi_gpu *gpu, gvi_context_guard *guard, gvi_progress *progress, size_t count) {
    gvi_suspend_guard(guard);
    gv_status status = gvi_note_progress(progress, count);
    GVI_TRY(gvi_resume_guard(gpu, guard));
    return status;
}
