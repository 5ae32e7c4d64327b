#include "base/layout.h"

#include <stdio.h>
#include <string.h>

gvi_layout gvi_contiguous(int rank, const size_t *shape) {
    gvi_layout layout = {.rank = rank};
    size_t step = 1;
    for (int axis = rank; axis-- > 0; step *= shape[axis] ? shape[axis] : 1) {
        layout.shape[axis] = shape[axis];
        layout.steps[axis] = (ptrdiff_t)step;
    }
    return layout;
}

size_t gvi_count_elements(const gvi_layout *layout) {
    size_t count = 1;
    for (int axis = 0; axis < layout->rank; axis++) count *= layout->shape[axis];
    return count;
}

bool gvi_same_shape(const gvi_layout *a, const gvi_layout *b) {
    return a->rank == b->rank && memcmp(a->shape, b->shape, (size_t)a->rank * sizeof *a->shape) == 0;
}

static size_t length_from_last(const gvi_layout *layout, int distance) {
    return distance < layout->rank ? layout->shape[layout->rank - 1 - distance] : 1;
}

unsigned gvi_varying_axes(const gvi_layout *layout) {
    unsigned axes = 0;
    for (int i = 0; i < layout->rank; i++) axes |= (unsigned)(length_from_last(layout, i) != 1) << i;
    return axes;
}

bool gvi_broadcast_shapes(gvi_layout *into, const gvi_layout *other) {
    gvi_layout both = {.rank = into->rank > other->rank ? into->rank : other->rank};
    for (int i = 0; i < both.rank; i++) {
        size_t a = length_from_last(into, i), b = length_from_last(other, i);
        if (a != b && a != 1 && b != 1) return false;
        both.shape[both.rank - 1 - i] = a == 1 ? b : a;
    }
    *into = both;
    return true;
}

bool gvi_broadcast_to(gvi_layout *layout, const gvi_layout *target) {
    gvi_layout wide = *target;
    for (int i = 0; i < GV_MAX_RANK; i++) {
        size_t length = length_from_last(layout, i);
        if (length != 1 && length != length_from_last(target, i)) return false;
        if (i < wide.rank)
            wide.steps[wide.rank - 1 - i] = length == 1 ? 0 : layout->steps[layout->rank - 1 - i];
    }
    *layout = wide;
    return true;
}

static bool continues(const gvi_layout *layout, int outer, int inner) {
    ptrdiff_t whole;
    return !__builtin_mul_overflow(layout->steps[inner], layout->shape[inner], &whole) &&
           whole == layout->steps[outer];
}

void gvi_collapse_axes(gvi_layout *layouts, uint64_t chosen) {
    const gvi_layout before = layouts[__builtin_ctzll(chosen)];
    int rank = 0;
    for (int axis = 0; axis < before.rank; axis++) {
        if (before.shape[axis] == 1) continue;
        bool merges = rank > 0;
        for (uint64_t rest = chosen; rest && merges; rest &= rest - 1)
            merges = continues(&layouts[__builtin_ctzll(rest)], rank - 1, axis);
        rank += !merges;
        for (uint64_t rest = chosen; rest; rest &= rest - 1) {
            gvi_layout *layout = &layouts[__builtin_ctzll(rest)];
            layout->shape[rank - 1] = before.shape[axis] * (merges ? layout->shape[rank - 1] : 1);
            layout->steps[rank - 1] = layout->steps[axis];
        }
    }
    for (; chosen; chosen &= chosen - 1) layouts[__builtin_ctzll(chosen)].rank = rank;
}

/* Each new axis must lie within one of the collapsed old ones. */
bool gvi_reshape(gvi_layout *target, const gvi_layout *from) {
    *target = gvi_contiguous(target->rank, target->shape);
    if (gvi_count_elements(from) <= 1) return true;
    const gvi_layout old = gvi_collapsed(*from);
    int within = old.rank - 1;
    size_t used = 1;
    for (int axis = target->rank; axis-- > 0;) {
        size_t length = target->shape[axis];
        if (length == 1) continue;
        if (used == old.shape[within]) within--, used = 1;
        if (old.shape[within] / used % length != 0) return false;
        target->steps[axis] = old.steps[within] * (ptrdiff_t)used;
        used *= length;
    }
    return true;
}

static size_t magnitude(ptrdiff_t step) {
    return step < 0 ? 0 - (size_t)step : (size_t)step;
}

/* Offsets differ if each axis steps past all that the axes with smaller steps reach together. */
bool gvi_may_repeat(const gvi_layout *layout) {
    if (gvi_count_elements(layout) == 0) return false;
    for (int axis = 0; axis < layout->rank; axis++) {
        size_t step = magnitude(layout->steps[axis]), reach = 0;
        for (int other = 0; other < layout->rank; other++)
            if (other != axis && magnitude(layout->steps[other]) <= step)
                reach += (layout->shape[other] - 1) * magnitude(layout->steps[other]);
        if (layout->shape[axis] > 1 && step <= reach) return true;
    }
    return false;
}

bool gvi_find_reach(const gvi_layout *layout, ptrdiff_t *least, ptrdiff_t *greatest) {
    *least = *greatest = 0;
    for (int axis = 0; axis < layout->rank; axis++) {
        ptrdiff_t reach, *end = layout->steps[axis] < 0 ? least : greatest;
        if (__builtin_mul_overflow(layout->shape[axis] - 1, layout->steps[axis], &reach) ||
            __builtin_add_overflow(*end, reach, end))
            return false;
    }
    return true;
}

gvi_cursor gvi_seek(const gvi_layout *layout, size_t index) {
    gvi_cursor cursor = {layout, .step = layout->steps[layout->rank - 1]};
    for (int axis = layout->rank; axis-- > 0; index /= layout->shape[axis]) {
        cursor.position[axis] = index % layout->shape[axis];
        cursor.offset += (ptrdiff_t)cursor.position[axis] * layout->steps[axis];
    }
    return cursor;
}

void gvi_next_run(gvi_cursor *cursor) {
    const gvi_layout *layout = cursor->layout;
    for (int axis = layout->rank - 1; axis > 0; axis--) {
        cursor->offset -= (ptrdiff_t)cursor->position[axis] * layout->steps[axis];
        cursor->position[axis] = 0;
        if (cursor->position[axis - 1] + 1 == layout->shape[axis - 1]) continue;
        cursor->position[axis - 1]++;
        cursor->offset += layout->steps[axis - 1];
        return;
    }
}

gvi_shape_text gvi_format_shape(const gvi_layout *layout) {
    gvi_shape_text shape = {"("};
    size_t used = 1;
    for (int axis = 0; axis < layout->rank; axis++)
        used += (size_t)snprintf(shape.text + used, sizeof shape.text - used, axis ? ", %zu" : "%zu",
                                 layout->shape[axis]);
    (void)snprintf(shape.text + used, sizeof shape.text - used, layout->rank == 1 ? ",)" : ")");
    return shape;
}

bool gvi_same_offsets(const gvi_layout *a, const gvi_layout *b) {
    const gvi_layout one = gvi_collapsed(*a), other = gvi_collapsed(*b);
    return gvi_same_shape(&one, &other) &&
           memcmp(one.steps, other.steps, (size_t)one.rank * sizeof *one.steps) == 0;
}
