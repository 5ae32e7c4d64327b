#include "cuda/run.h"

#include <stdlib.h>

#include "cuda/direct.h"

typedef struct {
    gvi_translation base;
    gvi_direct direct;
} translation;

static void destroy_translation(gvi_translation *base) {
    free(base);
}

static gv_status translate(gvi_pass *pass) {
    if (pass->translation) return GV_OK;
    translation *made = calloc(1, sizeof *made);
    if (!made) return gvi_out_of_host_memory(sizeof *made, "a program");
    made->base.destroy = destroy_translation;
    made->direct = gvi_match_direct(pass);
    gvi_translation *none = NULL; /* another thread may have been quicker */
    if (!atomic_compare_exchange_strong(&pass->translation, &none, &made->base))
        destroy_translation(&made->base);
    return GV_OK;
}

static gv_status launch_passes(gvi_gpu_queue *queue, const gvi_call *call) {
    for (unsigned i = 0; i < call->program->pass_count; i++) {
        gvi_launch launch = {queue, call, &call->program->passes[i]};
        const translation *chosen = (const translation *)launch.pass->translation;
        if (chosen->direct.kernel < 0)
            return gvi_fail(GV_ERR_UNSUPPORTED, "the GPU has no kernel for this op and dtype");
        if (gvi_pass_length(call, launch.pass) > 0) GVI_TRY(gvi_launch_direct(&launch, &chosen->direct));
    }
    return GV_OK;
}

gv_status gvi_gpu_run(gvi_gpu_queue *queue, const gvi_call *call) {
    for (unsigned i = 0; i < call->program->pass_count; i++) GVI_TRY(translate(&call->program->passes[i]));
    pthread_mutex_lock(&queue->lock);
    gv_status status = launch_passes(queue, call);
    pthread_mutex_unlock(&queue->lock);
    return status;
}
