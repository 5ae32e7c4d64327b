#include "cuda/jit/explain_kernels.h"

#include "cuda/jit/emit.h"
#include "cuda/jit/emitters.h"
#include "cuda/jit/index_bounds.h"

/* Sizes are classed as for an H100. */
static const gvi_card card = {.sm_count = 132,
                              .max_shared_bytes = 227 << 10,
                              .has_clusters = true,
                              .has_cooperative_launch = true,
                              .has_spare_memory = true};

/* Gives the number of passes that the kernel runs. */
static unsigned explain_from(gvi_text *text, const gvi_call *call, const gvi_pass *pass) {
    unsigned number = (unsigned)(pass - call->program->passes) + 1;
    bool is_plain = gvi_is_plain(call, pass);
    for (const gvi_emitter *const *emitter = gvi_emitters; *emitter && !is_plain; emitter++) {
        gvi_configuration configuration;
        if (!gvi_configure(&configuration, *emitter, call, pass, card)) continue;
        configuration.variant.has_short_indices = gvi_indices_fit_i32(&configuration);
        unsigned count = configuration.variant.pass_count;
        if (count > 1)
            gvi_append(text, "\n// Passes %u to %u\n", number, number + count - 1);
        else
            gvi_append(text, "\n// Pass %u\n", number);
        (*emitter)->emit(text, pass, &configuration.variant);
        return count;
    }
    gvi_append(text, "\n// Pass %u%s\n", number, is_plain ? "" : " is left to the interpreter");
    if (is_plain) gvi_emit_kernel(text, (gvi_passes){pass, .end = pass + 1}, &(gvi_tiling){0});
    return 1;
}

void gvi_describe_loop_kernel(gvi_text *text, const gvi_call *call, const gvi_pass_loop *loop) {
    gvi_loop_kernel kernel;
    if (!gvi_configure_loop(&kernel, call, loop, card)) return;
    if (kernel.configurations->launch_count == 1)
        gvi_append(text, "; on a GPU it compiles to one kernel");
    else
        gvi_append(text, "; on a GPU it compiles to a launch for every %u rounds",
                   (unsigned)kernel.max_rounds);
}

static void explain_loop(gvi_text *text, const gvi_call *call, const gvi_pass_loop *loop) {
    gvi_loop_kernel kernel;
    if (!gvi_configure_loop(&kernel, call, loop, card)) return;
    gvi_append(text, "\n// Passes %u to %u as a loop in one kernel\n", loop->first_pass + 1U, loop->end_pass);
    kernel.variants->emitter->emit(text, kernel.passes.first, kernel.variants);
}

void gvi_explain_kernels(gvi_text *text, const gvi_call *call) {
    const gvi_program *program = call->program;
    gvi_passes all = {program->passes, .end = program->passes + program->pass_count};
    for (const gvi_pass *pass = all.first; pass < all.end;) pass += explain_from(text, call, pass);
    for (unsigned i = 0; i < program->loop_count; i++) explain_loop(text, call, &program->loops[i]);
    if (call->domains || !gvi_fits_single_block(all)) return;
    gvi_tiling tilings[GVI_MAX_SINGLE_BLOCK_PASSES];
    gvi_append(text, "\n// Passes 1 to %u in a single block, for short vectors\n", program->pass_count);
    gvi_emit_kernel(text, all, tilings);
}
