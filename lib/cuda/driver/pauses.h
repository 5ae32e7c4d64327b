/* What the host does between the launches of a long call. */
#ifndef GVI_CUDA_DRIVER_PAUSES_H
#define GVI_CUDA_DRIVER_PAUSES_H

#include "cuda/driver/context.h"

/* Waits for the queue, and reads the loop's flag, which is on the device. */
gv_status gvi_read_flag(gvi_gpu_queue *queue, const gvi_call *call, const gvi_pass_loop *loop, bool *goes_on);

/* gvi_note_progress, under a context guard. */
gv_status gvi_report_progress(gvi_gpu *gpu, gvi_context_guard *guard, gvi_progress *progress, size_t count);

#endif
