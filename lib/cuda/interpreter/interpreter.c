#include "cuda/interpreter/interpreter.h"

#include <stdlib.h>

#include "cuda/interpreter/hoisting.h"

struct gvi_interpretation {
    gvi_assembly whole;
    gvi_hoisting *hoisting; /* or NULL */
    gvi_assembly parts[2];  /* of its passes */
};

static gv_status assemble_all(gvi_interpretation *made, const gvi_program *program, const gvi_pass *pass,
                              bool is_shaped) {
    GVI_TRY(gvi_assemble(&made->whole, pass, is_shaped));
    if (is_shaped && !pass->has_loops) GVI_TRY(gvi_hoist(&made->hoisting, program, pass));
    for (int i = 0; i < 2 && made->hoisting; i++)
        GVI_TRY(gvi_assemble(&made->parts[i], &made->hoisting->passes[i], true));
    return GV_OK;
}

gv_status gvi_create_interpretation(gvi_interpretation **made, const gvi_program *program,
                                    const gvi_pass *pass, bool is_shaped) {
    gvi_interpretation *fresh = calloc(1, sizeof *fresh);
    if (!fresh) return gvi_out_of_host_memory(sizeof *fresh, "a program");
    gv_status status = assemble_all(fresh, program, pass, is_shaped);
    if (status == GV_OK)
        *made = fresh;
    else
        gvi_free_interpretation(fresh);
    return status;
}

void gvi_free_interpretation(gvi_interpretation *dead) {
    if (!dead) return;
    free(dead->whole.code);
    free(dead->hoisting);
    free(dead->parts[0].code);
    free(dead->parts[1].code);
    free(dead);
}

gv_status gvi_prepare_interpreter(gvi_gpu *gpu, gvi_overflow *overflow, const gvi_call *call,
                                  const gvi_pass *pass, const gvi_interpretation *interpretation) {
    gvi_hoisted_call hoisted;
    if (!interpretation->hoisting ||
        !gvi_make_hoisted_call(&hoisted, interpretation->hoisting, call, pass, NULL)) {
        gvi_size_assembly(overflow, call, pass, &interpretation->whole);
        return gvi_find_kernels_for(gpu, &interpretation->whole);
    }
    gvi_overflow parts = {.word_bytes = overflow->word_bytes};
    for (int i = 0; i < 2; i++) {
        gvi_size_assembly(&parts, &hoisted.call, &hoisted.program.passes[i], &interpretation->parts[i]);
        GVI_TRY(gvi_find_kernels_for(gpu, &interpretation->parts[i]));
    }
    overflow->word_bytes = parts.word_bytes;
    overflow->spill_bytes = GVI_MAX(overflow->spill_bytes, hoisted.bytes + parts.spill_bytes);
    return GV_OK;
}

gv_status gvi_launch_interpreter(const gvi_launch *launch, const gvi_interpretation *interpretation,
                                 const gvi_overflow *overflow) {
    gvi_hoisted_call hoisted;
    if (!interpretation->hoisting || !gvi_make_hoisted_call(&hoisted, interpretation->hoisting, launch->call,
                                                            launch->pass, overflow->device))
        return gvi_launch_assembly(launch, &interpretation->whole, overflow);
    const gvi_overflow rest = {overflow->word_bytes, overflow->spill_bytes - hoisted.bytes,
                               overflow->host_words, overflow->device + hoisted.bytes};
    gvi_launch part = *launch;
    part.call = &hoisted.call;
    if (!gvi_launch_reducing(launch).signal) part.signalled = NULL;
    for (int i = 0; i < 2; i++) {
        part.pass = &hoisted.program.passes[i];
        GVI_TRY(gvi_launch_assembly(&part, &interpretation->parts[i], &rest));
    }
    return GV_OK;
}
