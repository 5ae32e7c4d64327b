#include "shaped.h"

#include "numbers.h"

enum { GUARD = 64, MAX_WHOLE = 1 << 17 };

size_t count_in(shape of) {
    size_t count = 1;
    for (int axis = 0; axis < of.rank; axis++) count *= of.lengths[axis];
    return count;
}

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

/* Gives the elements that the steps span, and moves `start` past those that negative ones reach. */
static size_t choose_steps(ptrdiff_t *steps, size_t *start, shape of) {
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
        *start += is_reversed ? (length - 1) * step : 0;
        span = length * step;
    }
    return span;
}

shaped new_shaped(gv_dtype dtype, shape wanted, home where) {
    ptrdiff_t steps[GV_MAX_RANK] = {0};
    size_t offset = random_below(2) ? 0 : random_below(9), start = GUARD + offset, n = count_in(wanted);
    size_t total = GUARD + offset + choose_steps(steps, &start, wanted) + GUARD;
    shaped vector = {.image = scratch(total * gv_dtype_size(dtype)),
                     .shape = wanted,
                     .positions = scratch(n * sizeof(size_t))};
    for (size_t i = 0; i < n; i++) {
        vector.positions[i] = start;
        size_t rest = i;
        for (int axis = wanted.rank; axis-- > 0; rest /= wanted.lengths[axis])
            vector.positions[i] += rest % wanted.lengths[axis] * (size_t)steps[axis];
    }
    fill_random(dtype, vector.image, total);
    vector.whole = vector_in(where, dtype, total, vector.image);
    OK(gv_vec_strided(&vector.view, vector.whole, start, wanted.rank, wanted.lengths, steps));
    kept(vector.view);
    return vector;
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

void *shaped_contents(const shaped *vector) {
    size_t size = gv_dtype_size(gv_vec_dtype(vector->view)), n = count_in(vector->shape);
    char *now = downloaded(vector->whole), *contents = scratch(n * size);
    for (size_t i = 0; i < n; i++) {
        size_t at = vector->positions[i] * size;
        memcpy(contents + i * size, now + at, size);
        memcpy(now + at, vector->image + at, size);
    }
    EXPECT(memcmp(now, vector->image, gv_vec_length(vector->whole) * size) == 0,
           "an element outside a view of rank %d and %zu elements was written", vector->shape.rank, n);
    return contents;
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
