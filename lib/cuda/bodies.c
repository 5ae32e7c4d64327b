#include "cuda/bodies.h"

#include <stdlib.h>

#include "base/jit_mode.h"
#include "cuda/capture.h"
#include "cuda/direct.h"
#include "cuda/generated.h"
#include "cuda/lookup.h"

typedef struct {
    gvi_kernel direct, lookup;
    _Atomic(gvi_generated *) generated;
    _Atomic(gvi_generated *) joined; /* the whole program's, which its first pass keeps */
} kernels_on_gpu;

typedef struct {
    gvi_translation base;
    gvi_direct direct;
    gvi_assembly assembly; /* unless there is a direct kernel */
    kernels_on_gpu gpus[];
} translation;

static void destroy_translation(gvi_translation *base) {
    translation *dead = (translation *)base;
    for (int i = 0; i < gvi_driver.gpu_count; i++) {
        gvi_release_generated(dead->gpus[i].generated);
        gvi_release_generated(dead->gpus[i].joined);
    }
    free(dead->assembly.code);
    free(dead);
}

static translation *translation_of(const gvi_pass *pass) {
    return (translation *)pass->translation;
}

GVI_RARE static gv_status translate(gvi_pass *pass) {
    size_t bytes = sizeof(translation) + (size_t)gvi_driver.gpu_count * sizeof(kernels_on_gpu);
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

static gv_status translate_passes(gvi_program *program) {
    for (gvi_pass *pass = program->passes; pass < program->passes + program->pass_count; pass++)
        if (!pass->translation) GVI_TRY(translate(pass));
    return GV_OK;
}

static gv_status find_kernels(gvi_gpu *gpu, gvi_program *program, size_t length, gv_jit_mode mode,
                              gvi_urgency urgency) {
    for (gvi_pass *pass = program->passes; pass < program->passes + program->pass_count; pass++) {
        translation *chosen = translation_of(pass);
        kernels_on_gpu *kernels = &chosen->gpus[gpu->number];
        size_t elements = pass->single ? 1 : length;
        if (gvi_may_look_up(gpu, &chosen->direct, elements))
            GVI_TRY(gvi_find_built_in(gpu, "lookup", chosen->direct.lookup_name, GVI_LOOKUP_BYTES,
                                      &kernels->lookup));
        if (chosen->direct.module)
            GVI_TRY(gvi_find_built_in(gpu, chosen->direct.module, chosen->direct.name, 0, &kernels->direct));
        else if (mode != GV_JIT_NEVER)
            gvi_warm_up(gpu, (gvi_passes){pass, pass + 1}, elements, urgency, &kernels->generated);
    }
    return GV_OK;
}

static gvi_passes passes_of(const gvi_program *program) {
    return (gvi_passes){program->passes, program->passes + program->pass_count};
}

/* Where the kernel that joins the call's passes is kept, or NULL if it is not to use one. */
static _Atomic(gvi_generated *) *joined_for(const gvi_gpu *gpu, const gvi_call *call, gv_jit_mode mode) {
    if (call->program->pass_count < 2 || mode == GV_JIT_NEVER || call->on_host ||
        !gvi_is_worth_joining(passes_of(call->program), call->length))
        return NULL;
    return &translation_of(call->program->passes)->gpus[gpu->number].joined;
}

gv_status gvi_gpu_prepare(gvi_gpu_queue *queue, const gvi_call *call) {
    gvi_capture capture;
    GVI_TRY(gvi_capture_of(queue, &capture));
    gv_jit_mode mode = gvi_jit_mode();
    gvi_urgency urgency = capture.id ? GVI_COMPILE_NOTHING : GVI_COMPILE_NOW;
    GVI_TRY(translate_passes(call->program));
    GVI_TRY(find_kernels(queue->gpu, call->program, 0, mode, urgency));
    _Atomic(gvi_generated *) *joined = joined_for(queue->gpu, call, mode);
    if (joined) gvi_warm_up(queue->gpu, passes_of(call->program), call->length, urgency, joined);
    return GV_OK;
}

/* A pass's compiled kernel, or NULL. Once there is one, it stays. */
static const gvi_generated *compiled_for(const gvi_launch *launch, gv_jit_mode mode) {
    const gvi_generated *generated = translation_of(launch->pass)->gpus[launch->queue->gpu->number].generated;
    return mode != GV_JIT_NEVER && gvi_is_compiled(generated) ? generated : NULL;
}

gv_status gvi_choose_bodies(gvi_bodies *bodies, gvi_gpu_queue *queue, const gvi_call *call,
                            gvi_occasion occasion) {
    gvi_urgency urgency = occasion != GVI_CAPTURED && bodies->mode == GV_JIT_ALWAYS ? GVI_COMPILE_NOW
                          : occasion == GVI_RUNS                                    ? GVI_COMPILE_IF_IT_PAYS
                                                                                    : GVI_COMPILE_NOTHING;
    bool is_joined = false;
    GVI_TRY(translate_passes(call->program));
    _Atomic(gvi_generated *) *joined = joined_for(queue->gpu, call, bodies->mode);
    if (joined) {
        gvi_warm_up(queue->gpu, passes_of(call->program), call->length, urgency, joined);
        is_joined = gvi_is_compiled(*joined);
        if (gvi_may_yet_compile(*joined)) urgency = GVI_COMPILE_NOTHING; /* the passes' own would go unused */
    }
    bodies->joins |= is_joined;
    if (!is_joined) GVI_TRY(find_kernels(queue->gpu, call->program, call->length, bodies->mode, urgency));
    for (unsigned i = 0; i < call->program->pass_count; i++) {
        gvi_launch launch = {.queue = queue, .call = call, .pass = &call->program->passes[i]};
        const translation *chosen = translation_of(launch.pass);
        bodies->need_scratch |= launch.pass->reduction_count > 0 || call->program->cell_count > 0;
        if (is_joined || chosen->direct.module || compiled_for(&launch, bodies->mode)) continue;
        bodies->interprets = true;
        gvi_size_overflow(&bodies->overflow, &launch, &chosen->assembly);
        bodies->awaiting_code += !gvi_failed_to_compile(chosen->gpus[queue->gpu->number].generated);
    }
    return GV_OK;
}

gv_status gvi_reserve_bodies(gvi_bodies *bodies, gvi_gpu_queue *queue) {
    gvi_overflow *overflow = &bodies->overflow;
    if (overflow->word_bytes && !(overflow->host_words = malloc(overflow->word_bytes)))
        return gvi_out_of_host_memory(overflow->word_bytes, "a long program");
    size_t bytes = overflow->spill_bytes + overflow->word_bytes;
    return bytes ? gvi_allocate_on(queue, bytes, (void **)&overflow->device) : GV_OK;
}

void gvi_release_bodies(gvi_bodies *bodies, gvi_gpu_queue *queue) {
    if (bodies->overflow.device) gvi_release_on(queue, bodies->overflow.device);
    if (bodies->overflow.host_words) free(bodies->overflow.host_words);
}

gv_status gvi_launch_pass(const gvi_launch *launch, const gvi_bodies *bodies) {
    if (gvi_launch_length(launch) == 0 && launch->pass->reduction_count == 0) return GV_OK;
    const translation *chosen = translation_of(launch->pass);
    const gvi_generated *generated = compiled_for(launch, bodies->mode);
    launch->call->report->bodies |= chosen->direct.module ? GV_BODY_DIRECT
                                    : generated           ? GV_BODY_GENERATED
                                                          : GV_BODY_INTERPRETER;
    const kernels_on_gpu *kernels = &chosen->gpus[launch->queue->gpu->number];
    bool launched = false;
    if (gvi_may_look_up(launch->queue->gpu, &chosen->direct, gvi_launch_length(launch)))
        GVI_TRY(gvi_launch_lookup(launch, &chosen->direct, &kernels->lookup, &launched));
    if (launched) return GV_OK;
    if (chosen->direct.module) return gvi_launch_direct(launch, &chosen->direct, &kernels->direct);
    return generated ? gvi_launch_generated(launch, generated)
                     : gvi_launch_interpreter(launch, &chosen->assembly, &bodies->overflow);
}

gv_status gvi_launch_each_pass(gvi_launch launch, const gvi_bodies *bodies) {
    _Atomic(gvi_generated *) *joined = joined_for(launch.queue->gpu, launch.call, bodies->mode);
    if (joined && gvi_is_compiled(*joined)) {
        launch.pass = launch.call->program->passes;
        launch.call->report->bodies |= GV_BODY_GENERATED;
        return gvi_launch_generated(&launch, *joined);
    }
    for (unsigned i = 0; i < launch.call->program->pass_count; i++) {
        launch.pass = &launch.call->program->passes[i];
        GVI_TRY(gvi_launch_pass(&launch, bodies));
    }
    return GV_OK;
}
