#include "cuda/aot/direct.h"

#include <stdio.h>
#include <string.h>

#include "cuda/kernels/direct_list.h"

#define DTYPE_BIT(constant) | GVI_DTYPE_BIT(GV_##constant)
static const unsigned direct_dtypes = 0 GVI_DIRECT_DTYPES(DTYPE_BIT);

static bool is_mixed_kernel(const char *name) {
#define IS_NAMED(op, arguments, form, in, type, out) \
    || strcmp(name, "gv_" #op "_" #form "_" #in "_" #out) == 0
    return false GVI_MIXED_KERNELS(IS_NAMED);
}

static bool has_form(gvi_op op, const char *form) {
#define IS_FORM(name, arguments, domain, letters) || (op == GVI_OP_##name && strcmp(form, #letters) == 0)
    return (op < GVI_PUBLIC_OP_COUNT && strspn(form, "v") == strlen(form)) GVI_SCALAR_FORMS(IS_FORM);
}

/* Notes the form of `op`, and the dtype of its vectors in `in`. It must be all that the pass does. */
static bool read_form(gvi_direct *direct, const gvi_pass *pass, const gvi_instruction *op,
                      unsigned other_instructions, gv_dtype *in) {
    bool typed = false;
    for (unsigned i = 0; i < op->arity; i++) {
        const gvi_instruction *argument = &pass->code[op->args[i]];
        direct->form[i] = (char)(argument->kind == GVI_LOAD       ? 'v'
                                 : argument->kind == GVI_SCALAR   ? 's'
                                 : argument->kind == GVI_INDEX    ? 'i'
                                 : argument->kind == GVI_LOAD_ONE ? '1'
                                                                  : 0);
        direct->sources[i] = argument->source;
        bool is_condition = op->kind == GVI_APPLY && op->op == GVI_OP_where && i == 0, repeated = false;
        if (!direct->form[i] || (is_condition && argument->type != GV_BOOL)) return false;
        if (direct->form[i] == 'v' && !is_condition) {
            if (typed && argument->type != *in) return false;
            typed = true;
            *in = argument->type;
        }
        for (unsigned before = 0; before < i; before++) repeated |= op->args[before] == op->args[i];
        other_instructions += !repeated;
    }
    return pass->length == other_instructions;
}

static void match_op(gvi_direct *direct, const gvi_pass *pass, const gvi_instruction *store) {
    const gvi_instruction copy = {
        .kind = GVI_APPLY, .op = GVI_OP_positive, .arity = 1, .args = {store->args[0]}};
    const gvi_instruction *op =
        pass->code[store->args[0]].kind == GVI_APPLY ? &pass->code[store->args[0]] : &copy;
    gv_dtype out = store->type, in = out;
    if (!read_form(direct, pass, op, op == &copy ? 1 : 2, &in)) return;
    (void)snprintf(direct->name, sizeof direct->name, "gv_%s_%s_%s_%s", gvi_ops[op->op].name, direct->form,
                   gvi_dtypes[in].token, gvi_dtypes[out].token);
    const gvi_op_info *info = &gvi_ops[op->op];
    if (gvi_dtype_in(in, direct_dtypes & info->domain) && out == (info->result ? info->result : in) &&
        has_form(op->op, direct->form))
        direct->module = gvi_dtypes[in].token;
    else if (is_mixed_kernel(direct->name))
        direct->module = "mixed";

    size_t vectors = 0, width = GVI_TILE_WIDTH(gvi_size_of(in), gvi_size_of(out));
    for (const char *letter = direct->form; *letter; letter++) vectors += *letter == 'v';
    direct->tiling = (gvi_tiling){(unsigned)width,
                                  (unsigned)GVI_TILE_ROWS_FOR(width, vectors * gvi_size_of(in), info->cost)};
    direct->out = store->source;
    direct->op = op->op;
    direct->dtype = out == in ? in : 0;
}

static void match_reduction(gvi_direct *direct, const gvi_pass *pass, const gvi_instruction *reduce) {
    gv_dtype in = GV_F32;
    const gvi_reduction_info *info = &gvi_reductions[reduce->op];
    const char *form =
        info->combiner == GVI_COMBINER_DEVIATIONS ? "v1" : "vv"; /* 1 is for one value in memory */
    if (!read_form(direct, pass, reduce, 1, &in) || strcmp(direct->form, form) != 0 ||
        !gvi_dtype_in(in, direct_dtypes))
        return;
    (void)snprintf(direct->name, sizeof direct->name, "gv_%s_%s", info->name, gvi_dtypes[in].token);
    direct->module = gvi_dtypes[in].token;
    direct->tiling = (gvi_tiling){GVI_TREE_WIDTH, GVI_TILE_ROWS};
}

gvi_direct gvi_match_direct(const gvi_pass *pass) {
    gvi_direct direct = {0};
    const gvi_instruction *last = &pass->code[pass->length - 1];
    (last->kind == GVI_STORE ? match_op : match_reduction)(&direct, pass, last);
    return direct;
}

static gv_status launch_reduction(const gvi_launch *launch, const gvi_direct *direct,
                                  const gvi_kernel *kernel) {
    gvi_reduce_parameters parameters = {.reducing = gvi_launch_reducing(launch),
                                        .args = {gvi_launch_operand(launch, direct->sources[0]),
                                                 gvi_launch_operand(launch, direct->sources[1])},
                                        .epilogue = gvi_launch_epilogue(launch, 0)};
    gvi_launch_config config = {.threads = GVI_MAX_BLOCK_THREADS};
    gvi_compute_grid(launch, direct->tiling, &parameters.grid, &config);
    return gvi_add_launch(launch->list, kernel, config, &parameters, sizeof parameters);
}

gv_status gvi_launch_direct(const gvi_launch *launch, const gvi_direct *direct, const gvi_kernel *kernel) {
    if (launch->pass->reduction_count) return launch_reduction(launch, direct, kernel);
    gvi_direct_parameters parameters = {.out = gvi_launch_operand(launch, direct->out)};
    for (unsigned i = 0; direct->form[i]; i++) {
        if (direct->form[i] == 'v')
            parameters.args[i].vector = gvi_launch_operand(launch, direct->sources[i]);
        if (direct->form[i] == 's') parameters.args[i].scalar = gvi_launch_scalar(launch, direct->sources[i]);
    }
    gvi_launch_config config = {.threads = GVI_ELEMENTWISE_THREADS};
    gvi_compute_grid(launch, direct->tiling, &parameters.grid, &config);
    return gvi_add_launch(launch->list, kernel, config, &parameters, sizeof parameters);
}
