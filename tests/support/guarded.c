#include "guarded.h"

#include "numbers.h"

enum { GUARD = 128 };

size_t count_in(shape of) {
    size_t count = 1;
    for (int axis = 0; axis < of.rank; axis++) count *= of.lengths[axis];
    return count;
}

static size_t *positions_from(size_t start, shape of, const ptrdiff_t *steps) {
    size_t n = count_in(of), *positions = scratch((n + 1) * sizeof *positions), done = 1;
    positions[0] = start;
    for (int axis = of.rank; n > 0 && axis-- > 0; done *= of.lengths[axis])
        for (size_t i = done; i < done * of.lengths[axis]; i++)
            positions[i] = positions[i - done] + (size_t)steps[axis];
    return positions;
}

/* Random, so that a copy which runs from one vector's guard into another's shows too. */
static char *new_image(size_t bytes) {
    uint64_t *words = scratch(bytes + sizeof *words);
    for (size_t i = 0; i * sizeof *words < bytes; i++) words[i] = random_bits();
    return (char *)words;
}

guarded new_guarded_view(gv_dtype dtype, shape wanted, const ptrdiff_t *steps, size_t offset, home where,
                         const void *values) {
    size_t size = gv_dtype_size(dtype), n = count_in(wanted), start = GUARD + offset, total = start + GUARD;
    for (int axis = 0; n > 0 && axis < wanted.rank; axis++) {
        size_t span = (wanted.lengths[axis] - 1) * (size_t)labs(steps[axis]);
        start += steps[axis] < 0 ? span : 0;
        total += span;
    }
    guarded vector = {.values = scratch(n * size),
                      .image = new_image(total * size),
                      .shape = wanted,
                      .positions = positions_from(start, wanted, steps),
                      .start = start,
                      .step = wanted.rank > 0 ? steps[wanted.rank - 1] : 1};
    if (values)
        memcpy(vector.values, values, n * size);
    else
        fill_random(dtype, vector.values, n);
    for (size_t i = 0; i < n; i++)
        memcpy(vector.image + vector.positions[i] * size, (char *)vector.values + i * size, size);
    vector.whole = vector_in(where, dtype, total, vector.image);
    OK(gv_vec_strided(&vector.view, vector.whole, start, wanted.rank, wanted.lengths, steps));
    kept(vector.view);
    return vector;
}

guarded new_guarded(gv_dtype dtype, size_t n, placement where, const void *values) {
    return new_guarded_view(dtype, (shape){1, {n}}, &where.step, where.offset, where.home, values);
}

void *guarded_contents(const guarded *vector) {
    size_t size = gv_dtype_size(gv_vec_dtype(vector->view)), n = count_in(vector->shape);
    char *now = downloaded(vector->whole), *contents = scratch(n * size);
    for (size_t i = 0; i < n; i++) {
        size_t at = vector->positions[i] * size;
        memcpy(contents + i * size, now + at, size);
        memcpy(now + at, vector->image + at, size);
    }
    EXPECT(memcmp(now, vector->image, gv_vec_length(vector->whole) * size) == 0,
           "an element outside a view was written (%s, rank %d, n = %zu, start %zu, last step %td)",
           gv_dtype_name(gv_vec_dtype(vector->view)), vector->shape.rank, n, vector->start, vector->step);
    return contents;
}
