#include "cuda/dispatch.h"

#include <stdlib.h>
#include <string.h>

#include "backend/loops.h"
#include "base/jit_mode.h"
#include "cuda/aot/lookup.h"
#include "cuda/driver/graph_resources.h"
#include "cuda/driver/modules.h"
#include "cuda/driver/spare_memory.h"
#include "cuda/jit/emitters.h"
#include "cuda/jit/variant_list.h"

typedef struct {
    gvi_kernel direct, lookup;
    _Atomic(gvi_generated *) generated;    /* for calls in which the pass is plain */
    _Atomic(gvi_generated *) single_block; /* the whole program's, which its first pass keeps */
    _Atomic(gvi_generated *) batched;
    gvi_variant_list variants;
} kernels_on_gpu;

typedef struct {
    gvi_translation base;
    gvi_direct direct;
    gvi_lookup lookup;
    _Atomic(gvi_interpretation *) interpretations[2]; /* plain or not; each is made on first need */
    kernels_on_gpu gpus[];
} translation;

static void destroy_translation(gvi_translation *base) {
    translation *dead = (translation *)base;
    for (int i = 0; i < gvi_driver.gpu_count; i++) {
        gvi_release_generated(dead->gpus[i].generated);
        gvi_release_generated(dead->gpus[i].single_block);
        gvi_release_generated(dead->gpus[i].batched);
        gvi_free_variants(&dead->gpus[i].variants);
    }
    gvi_free_interpretation(dead->interpretations[0]);
    gvi_free_interpretation(dead->interpretations[1]);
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
    made->lookup = gvi_match_lookup(&made->direct);
    gvi_translation *none = NULL; /* another thread may have been quicker */
    if (!atomic_compare_exchange_strong(&pass->translation, &none, &made->base))
        destroy_translation(&made->base);
    return GV_OK;
}

GVI_RARE static gv_status assemble(const gvi_program *program, const gvi_pass *pass, bool is_shaped) {
    gvi_interpretation *made, *none = NULL;
    GVI_TRY(gvi_create_interpretation(&made, program, pass, is_shaped));
    if (!atomic_compare_exchange_strong(&translation_of(pass)->interpretations[is_shaped], &none, made))
        gvi_free_interpretation(made);
    return GV_OK;
}

static gv_status translate_passes(gvi_program *program) {
    for (gvi_pass *pass = program->passes; pass < program->passes + program->pass_count; pass++)
        if (!pass->translation) GVI_TRY(translate(pass));
    return GV_OK;
}

/* A FUSED pass is run by the kernel of one before it. Each emitter has a kind, from FIRST_EMITTER on. */
enum { DIRECT, LOOKUP, INTERPRETER, GENERATED, WHOLE_LOOP, FUSED, FIRST_EMITTER };

static kernels_on_gpu *kernels_of(const gvi_pass *pass, const gvi_gpu *gpu) {
    return &translation_of(pass)->gpus[gpu->number];
}

static gvi_passes passes_of(const gvi_program *program) {
    return (gvi_passes){program->passes, .end = program->passes + program->pass_count};
}

void gvi_start_dispatch(gvi_dispatch *dispatch, gvi_gpu_queue *queue, gvi_occasion occasion) {
    gv_jit_mode mode = gvi_jit_mode();
    gvi_urgency urgency = mode == GV_JIT_NEVER                                ? GVI_INTERPRET
                          : mode == GV_JIT_ALWAYS && occasion != GVI_CAPTURED ? GVI_COMPILE_NOW
                          : occasion == GVI_RUNS                              ? GVI_COMPILE_IF_IT_PAYS
                                                                              : GVI_COMPILE_NOTHING;
    *dispatch = (gvi_dispatch){.jit = {queue, urgency, .runs = 1, .rounds = 1}};
}

/* Gives how far the call's single-block kernel has come. */
static gvi_readiness try_single_block(gvi_dispatch *dispatch, const gvi_call *call) {
    gvi_passes passes = passes_of(call->program);
    if (call->program->pass_count < 2 || call->on_host || call->domains ||
        !gvi_single_block_pays(passes, call->length))
        return GVI_WILL_NOT_COMPILE;
    gvi_readiness readiness =
        gvi_maybe_compile(&dispatch->jit, passes, call->length,
                          &kernels_of(passes.first, dispatch->jit.queue->gpu)->single_block);
    dispatch->uncompiled += readiness != GVI_COMPILED;
    return readiness;
}

static gv_status choose_direct(uint8_t *kind, gvi_gpu *gpu, const gvi_call *call, const gvi_pass *pass) {
    const gvi_direct *direct = &translation_of(pass)->direct;
    const gvi_lookup *lookup = &translation_of(pass)->lookup;
    kernels_on_gpu *kernels = kernels_of(pass, gpu);
    bool looks_up = call->operands && gvi_may_look_up(gpu, lookup, gvi_pass_length(call, pass)) &&
                    gvi_can_look_up(call, pass, direct);
    *kind = looks_up ? LOOKUP : DIRECT;
    return looks_up ? gvi_find_built_in(gpu, "lookup", lookup->name, GVI_LOOKUP_BYTES, &kernels->lookup)
                    : gvi_find_built_in(gpu, direct->module, direct->name, 0, &kernels->direct);
}

static gv_status choose_interpreter(gvi_dispatch *dispatch, const gvi_call *call, const gvi_pass *pass) {
    bool is_shaped = !gvi_is_plain(call, pass);
    dispatch->uncompiled++;
    if (!translation_of(pass)->interpretations[is_shaped]) GVI_TRY(assemble(call->program, pass, is_shaped));
    return gvi_prepare_interpreter(dispatch->jit.queue->gpu, &dispatch->overflow, call, pass,
                                   translation_of(pass)->interpretations[is_shaped]);
}

static gv_status choose_plain(uint8_t *kind, gvi_dispatch *dispatch, const gvi_call *call,
                              const gvi_pass *pass) {
    gvi_gpu *gpu = dispatch->jit.queue->gpu;
    if (translation_of(pass)->direct.module) return choose_direct(kind, gpu, call, pass);
    gvi_readiness readiness =
        gvi_maybe_compile(&dispatch->jit, (gvi_passes){pass, .end = pass + 1}, gvi_pass_length(call, pass),
                          &kernels_of(pass, gpu)->generated);
    *kind = readiness == GVI_COMPILED ? GENERATED : INTERPRETER;
    return *kind == GENERATED ? GV_OK : choose_interpreter(dispatch, call, pass);
}

/* Sets the kinds of this pass and of any that would share its kernel, and gives their count. Host vectors are
 * always interpreted, since the link is far slower than that. */
static unsigned choose_variant(uint8_t *kinds, gvi_dispatch *dispatch, const gvi_call *call,
                               const gvi_pass *pass) {
    gvi_gpu *gpu = dispatch->jit.queue->gpu;
    *kinds = INTERPRETER;
    if (call->on_host || dispatch->jit.urgency == GVI_INTERPRET) return 1;
    for (unsigned i = 0; gvi_emitters[i]; i++) {
        gvi_configuration configuration;
        if (!gvi_configure(&configuration, gvi_emitters[i], call, pass, gvi_card_of(gpu))) continue;
        gvi_readiness readiness =
            gvi_maybe_compile_variant(&dispatch->jit, &configuration, &kernels_of(pass, gpu)->variants);
        if (readiness == GVI_WILL_NOT_COMPILE) continue;
        memset(kinds, readiness == GVI_COMPILED ? FUSED : INTERPRETER, configuration.variant.pass_count);
        if (readiness == GVI_COMPILED) {
            *kinds = (uint8_t)(FIRST_EMITTER + i);
            dispatch->workspace_bytes = GVI_MAX(dispatch->workspace_bytes, configuration.workspace_bytes);
        }
        return configuration.variant.pass_count;
    }
    return 1;
}

/* Of no elements, a reduction still gives a result, and so does each row. */
static bool has_work(const gvi_call *call, const gvi_pass *pass, size_t length) {
    return length > 0 || (pass->reduction_count > 0 &&
                          (pass->kind != GVI_PASS_ROWS || gvi_domain_of(call, pass)->rows > 0));
}

static gv_body public_kind(unsigned kind) {
    return kind < INTERPRETER    ? GV_BODY_DIRECT
           : kind == INTERPRETER ? GV_BODY_INTERPRETER
                                 : GV_BODY_GENERATED;
}

/* The innermost loop that starts with the pass, or NULL. */
static const gvi_pass_loop *loop_from(const gvi_program *program, const gvi_pass *pass) {
    for (const gvi_pass_loop *loop = program->loops; loop < program->loops + program->loop_count; loop++)
        if (program->passes + loop->first_pass == pass && loop->end_pass > loop->first_pass &&
            gvi_is_innermost(program, loop))
            return loop;
    return NULL;
}

static uint64_t count_rounds(const gvi_call *call, const gvi_pass *pass) {
    double rounds =
        gvi_expected_runs(call, pass, call->program->loops) * gvi_expected_cost(call, pass) / pass->cost;
    return rounds > 1 ? (uint64_t)GVI_MIN(rounds, 1e18) : 1;
}

static bool configure_loop(gvi_loop_kernel *kernel, const gvi_dispatch *dispatch, const gvi_call *call,
                           const gvi_pass *first) {
    const gvi_pass_loop *loop = loop_from(call->program, first);
    gvi_card card = gvi_card_of(dispatch->jit.queue->gpu);
    card.has_spare_memory = !dispatch->is_short_of_memory;
    return loop && gvi_configure_loop(kernel, call, loop, card);
}

/* Gives the end of the passes that a loop's own kernel runs or soon will, and sets their kinds if it does. */
__attribute__((noinline)) static unsigned choose_whole_loop(uint8_t *kinds, gvi_dispatch *dispatch,
                                                            const gvi_call *call, const gvi_pass *pass,
                                                            gvi_readiness *readiness) {
    gvi_loop_kernel kernel;
    if (dispatch->jit.urgency == GVI_INTERPRET || !configure_loop(&kernel, dispatch, call, pass)) return 0;
    *readiness = gvi_maybe_compile_loop(&dispatch->jit, &kernel,
                                        &kernels_of(pass, dispatch->jit.queue->gpu)->variants);
    dispatch->uncompiled += *readiness == GVI_MAY_COMPILE;
    if (*readiness == GVI_COMPILED) {
        memset(kinds, FUSED, gvi_count_passes(kernel.passes));
        *kinds = WHOLE_LOOP;
        dispatch->workspace_bytes =
            GVI_MAX(dispatch->workspace_bytes, kernel.configurations->workspace_bytes);
    }
    return *readiness == GVI_WILL_NOT_COMPILE ? 0 : kernel.loop->end_pass;
}

static gv_status choose_each_pass(gvi_choice *choice, gvi_dispatch *dispatch, const gvi_call *call) {
    const gvi_program *program = call->program;
    const gvi_urgency urgency = dispatch->jit.urgency;
    if (program->pass_count > sizeof choice->few && !(choice->kinds = malloc(program->pass_count)))
        return gvi_out_of_host_memory(program->pass_count, "a call's kernels");
    for (unsigned i = 0, chosen_until = 0, loop_end = 0; i < program->pass_count; i++) {
        const gvi_pass *pass = &program->passes[i];
        if (program->has_loops) dispatch->jit.rounds = count_rounds(call, pass);
        if (program->loop_count && i >= loop_end) {
            gvi_readiness readiness = GVI_WILL_NOT_COMPILE;
            dispatch->jit.urgency = urgency;
            loop_end = choose_whole_loop(&choice->kinds[i], dispatch, call, pass, &readiness);
            if (readiness == GVI_COMPILED) chosen_until = loop_end;
            if (readiness == GVI_MAY_COMPILE) dispatch->jit.urgency = GVI_COMPILE_NOTHING;
        }
        if (i >= chosen_until && !gvi_is_plain(call, pass))
            chosen_until = i + choose_variant(&choice->kinds[i], dispatch, call, pass);
        if (i >= chosen_until)
            GVI_TRY(choose_plain(&choice->kinds[i], dispatch, call, pass));
        else if (choice->kinds[i] == INTERPRETER)
            GVI_TRY(choose_interpreter(dispatch, call, pass));
        if (has_work(call, pass, gvi_pass_length(call, pass)))
            choice->kernel_kinds |= public_kind(choice->kinds[i]);
    }
    dispatch->jit.rounds = 1;
    return GV_OK;
}

bool gvi_is_one_kernel(const gvi_choice *choice, unsigned first_pass) {
    return choice->kinds[first_pass] == WHOLE_LOOP;
}

static void size_scratch(gvi_dispatch *dispatch, const gvi_program *program) {
    gvi_scratch_size *size = &dispatch->scratch_size;
    size->cells = GVI_MAX(size->cells, program->cell_count);
    if (program->loop_count) size->reductions = GVI_MAX(size->reductions, 1U); /* for a grid's barriers */
    for (unsigned i = 0; i < program->pass_count; i++)
        size->reductions = GVI_MAX(size->reductions, program->passes[i].reduction_count);
    dispatch->need_scratch = size->cells > 0 || size->reductions > 0;
}

gv_status gvi_choose_kernels(gvi_choice *choice, gvi_dispatch *dispatch, const gvi_call *call) {
    *choice = (gvi_choice){.kinds = choice->few};
    GVI_TRY(translate_passes(call->program));
    size_scratch(dispatch, call->program);
    gvi_readiness single_block = try_single_block(dispatch, call);
    if (single_block == GVI_COMPILED) {
        choice->is_single_block = true;
        choice->kernel_kinds = GV_BODY_GENERATED;
        return GV_OK;
    }
    gvi_urgency urgency = dispatch->jit.urgency;
    /* The passes' own kernels would soon go unused. */
    if (single_block == GVI_MAY_COMPILE && urgency == GVI_COMPILE_IF_IT_PAYS)
        dispatch->jit.urgency = GVI_COMPILE_NOTHING;
    gv_status status = choose_each_pass(choice, dispatch, call);
    dispatch->jit.urgency = urgency;
    return status;
}

bool gvi_choose_batched(const gvi_generated **kernels, gvi_dispatch *dispatch, const gvi_call *call,
                        size_t count) {
    gvi_program *program = call->program;
    bool is_compiled = translate_passes(program) == GV_OK;
    const unsigned pass_count = is_compiled ? program->pass_count : 0;
    dispatch->jit.rounds = count;
    for (unsigned i = 0; i < pass_count; i++) {
        const gvi_pass *pass = &program->passes[i];
        _Atomic(gvi_generated *) *batched = &kernels_of(pass, dispatch->jit.queue->gpu)->batched;
        is_compiled &= gvi_maybe_compile(&dispatch->jit, (gvi_passes){pass, pass + 1, .is_batched = true},
                                         gvi_pass_length(call, pass), batched) == GVI_COMPILED;
        kernels[i] = *batched;
    }
    dispatch->jit.rounds = 1;
    dispatch->uncompiled += !is_compiled;
    return is_compiled;
}

void gvi_free_choice(gvi_choice *choice) {
    if (choice->kinds != choice->few) free(choice->kinds);
}

gv_status gvi_gpu_prepare(gvi_gpu_queue *queue, const gvi_call *call) {
    gvi_capture capture;
    gvi_dispatch dispatch;
    GVI_TRY(gvi_capture_of(queue, &capture));
    GVI_TRY(translate_passes(call->program));
    gvi_start_dispatch(&dispatch, queue, GVI_CAPTURED);
    if (dispatch.jit.urgency != GVI_INTERPRET && !capture.id) dispatch.jit.urgency = GVI_COMPILE_NOW;
    gvi_choice choice = {.kinds = choice.few};
    gv_status status = choose_each_pass(&choice, &dispatch, call);
    gvi_free_choice(&choice);
    if (status == GV_OK) try_single_block(&dispatch, call);
    return status;
}

gv_status gvi_reserve_overflow(gvi_dispatch *dispatch) {
    gvi_overflow *overflow = &dispatch->overflow;
    if (overflow->word_bytes && !(overflow->host_words = malloc(overflow->word_bytes)))
        return gvi_out_of_host_memory(overflow->word_bytes, "a long program");
    if (dispatch->workspace_bytes)
        GVI_TRY(gvi_borrow(dispatch->jit.queue, GVI_FOR_WORKSPACE, dispatch->workspace_bytes,
                           (void **)&dispatch->workspace));
    size_t bytes = overflow->spill_bytes + overflow->word_bytes;
    return bytes ? gvi_allocate_on(dispatch->jit.queue, bytes, (void **)&overflow->device) : GV_OK;
}

void gvi_release_overflow(gvi_dispatch *dispatch) {
    const gvi_overflow *overflow = &dispatch->overflow;
    if (overflow->device)
        gvi_release_on(dispatch->jit.queue, overflow->device, overflow->spill_bytes + overflow->word_bytes);
    if (dispatch->workspace)
        gvi_give_back(dispatch->jit.queue, GVI_FOR_WORKSPACE, dispatch->workspace, dispatch->workspace_bytes);
    if (overflow->host_words) free(overflow->host_words);
}

__attribute__((noinline)) static gv_status list_whole_loop(const gvi_launch *launch,
                                                           const gvi_dispatch *dispatch) {
    gvi_loop_kernel kernel;
    configure_loop(&kernel, dispatch, launch->call, launch->pass);
    return gvi_launch_loop(*launch, &kernel, &kernels_of(launch->pass, launch->gpu)->variants,
                           dispatch->workspace);
}

gv_status gvi_list_pass(const gvi_launch *launch, const gvi_choice *choice, const gvi_dispatch *dispatch) {
    if (!has_work(launch->call, launch->pass, gvi_launch_length(launch))) return GV_OK;
    const translation *translated = translation_of(launch->pass);
    kernels_on_gpu *kernels = kernels_of(launch->pass, launch->gpu);
    unsigned kind = choice->kinds[launch->pass - launch->call->program->passes];
    switch (kind) {
    case DIRECT: return gvi_launch_direct(launch, &translated->direct, &kernels->direct);
    case LOOKUP: return gvi_launch_lookup(launch, &translated->direct, &kernels->lookup);
    case GENERATED: return gvi_launch_generated(launch, kernels->generated);
    case INTERPRETER:
        return gvi_launch_interpreter(launch,
                                      translated->interpretations[!gvi_is_plain(launch->call, launch->pass)],
                                      &dispatch->overflow);
    case WHOLE_LOOP: return list_whole_loop(launch, dispatch);
    case FUSED: return GV_OK;
    default:
        return gvi_launch_variant(launch, gvi_emitters[kind - FIRST_EMITTER], &kernels->variants,
                                  dispatch->workspace);
    }
}

typedef struct {
    gvi_launch launch;
    const gvi_choice *choice;
    const gvi_dispatch *dispatch;
} lister;

static gv_status list_rounds(void *context, const gvi_pass *first, const gvi_pass *end, uint64_t times) {
    lister *work = context;
    gvi_launch_list *list = work->launch.list;
    const bool is_one_kernel =
        gvi_is_one_kernel(work->choice, (unsigned)(first - work->launch.call->program->passes));
    const size_t start = list->bytes, count_before = list->count;
    for (work->launch.pass = first; work->launch.pass < end; work->launch.pass++)
        GVI_TRY(gvi_list_pass(&work->launch, work->choice, work->dispatch));
    const size_t bytes = list->bytes - start, count = list->count - count_before;
    for (;;) {
        const gvi_span last = {list->bytes - bytes, list->bytes};
        times -= is_one_kernel ? gvi_set_rounds(list, last, count, times) : 1;
        if (times == 0) return GV_OK;
        GVI_TRY(gvi_repeat_launches(list, last));
    }
}

static uint64_t all_rounds(void *context, const gvi_pass_loop *loop, uint64_t done) {
    (void)context, (void)loop, (void)done;
    return UINT64_MAX;
}

gv_status gvi_list_call(gvi_launch launch, const gvi_choice *choice, const gvi_dispatch *dispatch) {
    gvi_passes passes = passes_of(launch.call->program);
    launch.pass = passes.first;
    if (launch.call->program->loop_count)
        return gvi_run_passes(launch.call, &(gvi_runner){&(lister){launch, choice, dispatch}, list_rounds,
                                                         .count_batch = all_rounds});
    if (choice->is_single_block)
        return gvi_launch_generated(&launch, kernels_of(passes.first, launch.gpu)->single_block);
    for (; launch.pass < passes.end; launch.pass++) GVI_TRY(gvi_list_pass(&launch, choice, dispatch));
    return GV_OK;
}
