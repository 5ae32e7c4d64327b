#include "cuda/run.h"

#include <stdlib.h>

#include "cuda/direct.h"
#include "cuda/interpreter.h"
#include "cuda/memory.h"

typedef struct {
    gvi_translation base;
    gvi_direct direct;
    gvi_assembly assembly;       /* unless there is a direct kernel */
    gvi_kernel direct_kernels[]; /* by GPU */
} translation;

static void destroy_translation(gvi_translation *base) {
    free(((translation *)base)->assembly.code);
    free(base);
}

static translation *translation_of(const gvi_pass *pass) {
    return (translation *)pass->translation;
}

static gv_status translate(gvi_pass *pass) {
    size_t bytes = sizeof(translation) + (size_t)gvi_driver.gpu_count * sizeof(gvi_kernel);
    translation *made = calloc(1, bytes);
    if (!made) return gvi_out_of_host_memory(bytes, "a program");
    made->base.destroy = destroy_translation;
    made->direct = gvi_match_direct(pass);
    gv_status status = made->direct.module ? GV_OK : gvi_assemble(&made->assembly, pass);
    gvi_translation *none = NULL; /* another thread may have been quicker */
    if (status != GV_OK || !atomic_compare_exchange_strong(&pass->translation, &none, &made->base))
        destroy_translation(&made->base);
    return status;
}

/* All that can fail for want of memory comes before the first launch, so that such a failure changes nothing.
 */
static gv_status prepare(gvi_gpu_queue *queue, const gvi_call *call, gvi_overflow *overflow) {
    bool reduces = false;
    for (gvi_pass *pass = call->program->passes; pass < call->program->passes + call->program->pass_count;
         pass++) {
        if (!pass->translation) GVI_TRY(translate(pass));
        translation *chosen = translation_of(pass);
        if (chosen->direct.module)
            GVI_TRY(gvi_find_built_in(queue->gpu, chosen->direct.module, chosen->direct.name,
                                      &chosen->direct_kernels[queue->gpu->number]));
        else
            gvi_size_overflow(overflow, &(gvi_launch){.queue = queue, .call = call, .pass = pass},
                              &chosen->assembly);
        reduces |= pass->reduction_count > 0;
    }
    if (reduces || call->program->cell_count) GVI_TRY(gvi_need_scratch(queue));
    if (call->results) GVI_TRY(gvi_need_mailbox(queue));
    if (overflow->word_bytes && !(overflow->host_words = malloc(overflow->word_bytes)))
        return gvi_out_of_host_memory(overflow->word_bytes, "a long program");
    size_t bytes = overflow->spill_bytes + overflow->word_bytes;
    return bytes ? gvi_gpu_allocate(queue->gpu, queue->stream, bytes, (void **)&overflow->device) : GV_OK;
}

static gv_status launch_pass(const gvi_launch *launch, const gvi_overflow *overflow) {
    if (gvi_pass_length(launch->call, launch->pass) == 0 && launch->pass->reduction_count == 0) return GV_OK;
    const translation *chosen = translation_of(launch->pass);
    if (chosen->direct.module)
        return gvi_launch_direct(launch, &chosen->direct,
                                 &chosen->direct_kernels[launch->queue->gpu->number]);
    return gvi_launch_interpreter(launch, &chosen->assembly, overflow);
}

static gv_status launch_passes(gvi_gpu_queue *queue, const gvi_call *call, const gvi_overflow *overflow) {
    const gvi_program *program = call->program;
    gvi_launch launch = {.queue = queue, .call = call};
    for (unsigned i = 0; i < program->pass_count; i++) {
        launch.pass = &program->passes[i];
        launch.signals = call->results && i + 1 == program->pass_count && launch.pass->reduction_count > 0;
        queue->tickets += launch.signals;
        GVI_TRY(launch_pass(&launch, overflow));
    }
    if (!call->results) return GV_OK;
    GVI_TRY(launch.signals ? gvi_await_signal(queue)
                           : GVI_CUDA(queue->gpu, cudaStreamSynchronize(queue->stream)));
    for (unsigned i = 0; i < program->variable_count; i++)
        if (program->variables[i].role == GVI_RESULT) call->results[i] = queue->mailbox->results[i];
    return GV_OK;
}

gv_status gvi_gpu_run(gvi_gpu_queue *queue, const gvi_call *call) {
    gvi_overflow overflow = {0};
    pthread_mutex_lock(&queue->lock);
    gv_status status = prepare(queue, call, &overflow);
    if (status == GV_OK) status = launch_passes(queue, call, &overflow);
    pthread_mutex_unlock(&queue->lock);
    if (overflow.device) gvi_gpu_release(queue->gpu, queue->stream, overflow.device);
    free(overflow.host_words);
    return status;
}
