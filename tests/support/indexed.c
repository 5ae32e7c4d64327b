#include "indexed.h"

#include "kernel_kinds.h"
#include "numbers.h"

setting setting_numbered(int number) {
    static const setting others[] = {{.evaluate = eval_in_a_plan}, {.home = PAGEABLE}, {.home = PINNED}};
    return number < ARRANGEMENTS ? (setting){.arrangement = (arrangement)number}
                                 : others[number - ARRANGEMENTS];
}

bool skips_setting(int number) {
    return skips_case(false) ||
           (gv_get_jit() == GV_JIT_ALWAYS && number > PACKED && number < ARRANGEMENTS && random_below(3) > 0);
}

void expect_one_bad_index(gv_status status, const char *phrase, const char *other_phrase) {
    if (status == GV_OK) status = gv_sync(test_stream);
    FAILS(status, GV_ERR_INDEX, phrase, other_phrase);
    OK(gv_sync(test_stream));
}

void run_indexed(setting how, const char *source, const gv_arg *args, size_t count, bool has_bad_index) {
    gv_status status = (how.evaluate ? how.evaluate : gv_eval)(source, args, count);
    bool is_wrong_kind = !how.evaluate && how.home == ON_DEVICE && ran_the_wrong_kind();
    if (has_bad_index)
        expect_one_bad_index(status, "the index ", " is outside ");
    else
        EXPECT(status == GV_OK && gv_sync(test_stream) == GV_OK, "%s: %s", source, gv_last_error());
    EXPECT(!is_wrong_kind, "it ran as another kernel kind: %s", source);
}

long double wild_index(gv_dtype dtype, size_t length) {
    const long double n = (long double)length,
                      choices[] = {n,       n + 1,    n + 100, -n - 1,  -n - 100,         0x1p31L,
                                   0x1p32L, -0x1p32L, 0x1p61L, 0x1p63L, lowest_of(dtype), highest_of(dtype)};
    for (;;) {
        long double index = choices[random_below(COUNT_OF(choices))];
        if (index >= lowest_of(dtype) && index <= highest_of(dtype) && position_for(index, length, true) < 0)
            return index;
    }
}

ptrdiff_t position_for(long double index, size_t length, bool counts_from_end) {
    if (index < 0 && counts_from_end) index += (long double)length;
    return index >= 0 && index < (long double)length ? (ptrdiff_t)index : -1;
}

around around_axis(shape of, int axis) {
    around parts = {1, of.lengths[axis], 1};
    for (int i = 0; i < of.rank; i++)
        if (i != axis) *(i < axis ? &parts.before : &parts.after) *= of.lengths[i];
    return parts;
}

shape with_axes(shape of, int axis, shape inner) {
    shape made = {0};
    for (int i = 0; i < of.rank; i++) {
        for (int j = 0; i == axis && j < inner.rank; j++) made.lengths[made.rank++] = inner.lengths[j];
        if (i != axis) made.lengths[made.rank++] = of.lengths[i];
    }
    return made;
}

void expect_contents(const guarded *vector, const void *want, setting how, const char *source) {
    const gv_dtype dtype = gv_vec_dtype(vector->view);
    const void *got = guarded_contents(vector);
    const size_t n = count_in(vector->shape);
    if (memcmp(got, want, n * gv_dtype_size(dtype)) == 0) return;
    for (size_t i = 0; i < n; i++)
        EXPECT(same_value(read_element(dtype, got, i), read_element(dtype, want, i)),
               "element %zu of %s %s%s%s is %.20Lg, not %.20Lg: %s", i, gv_dtype_name(dtype),
               layout_text(vector->shape, how.arrangement), how.home == ON_DEVICE ? "" : " on the host",
               how.evaluate ? " in a plan" : "", read_element(dtype, got, i), read_element(dtype, want, i),
               source);
}
