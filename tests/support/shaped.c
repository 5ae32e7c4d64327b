#include "shaped.h"

#include <stdio.h>

#include "numbers.h"

enum { MAX_WHOLE = 1 << 17 };

shape any_shape(size_t max_count) {
    static const size_t aligned[] = {4, 8, 16, 32, 64, 128, 512, 1024};
    shape made = {(int)random_below(random_below(2) ? 4 : GV_MAX_RANK + 1), {0}};
    for (int i = 0; i < made.rank; i++) {
        size_t length = made.rank > 4     ? 1 + random_below(3)
                        : random_below(3) ? 1 + random_below(random_below(3) ? 9 : 1500)
                                          : aligned[random_below(COUNT_OF(aligned))];
        if (length > max_count) length = 1 + random_below(max_count);
        max_count /= length;
        made.lengths[made.rank - 1 - i] = random_below(60) ? length : 0;
    }
    return made;
}

shape any_part_of(shape target) {
    shape part = {random_below(2) ? target.rank : (int)random_below((size_t)target.rank + 1), {0}};
    for (int axis = 0; axis < part.rank; axis++)
        part.lengths[axis] = random_below(3) ? target.lengths[target.rank - part.rank + axis] : 1;
    return part;
}

static void choose_any_steps(ptrdiff_t *steps, shape of) {
    int order[GV_MAX_RANK] = {0};
    bool permutes = random_below(3) == 0, is_plain = random_below(3) == 0;
    for (int i = 0; i < of.rank; i++) {
        int other = permutes ? (int)random_below((size_t)i + 1) : i;
        order[i] = order[other];
        order[other] = i;
    }
    size_t span = 1, room = MAX_WHOLE / (count_in(of) + 1);
    for (int i = of.rank; i-- > 0;) {
        size_t length = of.lengths[order[i]] + !of.lengths[order[i]], step = span;
        if (!is_plain && room > 1 && random_below(3) == 0) step += 1 + random_below(step), room /= 2;
        bool is_reversed = !is_plain && random_below(4) == 0;
        steps[order[i]] = is_reversed ? -(ptrdiff_t)step : (ptrdiff_t)step;
        span = length * step;
    }
}

static void choose_steps(ptrdiff_t *steps, shape of, arrangement how) {
    ptrdiff_t step = how == REVERSED ? -1 : 1;
    for (int i = 0; i < of.rank; i++) {
        int axis = how == TRANSPOSED ? i : of.rank - 1 - i;
        steps[axis] = step;
        step *= (ptrdiff_t)(of.lengths[axis] + !of.lengths[axis] + (how == PADDED && i == 0 ? 3 : 0));
    }
}

guarded new_arranged(gv_dtype dtype, shape wanted, arrangement how, home where, const void *values) {
    ptrdiff_t steps[GV_MAX_RANK] = {0};
    size_t offset = how == MISALIGNED;
    if (how == ANY_LAYOUT) {
        offset = random_below(2) ? 0 : random_below(9);
        choose_any_steps(steps, wanted);
    } else {
        choose_steps(steps, wanted, how);
    }
    return new_guarded_view(dtype, wanted, steps, offset, where, values);
}

shaped new_shaped(gv_dtype dtype, shape wanted, home where) {
    return new_arranged(dtype, wanted, ANY_LAYOUT, where, NULL);
}

const char *layout_text(shape of, arrangement how) {
    static const char *const names[] = {"packed",     "misaligned", "padded",
                                        "transposed", "reversed",   "in any layout"};
    char *text = scratch(256), *end = stpcpy(text, "(");
    for (int axis = 0; axis < of.rank; axis++) end += sprintf(end, axis ? ", %zu" : "%zu", of.lengths[axis]);
    sprintf(end, ") %s", names[how]);
    return text;
}

void *shaped_values(const shaped *vector, shape target) {
    size_t size = gv_dtype_size(gv_vec_dtype(vector->view)), n = count_in(target);
    char *values = scratch(n * size);
    for (size_t i = 0; i < n; i++) {
        size_t own = 0, step = 1, rest = i;
        for (int distance = 1; distance <= vector->shape.rank; distance++) {
            size_t length = vector->shape.lengths[vector->shape.rank - distance],
                   wide = target.lengths[target.rank - distance];
            own += length == 1 ? 0 : rest % wide * step;
            step *= length;
            rest /= wide;
        }
        memcpy(values + i * size, vector->image + vector->positions[own] * size, size);
    }
    return values;
}

gv_vec *reshaped(gv_vec *vec, int rank, const size_t *lengths) {
    gv_vec *view;
    OK(gv_vec_reshape(&view, vec, rank, lengths));
    return kept(view);
}

gv_vec *transposed(gv_vec *vec) {
    gv_vec *view;
    OK(gv_vec_permute(&view, vec, NULL));
    return kept(view);
}

gv_vec *axis_slice_of(gv_vec *vec, int axis, size_t start, size_t n, ptrdiff_t step) {
    gv_vec *view;
    OK(gv_vec_slice_axis(&view, vec, axis, start, n, step));
    return kept(view);
}

gv_vec *counting(gv_dtype dtype, int rank, const size_t *lengths) {
    gv_vec *vec;
    OK(gv_vec_create_shaped(&vec, test_stream, dtype, rank, lengths) || gv_arange(vec, 0, 1));
    return kept(vec);
}
