#include "guarded.h"

#include "numbers.h"

enum { GUARD = 128 };

static size_t position_of(const guarded *vector, size_t index) {
    return vector->start + index * (size_t)vector->step;
}

guarded new_guarded(gv_dtype dtype, size_t n, placement where, const void *values) {
    size_t size = gv_dtype_size(dtype), span = n == 0 ? 0 : (n - 1) * (size_t)labs(where.step);
    size_t total = GUARD + where.offset + span + GUARD;
    guarded vector = {.values = scratch(n * size),
                      .image = scratch(total * size),
                      .start = GUARD + where.offset + (where.step < 0 ? span : 0),
                      .step = where.step};
    if (values)
        memcpy(vector.values, values, n * size);
    else
        fill_random(dtype, vector.values, n);
    memset(vector.image, 0xa5, total * size);
    for (size_t i = 0; i < n; i++)
        memcpy(vector.image + position_of(&vector, i) * size, (char *)vector.values + i * size, size);
    vector.whole = vector_in(where.home, dtype, total, vector.image);
    vector.view = slice_of(vector.whole, vector.start, n, where.step);
    return vector;
}

void *guarded_contents(const guarded *vector) {
    size_t size = gv_dtype_size(gv_vec_dtype(vector->view)), n = gv_vec_length(vector->view);
    char *now = downloaded(vector->whole), *contents = scratch(n * size);
    for (size_t i = 0; i < n; i++) {
        size_t at = position_of(vector, i) * size;
        memcpy(contents + i * size, now + at, size);
        memcpy(now + at, vector->image + at, size);
    }
    EXPECT(memcmp(now, vector->image, gv_vec_length(vector->whole) * size) == 0,
           "an element outside a view was written (%s, n = %zu, start %zu, step %td)",
           gv_dtype_name(gv_vec_dtype(vector->view)), n, vector->start, vector->step);
    return contents;
}
