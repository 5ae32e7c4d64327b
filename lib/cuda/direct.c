#include "cuda/direct.h"

#include <stdio.h>

enum { THREADS = 128 };

gvi_direct gvi_match_direct(const gvi_pass *pass) {
    gvi_direct direct = {.kernel = -1};
    const gvi_instruction *store = &pass->code[pass->length - 1];
    if (store->kind != GVI_STORE) return direct;
    gvi_instruction op = pass->code[store->args[0]];
    unsigned expected_length = 2;
    if (op.kind != GVI_APPLY) { /* a copy or a fill */
        op = (gvi_instruction){.op = GVI_OP_positive, .arity = 1, .args = {store->args[0]}};
        expected_length = 1;
    }
    gv_dtype in = store->type;
    unsigned vectors = 0;
    for (unsigned i = 0; i < op.arity; i++) {
        const gvi_instruction *argument = &pass->code[op.args[i]];
        bool is_vector = argument->kind == GVI_LOAD, repeated = false;
        if (is_vector ? vectors > 0 && argument->type != in : argument->kind != GVI_SCALAR) return direct;
        if (is_vector) in = argument->type;
        for (unsigned before = 0; before < i; before++) repeated |= op.args[before] == op.args[i];
        expected_length += !repeated;
        vectors += is_vector;
        direct.form[i] = is_vector ? 'v' : 's';
        direct.sources[i] = argument->source;
    }
    if (pass->length != expected_length) return direct;

    char name[96];
    (void)snprintf(name, sizeof name, "gv_%s_%s_%s_%s", gvi_ops[op.op].name, direct.form,
                   gvi_dtypes[in].token, gvi_dtypes[store->type].token);
    size_t width = GVI_DIRECT_WIDTH(gvi_size_of(in), gvi_size_of(store->type));
    direct.tiling = (gvi_tiling){(unsigned)width, GVI_DIRECT_ROWS(width, vectors * gvi_size_of(in))};
    direct.out = store->source;
    direct.kernel = gvi_find_kernel(name);
    return direct;
}

gv_status gvi_launch_direct(const gvi_launch *launch, const gvi_direct *direct) {
    const gvi_kernel *kernel;
    GVI_TRY(gvi_get_kernel(launch->queue->gpu, direct->kernel, &kernel));
    gvi_direct_parameters parameters = {.out = gvi_launch_operand(launch, direct->out)};
    for (unsigned i = 0; direct->form[i]; i++) {
        if (direct->form[i] == 'v')
            parameters.args[i].vector = gvi_launch_operand(launch, direct->sources[i]);
        else
            parameters.args[i].scalar = gvi_launch_scalar(launch, direct->sources[i]);
    }
    gvi_shape shape = {.threads = THREADS};
    gvi_deal_tiles(launch, direct->tiling, &parameters.grid, &shape);
    return gvi_launch_kernel(launch, kernel, shape, &parameters);
}
