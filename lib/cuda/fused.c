#include "cuda/fused.h"

#include "cuda/batch.h"
#include "cuda/driver/capture.h"

static double nanoseconds_of(const gvi_gpu *gpu, const gvi_call *call, bool is_interpreted) {
    const gvi_program *program = call->program;
    double total = 0;
    for (const gvi_pass *pass = program->passes; pass < program->passes + program->pass_count; pass++) {
        size_t bytes = 0;
        for (const gvi_place *place = pass->operands; place < pass->operands + pass->operand_count; place++)
            if (place->varies) bytes += (size_t)(place->read + place->written) * gvi_size_of(place->dtype);
        const double each_sm = (double)gvi_pass_length(call, pass) / gpu->sm_count,
                     moving = each_sm * (double)bytes / GVI_MOVED_A_NANOSECOND,
                     computing = is_interpreted ? GVI_MAX(each_sm, GVI_INTERPRETED_AT_ONCE / 2.0) *
                                                      pass->cost / GVI_INTERPRETED_A_NANOSECOND
                                                : 0;
        total += GVI_NODE_NANOSECONDS + GVI_MAX(moving, computing);
    }
    return total;
}

bool gvi_interpreting_pays(const gvi_gpu *gpu, const gvi_fused_call *fused) {
    double left = nanoseconds_of(gpu, &fused->call, true);
    for (size_t i = 0; i < fused->part_count && left >= 0; i++)
        left -= nanoseconds_of(gpu, &fused->parts[i], false);
    return left < 0;
}

bool gvi_gpu_prefers_fused(gvi_gpu_queue *queue, const gvi_fused_call *fused) {
    if (gvi_interpreting_pays(queue->gpu, fused)) return true;
    gvi_capture capture;
    gvi_dispatch dispatch;
    gvi_choice choice;
    if (gvi_capture_of(queue, &capture) != GV_OK) return false;
    gvi_start_dispatch(&dispatch, queue, capture.id ? GVI_CAPTURED : GVI_RUNS);
    const bool is_compiled = gvi_choose_kernels(&choice, &dispatch, &fused->call) == GV_OK &&
                             !(choice.kernel_kinds & GV_BODY_INTERPRETER);
    gvi_free_choice(&choice);
    return is_compiled;
}

/* Its parameters are copied from the host, which a capture does not allow. */
gv_status gvi_gpu_run_batch(gvi_gpu_queue *queue, const gvi_fused_call *calls, size_t count,
                            gvi_report *report, gvi_batch_outcome *outcome) {
    gvi_capture capture;
    gvi_dispatch dispatch;
    GVI_TRY(gvi_capture_of(queue, &capture));
    gvi_start_dispatch(&dispatch, queue, GVI_RUNS);
    outcome->count = count;
    if (capture.id || dispatch.jit.urgency == GVI_INTERPRET) return GV_OK;
    gvi_batch batch = gvi_choose_batch(&dispatch, calls, count);
    outcome->count = batch.count;
    outcome->is_batch = batch.count > 1;
    if (!batch.is_compiled) return GV_OK;
    gvi_launch_list list;
    gvi_start_launches(&list, queue);
    gv_status status = gvi_list_batch(&batch, &list, queue);
    if ((outcome->has_run = status == GV_OK)) {
        report->launches += list.count;
        report->kernel_kinds |= GV_BODY_GENERATED;
        pthread_mutex_lock(&queue->lock);
        queue->awaits_host = false;
        status = gvi_launch_on_stream(&list, queue, true);
        pthread_mutex_unlock(&queue->lock);
    }
    gvi_free_launches(&list);
    gvi_release_batch(&batch, queue);
    return status == GV_ERR_NO_MEMORY && !outcome->has_run ? GV_OK : status;
}
