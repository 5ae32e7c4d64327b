#include "ir/runs.h"

#include <string.h>

#include "base/tuning.h"

static bool is_same_layout(const gvi_program *program, unsigned a, unsigned b) {
    return a != GVI_NONE && b != GVI_NONE &&
           memcmp(&program->layouts[a], &program->layouts[b], sizeof *program->layouts) == 0;
}

static bool has_last_axes_as_rows(const gvi_program *program, const gvi_pass *pass) {
    unsigned kept = gvi_axes_of(&program->layouts[pass->shape]) & ~(unsigned)pass->row_axes;
    return pass->kind == GVI_PASS_ROWS && pass->row_axes && pass->row_axes < (kept & -kept);
}

/* A reduction's own vector may lack the reduced axes, so its layout does not say which row has which element.
 */
static bool is_reductions_vector(gvi_place place) {
    return place.role == GVI_VECTOR && place.written && !place.varies;
}

static bool rows_stay_apart(const gvi_program *program, const gvi_pass *one, const gvi_pass *other) {
    for (const gvi_place *a = one->operands; a < one->operands + one->operand_count; a++)
        for (const gvi_place *b = other->operands; b < other->operands + other->operand_count; b++)
            if (gvi_same_memory(*a, *b) && (a->written || b->written) &&
                (!is_same_layout(program, a->layout, b->layout) || is_reductions_vector(*a) ||
                 is_reductions_vector(*b)))
                return false;
    return true;
}

/* Whether a loop starts or ends just before the pass. */
static bool starts_region(const gvi_program *program, const gvi_pass *pass) {
    for (const gvi_pass_loop *loop = program->loops; loop < program->loops + program->loop_count; loop++)
        if (pass == program->passes + loop->first_pass || pass == program->passes + loop->end_pass)
            return true;
    return false;
}

static bool continues(const gvi_program *program, const gvi_pass *first, const gvi_pass *end,
                      const gvi_pass *pass) {
    bool has_same_rows = pass->kind == GVI_PASS_ROWS
                             ? pass->row_axes == first->row_axes
                             : pass->kind == GVI_PASS_MAP && pass->reduction_count == 0 && !pass->has_loops;
    if (!has_same_rows || !is_same_layout(program, first->shape, pass->shape)) return false;
    for (const gvi_pass *earlier = first; earlier < end; earlier++)
        if (!rows_stay_apart(program, earlier, pass)) return false;
    return true;
}

static bool is_used_from(const gvi_program *program, const gvi_pass *pass, gvi_place place) {
    for (; pass < program->passes + program->pass_count; pass++)
        for (unsigned i = 0; i < pass->operand_count; i++)
            if (gvi_same_memory(pass->operands[i], place)) return true;
    return false;
}

static bool are_independent(const gvi_pass *one, const gvi_pass *other) {
    for (const gvi_place *a = one->operands; a < one->operands + one->operand_count; a++)
        for (const gvi_place *b = other->operands; b < other->operands + other->operand_count; b++)
            if (gvi_same_memory(*a, *b) && (a->written || b->written)) return false;
    return true;
}

static bool crosses(const gvi_program *program, const gvi_pass *first, const gvi_pass *end,
                    const gvi_pass *pass) {
    bool suits = pass->kind == GVI_PASS_ROWS && !pass->crosses_rows &&
                 is_same_layout(program, first->shape, pass->shape) &&
                 (pass->row_axes ^ first->row_axes) == gvi_axes_of(&program->layouts[pass->shape]);
    for (; first < end && suits; first++) suits = are_independent(first, pass);
    return suits;
}

typedef bool pass_test(const gvi_program *program, const gvi_pass *first, const gvi_pass *end,
                       const gvi_pass *pass);

/* Looks for a pass that suits the run, and moves it to the run's end if those between allow that. */
static bool bring_forward(const gvi_program *program, const gvi_pass *first, gvi_pass *end,
                          pass_test *suits) {
    for (gvi_pass *pass = end; pass < program->passes + program->pass_count &&
                               pass - end < GVI_PASSES_AHEAD && !starts_region(program, pass);
         pass++) {
        const gvi_pass *between = end;
        if (!suits(program, first, end, pass)) continue;
        while (between < pass && are_independent(between, pass)) between++;
        if (between < pass) continue;
        const gvi_pass moved = *pass;
        memmove(end + 1, end, (size_t)(pass - end) * sizeof *end);
        *end = moved;
        return true;
    }
    return false;
}

/* Such a pass that comes just before the run is moved behind it. */
static void find_crossing(const gvi_program *program, gvi_pass *first, gvi_pass *end) {
    if (bring_forward(program, first, end, crosses)) {
        end->crosses_rows = true;
    } else if (first > program->passes && !starts_region(program, first) &&
               crosses(program, first, end, first - 1)) {
        gvi_pass moved = first[-1];
        moved.crosses_rows = true;
        memmove(first - 1, first, (size_t)(end - first) * sizeof *first);
        end[-1] = moved;
    }
}

void gvi_find_runs(gvi_program *program) {
    gvi_pass *last = program->passes + program->pass_count;
    for (gvi_pass *first = program->passes, *end; first < last; first = end) {
        end = first + 1;
        if (!has_last_axes_as_rows(program, first)) continue;
        for (; bring_forward(program, first, end, continues); end++) {
            end->continues_rows = true;
            end->row_axes = first->row_axes;
        }
        for (gvi_pass *pass = first; pass < end; pass++)
            for (gvi_place *place = pass->operands; place < pass->operands + pass->operand_count; place++)
                place->is_local = place->role == GVI_TEMPORARY && place->written &&
                                  !program->temporaries[place->number].is_carried &&
                                  !is_used_from(program, end, *place);
        find_crossing(program, first, end);
    }
}
