#include "cuda/interpreter/axes.h"

#include <stdlib.h>
#include <string.h>

enum { NO_AXIS = -1, STEP_WORDS = sizeof(gvi_group_steps) / sizeof(gvi_u64) };

/* Of those axes that have a bit, the one with the shortest step other than 0. */
static int fastest_axis(const gvi_layout *layout, unsigned axes) {
    int best = NO_AXIS;
    for (int axis = 0; axis < layout->rank; axis++)
        if (axes >> axis & 1 && layout->steps[axis] != 0 &&
            (best == NO_AXIS || labs(layout->steps[axis]) <= labs(layout->steps[best])))
            best = axis;
    return best;
}

static size_t count_distinct(const gvi_layout *layout) {
    size_t count = 1;
    for (int axis = 0; axis < layout->rank; axis++)
        if (layout->steps[axis] != 0) count *= layout->shape[axis];
    return count;
}

/* The operand that moves the most bytes, of those stored or of those loaded; NULL if there is none. */
static const gvi_layout *largest_operand(const gvi_pass *pass, const gvi_domain *domain, bool stored) {
    const gvi_layout *largest = NULL;
    size_t most = 0;
    for (unsigned i = 0; i < pass->operand_count; i++) {
        gvi_place place = pass->operands[i];
        if (!place.varies || place.role == GVI_NOWHERE || !(stored ? place.written : place.read)) continue;
        size_t bytes = count_distinct(&domain->operands[i].layout) * gvi_size_of(place.dtype);
        if (bytes > most) most = bytes, largest = &domain->operands[i].layout;
    }
    return largest;
}

/* The fastest axis of the largest loaded operand that moves along the inner axes, but faster along another.
 */
static int find_column_axis(const gvi_pass *pass, const gvi_domain *domain, unsigned axes, unsigned inner) {
    const gvi_layout *largest = largest_operand(pass, domain, false);
    for (unsigned i = 0; i < pass->operand_count; i++) {
        const gvi_layout *layout = &domain->operands[i].layout;
        /* A map loses nothing by suiting a smaller operand. */
        if ((!largest || layout != largest) && (gvi_works_along_rows(pass) || !pass->operands[i].varies))
            continue;
        if (pass->operands[i].role == GVI_NOWHERE || fastest_axis(layout, inner) == NO_AXIS) continue;
        int fastest = fastest_axis(layout, axes);
        if (!(inner >> fastest & 1)) return fastest;
    }
    return NO_AXIS;
}

static unsigned bit_of_fastest(const gvi_layout *layout, unsigned axes) {
    if (axes == 0) return 0;
    int axis = layout ? fastest_axis(layout, axes) : NO_AXIS;
    return 1U << (axis == NO_AXIS ? 31 - __builtin_clz(axes) : axis);
}

static gvi_axis_group group_of(const gvi_domain *domain, unsigned axes) {
    gvi_axis_group group = {.length = 1};
    for (int axis = domain->rank; axis-- > 0;) {
        if (!(axes >> axis & 1)) continue;
        group.axes[group.rank++] = axis;
        group.length *= domain->shape[axis];
    }
    return group;
}

/* Only a reduction or a scan fixes the inner axes. A map runs along its output, since stores suffer more from
 * a long step than loads do. */
gvi_axis_groups gvi_group_axes(const gvi_pass *pass, const gvi_domain *domain, bool is_range) {
    unsigned axes = 0;
    for (int axis = 0; axis < domain->rank; axis++) axes |= (unsigned)(domain->shape[axis] != 1) << axis;
    const gvi_layout *largest = largest_operand(pass, domain, pass->reduction_count == 0);
    unsigned inner = is_range                     ? axes
                     : gvi_works_along_rows(pass) ? axes >> domain->outer_rank << domain->outer_rank
                                                  : bit_of_fastest(largest, axes);
    int column_axis = find_column_axis(pass, domain, axes, inner);
    unsigned row = column_axis == NO_AXIS ? bit_of_fastest(largest, axes & ~inner) : 1U << column_axis;
    if (pass->kind == GVI_PASS_SCAN)
        row = bit_of_fastest(NULL, axes & ~inner); /* which keeps logical order */
    return (gvi_axis_groups){group_of(domain, inner), group_of(domain, row),
                             group_of(domain, axes & ~inner & ~row),
                             column_axis != NO_AXIS && row >> column_axis & 1};
}

/* The logical index counts as one more operand. */
static unsigned count_stepped(const gvi_pass *pass) {
    return pass->operand_count + pass->uses_index;
}

static unsigned count_layout_words(const gvi_pass *pass, int rank) {
    return rank > 1 ? GVI_LAYOUT_WORDS((unsigned)rank, count_stepped(pass)) : 0;
}

unsigned gvi_lay_out_steps(gvi_interpreter_grid *grid, const gvi_pass *pass, const gvi_axis_groups *groups,
                           unsigned first) {
    grid->steps_at = first;
    grid->targets_at = first + count_stepped(pass) * STEP_WORDS;
    grid->inner_layout_at = grid->targets_at + pass->reduction_count;
    grid->outer_layout_at = grid->inner_layout_at + count_layout_words(pass, groups->inner.rank);
    return grid->outer_layout_at + count_layout_words(pass, groups->outer.rank);
}

unsigned gvi_max_step_words(const gvi_pass *pass) {
    return gvi_lay_out_steps(&(gvi_interpreter_grid){0}, pass, &(gvi_axis_groups){.inner.rank = GV_MAX_RANK},
                             0);
}

static gvi_layout layout_of(const gvi_launch *launch, unsigned number) {
    const gvi_pass *pass = launch->pass;
    const gvi_domain *domain = gvi_domain_of(launch->call, pass);
    bool is_index = number == pass->operand_count;
    bool is_staged = !is_index && launch->chunk && !launch->chunk->is_in_place[number] &&
                     pass->operands[number].role != GVI_NOWHERE;
    if (!is_index && !is_staged) return domain->operands[number].layout;
    gvi_layout layout = gvi_contiguous(domain->rank, domain->shape);
    for (int axis = 0; is_staged && axis < layout.rank; axis++)
        layout.steps[axis] *= launch->chunk->operands[number].stride;
    return layout;
}

static gvi_i64 step_along(const gvi_axis_group *group, const gvi_layout *layout) {
    for (int i = 1; i < group->rank; i++) {
        int inner = group->axes[i - 1];
        if ((size_t)layout->steps[inner] * layout->shape[inner] != (size_t)layout->steps[group->axes[i]])
            return GVI_BY_LAYOUT;
    }
    return group->rank > 0 ? layout->steps[group->axes[0]] : 0;
}

/* The first operand also writes the lengths. */
static void write_layout(gvi_u64 *words, const gvi_axis_group *group, const gvi_layout *layout,
                         unsigned number) {
    if (group->rank < 2) return;
    unsigned rank = (unsigned)group->rank;
    gvi_u64 *steps = words + GVI_LAYOUT_WORDS(rank, (size_t)number);
    for (unsigned i = 0; i < rank; i++) steps[i] = (gvi_u64)layout->steps[group->axes[i]];
    if (number > 0) return;
    *words++ = rank;
    for (unsigned i = 0; i < rank; i++) {
        *words++ = layout->shape[group->axes[i]];
        *words++ = gvi_multiplier_for(layout->shape[group->axes[i]]);
    }
}

void gvi_write_steps(gvi_u64 *words, const gvi_interpreter_grid *grid, const gvi_launch *launch,
                     const gvi_axis_groups *groups) {
    const gvi_pass *pass = launch->pass;
    for (unsigned i = 0; i < count_stepped(pass); i++) {
        gvi_layout layout = layout_of(launch, i);
        gvi_group_steps steps = {step_along(&groups->inner, &layout), step_along(&groups->row, &layout),
                                 step_along(&groups->outer, &layout)};
        memcpy(words + grid->steps_at + (size_t)i * STEP_WORDS, &steps, sizeof steps);
        write_layout(words + grid->inner_layout_at, &groups->inner, &layout, i);
        write_layout(words + grid->outer_layout_at, &groups->outer, &layout, i);
        if (i < pass->operand_count && pass->operands[i].role == GVI_NOWHERE) /* in place of an address */
            words[2 * (size_t)i] = (gvi_u64)gvi_domain_of(launch->call, pass)->operands[i].offset;
        if (i < pass->operand_count && launch->chunk && launch->chunk->is_listed[i])
            words[2 * (size_t)i + 1] = (gvi_u64)GVI_LISTED;
    }
    for (unsigned i = 0; i < pass->reduction_count; i++) {
        const uint16_t *targets = pass->reductions[i].targets;
        /* A range has one row, and its first target is a partial that is no operand. */
        words[grid->targets_at + i] = gvi_range_of(launch) ? 0 : (gvi_u64)targets[1] << 32 | targets[0];
    }
}
