#include "cuda/jit/shifts.h"

typedef struct {
    const gvi_configuration *configuration;
    const gvi_instruction *code;
    const gvi_index_form *forms;
} finder;

static const gvi_index_form other = {.kind = GVI_OTHER_VALUE};

static bool is_any_constant(const gvi_index_form *form) {
    return form->kind == GVI_AFFINE && !form->factors[0] && !form->factors[1];
}

static bool is_constant(const gvi_index_form *form, gvi_i64 value) {
    return is_any_constant(form) && form->constant == value;
}

/* Both of these wrap on overflow, as the ops do. */
static gvi_index_form scaled(gvi_index_form form, gvi_i64 factor) {
    form.constant = (gvi_i64)((gvi_u64)form.constant * (gvi_u64)factor);
    for (int axis = 0; axis < 2; axis++)
        form.factors[axis] = (gvi_i64)((gvi_u64)form.factors[axis] * (gvi_u64)factor);
    return factor ? form : other;
}

static gvi_index_form sum_of(gvi_index_form a, gvi_index_form b) {
    if (a.kind != GVI_AFFINE || b.kind != GVI_AFFINE) return other;
    a.constant = (gvi_i64)((gvi_u64)a.constant + (gvi_u64)b.constant);
    for (int axis = 0; axis < 2; axis++) {
        if (!b.factors[axis]) continue;
        if (a.factors[axis]) return other;
        a.factors[axis] = b.factors[axis], a.shift[axis] = b.shift[axis], a.edges[axis] = b.edges[axis];
    }
    return a;
}

/* The axis whose coordinate it is, but for its constant, or -1. */
static int axis_of(const gvi_index_form *form) {
    const int axis = form->factors[1] != 0;
    return form->kind == GVI_AFFINE && form->factors[axis] == 1 && !form->factors[!axis] && !form->edges[axis]
               ? axis
               : -1;
}

static gvi_index_form shifted_along(int axis, gvi_i64 shift, gvi_edge edge) {
    gvi_index_form form = {.kind = GVI_AFFINE};
    if (shift < -GVI_MAX_SHIFT || shift > GVI_MAX_SHIFT) return other;
    form.factors[axis] = 1, form.shift[axis] = (int8_t)shift, form.edges[axis] = (uint8_t)edge;
    return form;
}

static gvi_i64 length_of(const finder *work, int axis) {
    return (gvi_i64)work->configuration->domain->shape[axis];
}

/* clip(from, 0, length - 1) */
static gvi_index_form clamped(const finder *work, const uint16_t *args) {
    const int axis = axis_of(&work->forms[args[0]]);
    return axis >= 0 && is_constant(&work->forms[args[1]], 0) &&
                   is_constant(&work->forms[args[2]], length_of(work, axis) - 1)
               ? shifted_along(axis, work->forms[args[0]].constant, GVI_CLAMPS)
               : other;
}

/* from < 0 ? from + length : from */
static gvi_index_form wrapped(const finder *work, const uint16_t *args) {
    const gvi_instruction *test = &work->code[args[0]];
    const gvi_index_form *from = &work->forms[args[2]], *beyond = &work->forms[args[1]];
    const int axis = axis_of(from);
    if (axis < 0 || test->kind != GVI_APPLY || test->op != GVI_OP_less || test->args[0] != args[2] ||
        !is_constant(&work->forms[test->args[1]], 0) || axis_of(beyond) != axis || from->constant > 0 ||
        from->constant <= -length_of(work, axis) ||
        beyond->constant != from->constant + length_of(work, axis))
        return other;
    return shifted_along(axis, from->constant >= -GVI_MAX_SHIFT ? from->constant : beyond->constant,
                         GVI_WRAPS);
}

static gvi_index_form form_of_op(const finder *work, const gvi_instruction *instruction) {
    const gvi_index_form *a = &work->forms[instruction->args[0]], *b = &work->forms[instruction->args[1]];
    switch (instruction->op) {
    case GVI_OP_add: return sum_of(*a, *b);
    case GVI_OP_sub: return sum_of(*a, scaled(*b, -1));
    case GVI_OP_mul: return is_any_constant(b) ? scaled(*a, b->constant) : other;
    case GVI_OP_clip: return clamped(work, instruction->args);
    case GVI_OP_where: return wrapped(work, instruction->args);
    default:
        if (!gvi_may_test_inside(work->configuration->first, instruction) || b->kind != GVI_AFFINE)
            return other;
        return (gvi_index_form){
            .shift = {b->shift[0], b->shift[1]}, .edges = {b->edges[0], b->edges[1]}, GVI_IS_INSIDE};
    }
}

static gvi_index_form form_of(const finder *work, const gvi_instruction *instruction) {
    const gvi_configuration *configuration = work->configuration;
    if (instruction->type != GV_I64) return other;
    if (instruction->kind == GVI_SCALAR)
        return (gvi_index_form){
            configuration->call->scalars[configuration->first->scalars[instruction->source]].i64,
            .kind = GVI_AFFINE};
    if (instruction->kind == GVI_APPLY) return form_of_op(work, instruction);
    if (instruction->kind != GVI_COORDINATE) return other;
    const gvi_access *access = &configuration->domain->operands[instruction->source];
    return (gvi_index_form){
        access->offset, {access->layout.steps[0], access->layout.steps[1]}, .kind = GVI_AFFINE};
}

/* A bit for each axis and shift. */
static unsigned clamps_of(const gvi_index_form *form) {
    unsigned bits = 0;
    for (int axis = 0; axis < 2; axis++)
        if (form->edges[axis] == GVI_CLAMPS && form->shift[axis])
            bits |= 1U << (axis * (2 * GVI_MAX_SHIFT + 1) + form->shift[axis] + GVI_MAX_SHIFT);
    return bits;
}

bool gvi_find_shifts(gvi_index_form forms[GVI_MAX_SHIFTING_PASS], const gvi_configuration *configuration) {
    const gvi_pass *pass = configuration->first;
    const finder work = {configuration, pass->code, forms};
    unsigned clamps[GVI_MAX_SHIFTING_PASS]; /* that each value depends on, with no test to discard them */
    if (pass->length > GVI_MAX_SHIFTING_PASS) return false;
    for (unsigned at = 0; at < pass->length; at++) {
        const gvi_instruction *instruction = &pass->code[at];
        forms[at] = form_of(&work, instruction);
        clamps[at] = instruction->kind == GVI_GATHER ? clamps_of(&forms[instruction->args[0]]) : 0;
        const bool discards = instruction->kind == GVI_APPLY && instruction->op == GVI_OP_where &&
                              forms[instruction->args[0]].kind == GVI_IS_INSIDE;
        for (unsigned i = 0; i < instruction->arity; i++)
            clamps[at] |= clamps[instruction->args[i]] &
                          ~(discards && i == 1 ? clamps_of(&forms[instruction->args[0]]) : 0);
        if (instruction->kind == GVI_STORE && clamps[at]) return false;
    }
    return true;
}
