#include "cuda/jit/explain_kernels.h"

#include "cuda/jit/emit.h"

void gvi_explain_kernels(gvi_text *text, const gvi_call *call) {
    const gvi_program *program = call->program;
    gvi_tiling tilings[GVI_MAX_SINGLE_BLOCK_PASSES];
    for (unsigned i = 0; i < program->pass_count; i++) {
        const gvi_pass *pass = &program->passes[i];
        gvi_append(text, "\n// Pass %u%s\n", i + 1, gvi_can_emit(pass) ? "" : " is left to the interpreter");
        if (gvi_can_emit(pass))
            gvi_emit_kernel(text, (gvi_passes){pass, pass + 1, !gvi_is_plain(call, pass)}, tilings);
    }
    gvi_passes all = {program->passes, program->passes + program->pass_count, false};
    if (call->domains || !gvi_fits_single_block(all)) return;
    gvi_append(text, "\n// Passes 1 to %u in a single block, for short vectors\n", program->pass_count);
    gvi_emit_kernel(text, all, tilings);
}
