#include "backend/shapes.h"

#include <string.h>

size_t gvi_domain_bytes(const gvi_program *program) {
    size_t bytes = program->pass_count * sizeof(gvi_domain) + program->temporary_count * sizeof(size_t);
    for (unsigned i = 0; i < program->pass_count; i++)
        bytes += program->passes[i].operand_count * sizeof(gvi_access);
    return bytes;
}

gvi_layout gvi_evaluate_shape(const gvi_program *program, const gvi_value *scalars, unsigned shape,
                              int rank) {
    size_t lengths[GV_MAX_RANK];
    for (int axis = 0; axis < rank; axis++) {
        unsigned length = program->layouts[shape].lengths[rank - 1 - axis];
        lengths[axis] = length == GVI_NONE ? 1 : scalars[length].u64;
    }
    return gvi_contiguous(rank, lengths);
}

static int rank_of(unsigned axes) {
    return axes ? 32 - __builtin_clz(axes) : 0;
}

/* A named op's program is flat whatever its vectors' shapes, and runs over what those broadcast to. */
static gvi_layout shape_of(const gvi_call *call, unsigned shape) {
    const gvi_program *program = call->program;
    if (program->has_shapes || shape == GVI_NO_AXES)
        return gvi_evaluate_shape(program, call->scalars, shape,
                                  rank_of(gvi_axes_of(&program->layouts[shape])));
    gvi_layout common = {0};
    for (unsigned i = 0; i < program->variable_count; i++)
        if (program->variables[i].role == GVI_VECTOR) gvi_broadcast_shapes(&common, &call->layouts[i]);
    if (gvi_count_elements(&common) == 1) common = (gvi_layout){1, {call->length}, {1}};
    return gvi_contiguous(common.rank, common.shape);
}

/* Gives the operand's offset, and its step along each axis, from the last. */
static ptrdiff_t find_steps(ptrdiff_t *steps, const gvi_call *call, gvi_place place) {
    memset(steps, 0, GV_MAX_RANK * sizeof *steps);
    if (place.layout == GVI_NONE || place.layout == GVI_NO_AXES) return 0;
    const gvi_symbolic_layout *symbolic = &call->program->layouts[place.layout];
    if (call->program->has_shapes && symbolic->offset != GVI_NONE) {
        for (int axis = 0; axis < GV_MAX_RANK; axis++)
            if (symbolic->steps[axis] != GVI_NONE) steps[axis] = call->scalars[symbolic->steps[axis]].i64;
        return call->scalars[symbolic->offset].i64;
    }
    const gvi_layout whole =
        place.role == GVI_VECTOR ? call->layouts[place.number] : shape_of(call, place.layout);
    for (int axis = 0; axis < whole.rank; axis++)
        if (whole.shape[axis] != 1) steps[whole.rank - 1 - axis] = whole.steps[axis];
    return 0;
}

/* A reduction's target may lack the reduced axes, so its own are matched with the kept ones in order. */
static void spread_over(ptrdiff_t *steps, unsigned own_axes, unsigned kept_axes) {
    ptrdiff_t own[GV_MAX_RANK];
    memcpy(own, steps, sizeof own);
    memset(steps, 0, sizeof own);
    for (; kept_axes; kept_axes &= kept_axes - 1, own_axes &= own_axes - 1)
        steps[__builtin_ctz(kept_axes)] = own[__builtin_ctz(own_axes)];
}

/* The operands of a run of passes lie side by side. Until they are merged, their steps count from the last
 * axis. */
typedef struct {
    gvi_access *first, *end;
    gvi_layout shape;
    int sources[GV_MAX_RANK]; /* the innermost of the axes that each new one is made of, or -1 */
    gvi_domain domain;
} merger;

static bool continues(const merger *work, int outer, int inner, size_t inner_length) {
    for (const gvi_access *access = work->first; access < work->end; access++)
        if ((size_t)access->layout.steps[inner] * inner_length != (size_t)access->layout.steps[outer])
            return false;
    return true;
}

/* Adds those of the shape's axes to the domain, and gives their count of elements. */
static size_t add_axes(merger *work, unsigned axes) {
    gvi_domain *domain = &work->domain;
    int first = domain->rank;
    size_t count = 1;
    for (int axis = work->shape.rank; axis-- > 0;) {
        size_t length = work->shape.shape[work->shape.rank - 1 - axis];
        if (!(axes >> axis & 1) || length == 1) continue;
        count *= length;
        if (domain->rank == first || !continues(work, work->sources[domain->rank - 1], axis, length))
            domain->shape[domain->rank++] = 1;
        domain->shape[domain->rank - 1] *= length;
        work->sources[domain->rank - 1] = axis;
    }
    if (count > 1) return count;
    domain->rank = first + 1;
    domain->shape[first] = count;
    work->sources[first] = -1;
    return count;
}

static void finish_access(gvi_access *access, const merger *work) {
    const gvi_domain *domain = &work->domain;
    gvi_layout layout = {.rank = domain->rank};
    for (int axis = 0; axis < layout.rank; axis++) {
        layout.shape[axis] = domain->shape[axis];
        layout.steps[axis] = work->sources[axis] < 0 ? 0 : access->layout.steps[work->sources[axis]];
    }
    access->layout = layout;
    if (layout.rank > 1 && domain->length > 1) layout = gvi_collapsed(layout);
    access->needs_layout = layout.rank > 1 && domain->length > 1;
    access->stride = domain->length == 0 ? 1 : access->needs_layout ? 0 : layout.steps[0];
}

static void read_operands(gvi_access *access, const gvi_call *call, const gvi_pass *pass, bool is_empty) {
    const gvi_symbolic_layout *layouts = call->program->layouts;
    for (unsigned i = 0; i < pass->operand_count; i++, access++) {
        gvi_place place = pass->operands[i];
        access->offset = find_steps(access->layout.steps, call, place);
        if (gvi_is_row_target(pass, i))
            spread_over(access->layout.steps, gvi_axes_of(&layouts[place.layout]),
                        gvi_axes_of(&layouts[pass->shape]) & ~(unsigned)pass->row_axes);
        if (is_empty && place.varies) access->offset = 0; /* it may lie outside, and is never used */
    }
}

static void finish_domain(gvi_domain *domain, gvi_access *operands, const merger *work,
                          const gvi_pass *pass) {
    *domain = work->domain;
    domain->operands = operands;
    domain->is_plain = pass->kind < GVI_PASS_ROWS;
    for (unsigned i = 0; i < pass->operand_count; i++) {
        gvi_place place = pass->operands[i];
        finish_access(&operands[i], work);
        if (!place.varies && place.role != GVI_NOWHERE && domain->length == 0) operands[i].stride = 0;
        domain->needs_layout |= operands[i].needs_layout;
        domain->is_plain &=
            !operands[i].needs_layout && place.role != GVI_NOWHERE && place.layout != GVI_NONE;
    }
}

/* Gives the end of their operands. */
static gvi_access *find_for_run(gvi_domain *domains, gvi_access *operands, const gvi_call *call,
                                const gvi_pass *first, const gvi_pass *end) {
    merger work = {operands, operands, shape_of(call, first->shape), .domain.rows = 1};
    work.domain.length = gvi_count_elements(&work.shape);
    for (const gvi_pass *pass = first; pass < end; work.end += pass++->operand_count)
        read_operands(work.end, call, pass, work.domain.length == 0);
    bool has_rows = gvi_has_rows(first);
    if (has_rows) work.domain.rows = add_axes(&work, ~(unsigned)first->row_axes);
    work.domain.outer_rank = work.domain.rank;
    work.domain.row_length = add_axes(&work, has_rows ? first->row_axes : ~0U);
    for (const gvi_pass *pass = first; pass < end; operands += pass++->operand_count)
        finish_domain(domains++, operands, &work, pass);
    return operands;
}

/* The end of the passes that keep the same axes. A loop's maps over one shape do, so that one kernel can take
 * them all. */
static const gvi_pass *end_of_same_axes(const gvi_program *program, const gvi_pass *first) {
    for (const gvi_pass_loop *loop = program->loops; loop < program->loops + program->loop_count; loop++) {
        const gvi_pass *pass = first, *end = program->passes + loop->end_pass;
        if (first != program->passes + loop->first_pass) continue;
        while (pass < end && pass->kind == GVI_PASS_MAP && !pass->reduction_count &&
               memcmp(&program->layouts[pass->shape], &program->layouts[first->shape],
                      sizeof *program->layouts) == 0)
            pass++;
        if (pass == end && end > first) return end;
    }
    return gvi_end_of_run(program, first);
}

void gvi_find_domains(gvi_call *call, void *memory) {
    const gvi_program *program = call->program;
    gvi_domain *domains = memory;
    size_t *lengths = (void *)(domains + program->pass_count), longest = 0;
    gvi_access *operands = (void *)(lengths + program->temporary_count);
    for (const gvi_pass *pass = program->passes, *end; pass < program->passes + program->pass_count;
         pass = end) {
        gvi_domain *domain = &domains[pass - program->passes];
        operands = find_for_run(domain, operands, call, pass, end = end_of_same_axes(program, pass));
        longest = GVI_MAX(longest, GVI_MAX(domain->length, domain->rows > 1 ? domain->rows : 0));
    }
    for (unsigned i = 0; i < program->temporary_count; i++) {
        gvi_layout shape = shape_of(call, program->temporaries[i].shape);
        lengths[i] = gvi_count_elements(&shape);
    }
    call->domains = domains;
    call->temporary_lengths = lengths;
    call->length = longest;
}
