#include "fusion/group.h"

#include <string.h>

#include "backend/overlap.h"
#include "backend/saved_call.h"

enum { NO_NUMBER = -1 };

static bool has_no_effect(const gvi_call *call) {
    const gvi_program *program = call->program;
    if (call->length > 0 || program->has_loops) return false;
    for (unsigned i = 0; i < program->pass_count; i++)
        if (program->passes[i].kind == GVI_PASS_SINGLE || program->passes[i].reduction_count) return false;
    return true;
}

/* An empty axis changes what a reduction does, so its call stays by itself. */
static bool number_length(gvi_group *group, size_t length, uint8_t *number) {
    unsigned at = 0;
    while (at <= group->length_count && group->lengths[at] != length) at++;
    if (length == 0 || at > GVI_MAX_GROUP_LENGTHS) return false;
    if (at > group->length_count) group->lengths[++group->length_count] = length;
    *number = (uint8_t)at;
    return true;
}

static bool number_shape(gvi_group *group, const gvi_layout *layout, gvi_numbered_shape *shape) {
    *shape = (gvi_numbered_shape){0};
    for (int axis = 0; axis < layout->rank; axis++)
        if (!number_length(group, layout->shape[layout->rank - 1 - axis], &shape->lengths[axis]))
            return false;
    return true;
}

/* A flat program runs over what its vectors broadcast to. */
static bool number_layouts(gvi_group *group, const gvi_call *call, const uint8_t *variables,
                           gvi_numbered_shape *shapes) {
    const gvi_program *program = call->program;
    *shapes = (gvi_numbered_shape){0};
    if (!program->has_shapes) {
        uint8_t varies = 0;
        for (unsigned i = 0; i < program->variable_count && call->layouts; i++)
            for (int axis = 0; axis < GV_MAX_RANK; axis++)
                varies |= shapes->lengths[axis] |= group->variables[variables[i]].shape.lengths[axis];
        return varies || number_length(group, call->length, shapes->lengths);
    }
    for (unsigned i = GVI_FLAT; i < program->graph->layout_count; i++, shapes++) {
        *shapes = (gvi_numbered_shape){0};
        for (int axis = 0; axis < GV_MAX_RANK; axis++) {
            const unsigned position = program->layouts[i].lengths[axis];
            if (position != GVI_NONE &&
                (call->scalars[position].i64 < 2 ||
                 !number_length(group, call->scalars[position].u64, &shapes->lengths[axis])))
                return false;
        }
    }
    return true;
}

/* Leading axes of length 1 make no difference. */
static bool is_same_layout(const gvi_layout *a, const gvi_layout *b) {
    for (int i = a->rank, j = b->rank; i > 0 || j > 0;) {
        const size_t one = i-- > 0 ? a->shape[i] : 1, other = j-- > 0 ? b->shape[j] : 1;
        if (one != other || (one != 1 && a->steps[i] != b->steps[j])) return false;
    }
    return true;
}

static bool is_same_view(const gvi_view *view, const gvi_call *call, unsigned variable) {
    const gvi_operand operand = call->operands[variable];
    if (view->operand.data != operand.data || view->operand.stride != operand.stride ||
        view->dtype != call->program->graph->variables[variable].place.dtype)
        return false;
    if (call->layouts) return is_same_layout(&view->layout, &call->layouts[variable]);
    return operand.stride
               ? view->layout.shape[view->layout.rank - 1] == call->length && view->length == call->length
               : view->length == 1;
}

static int add_variable(gvi_group *group, const gvi_call *call, unsigned variable) {
    const gvi_place place = call->program->graph->variables[variable].place;
    if ((group->is_full = group->variable_count == GVI_MAX_VARIABLES)) return NO_NUMBER;
    gvi_group_vector *added = &group->vectors[group->variable_count];
    gvi_spliced_variable *described = &group->variables[group->variable_count];
    *added = (gvi_group_vector){.first_use = (uint16_t)group->call_count};
    *described = (gvi_spliced_variable){
        .role = GVI_RESULT, .dtype = place.dtype, .is_real_part = place.imaginary != 0};
    if (place.role == GVI_RESULT) return (int)group->variable_count++;
    added->view = gvi_view_of(call, variable);
    added->view.dtype = place.dtype;
    described->role = added->view.length == 1 ? GVI_SINGLE : GVI_VECTOR;
    if (!number_shape(group, &added->view.layout, &described->shape)) return NO_NUMBER;
    for (gvi_group_vector *other = group->vectors; other < added; other++) {
        if (gvi_compare_views(&other->view, &added->view) == GVI_APART) continue;
        if (other->is_written) return NO_NUMBER;
        other->overlaps = added->overlaps = true;
    }
    return (int)group->variable_count++;
}

static int number_variable(gvi_group *group, const gvi_call *call, unsigned variable) {
    if (call->program->variables[variable].role != GVI_RESULT)
        for (unsigned i = group->variable_count; i-- > 0;)
            if (is_same_view(&group->vectors[i].view, call, variable)) return (int)i;
    return add_variable(group, call, variable);
}

static bool has_room(gvi_group *group, const gvi_program *program, size_t numbers) {
    for (unsigned i = 0; i < program->pass_count; i++) {
        group->cost += program->passes[i].cost;
        group->scalar_count += program->passes[i].scalar_count;
    }
    group->node_count += program->graph->count;
    group->is_full = group->call_count == GVI_FUSED_CALLS || group->cost > GVI_FUSED_COST ||
                     group->scalar_count > GVI_FUSED_SCALARS ||
                     group->node_count > GVI_MAX_INSTRUCTIONS / 2 ||
                     group->number_count + numbers > GVI_MAX_GROUP_NUMBERS;
    return !group->is_full;
}

/* Gives the first call that this one may depend on. Work on vectors does not count as depending on a single
 * value, since fusing the two saves little. */
static uint16_t note_uses(gvi_group *group, const gvi_call *call, const uint8_t *variables) {
    uint16_t follows = (uint16_t)group->call_count;
    for (unsigned i = 0; i < call->program->variable_count; i++) {
        gvi_group_vector *vector = &group->vectors[variables[i]];
        vector->is_written |= call->program->variables[i].written;
        if (vector->is_written && (vector->view.length > 1 || call->length == 1))
            follows = GVI_MIN(follows, vector->first_use);
    }
    return follows;
}

static bool add_call(gvi_group *group, const gvi_call *call) {
    const gvi_program *program = call->program;
    const size_t numbers =
        program->variable_count + (program->graph->layout_count - GVI_FLAT) * sizeof(gvi_numbered_shape);
    uint8_t *variables = group->numbers + group->number_count;
    if (program->has_loops || !has_room(group, program, numbers)) return false;
    for (unsigned i = 0; i < program->variable_count; i++) {
        const int number = number_variable(group, call, i);
        if (number == NO_NUMBER) return false;
        variables[i] = (uint8_t)number;
    }
    for (unsigned i = 0; i < program->variable_count; i++)
        if (program->variables[i].written && group->vectors[variables[i]].overlaps) return false;
    if (!number_layouts(group, call, variables, (void *)(variables + program->variable_count))) return false;
    group->number_count += (unsigned)numbers;
    group->follows[group->call_count] = note_uses(group, call, variables);
    group->calls[group->call_count] = call;
    group->programs[group->call_count++] = program;
    return true;
}

void gvi_find_group(gvi_group *group, const gvi_call *calls, size_t count) {
    memset(group, 0, offsetof(gvi_group, calls));
    group->lengths[0] = 1;
    for (; group->taken < count; group->taken++) {
        const unsigned variable_count = group->variable_count, length_count = group->length_count;
        if (has_no_effect(&calls[group->taken]) || add_call(group, &calls[group->taken])) continue;
        group->variable_count = variable_count;
        group->length_count = length_count;
        return;
    }
}
