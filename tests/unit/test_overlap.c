/* The overlap test, against marking every byte. */
#include "backend/overlap.h"
#include "support/numbers.h"
#include "support/support.h"

enum { ARENA = 4096 };

static gvi_view any_view(char *arena, int rank) {
    static const gv_dtype dtypes[] = {GV_U8, GV_U16, GV_F32, GV_F64};
    gv_dtype dtype = dtypes[random_below(4)];
    gvi_layout layout = {.rank = rank};
    for (int axis = 0; axis < rank; axis++) {
        layout.shape[axis] = random_below(rank == 1 ? 12 : 5);
        layout.steps[axis] = (ptrdiff_t)(1 + random_below(12)) * (random_below(2) ? 1 : -1);
    }
    return gvi_make_view(arena + ARENA / 2 + random_below(24) * gv_dtype_size(dtype), dtype, &layout);
}

static char *address_of(const gvi_view *view, size_t index) {
    ptrdiff_t offset = 0;
    for (int axis = view->layout.rank; axis-- > 0; index /= view->layout.shape[axis])
        offset += (ptrdiff_t)(index % view->layout.shape[axis]) * view->layout.steps[axis];
    return view->operand.data + offset * (ptrdiff_t)gv_dtype_size(view->dtype);
}

static gvi_overlap by_marking(const gvi_view *a, const gvi_view *b) {
    bool shares = false, coincides = a->length == b->length && a->dtype == b->dtype;
    for (size_t i = 0; i < a->length; i++) memset(address_of(a, i), 1, gv_dtype_size(a->dtype));
    for (size_t i = 0; i < b->length; i++) {
        shares |= memchr(address_of(b, i), 1, gv_dtype_size(b->dtype)) != NULL;
        coincides = coincides && address_of(a, i) == address_of(b, i);
    }
    for (size_t i = 0; i < a->length; i++) memset(address_of(a, i), 0, gv_dtype_size(a->dtype));
    return !shares ? GVI_APART : coincides ? GVI_COINCIDE : GVI_OVERLAPPING;
}

START_TEST(random_views) {
    char *arena = scratch(ARENA);
    size_t seen[3] = {0};
    for (int trial = 0; trial < 300000; trial++) {
        gvi_view a = any_view(arena, _i), b = any_view(arena, 1 + (int)random_below((size_t)_i));
        gvi_overlap want = by_marking(&a, &b);
        EXPECT(gvi_compare_views(&a, &b) == want, "trial %d", trial);
        seen[want]++;
    }
    ck_assert(seen[GVI_APART] && seen[GVI_COINCIDE] && seen[GVI_OVERLAPPING]);
}
END_TEST

START_TEST(large_coprime_steps_meet_only_far_out) {
    char *base = scratch(1);
    gvi_view a = gvi_flat_view((gvi_operand){base, 1000003}, 1000002, GV_U8),
             b = gvi_flat_view((gvi_operand){base + 1, 1000002}, 2000000, GV_U8);
    a.operand.data += 2 * a.operand.stride; /* past the first meeting, at a[1] and b[1] */
    ck_assert_int_eq(gvi_compare_views(&a, &b), GVI_OVERLAPPING);
    a = gvi_flat_view(a.operand, a.length - 1, GV_U8);
    ck_assert_int_eq(gvi_compare_views(&a, &b), GVI_APART);
}
END_TEST

START_TEST(blocks_of_a_large_grid_are_told_apart) {
    enum { SIDE = 10000 };
    char *base = scratch(1);
    gvi_layout half = {3, {SIDE, SIDE, SIDE / 2}, {(ptrdiff_t)SIDE * SIDE, SIDE, 1}}, alternate = half;
    alternate.steps[2] = 2;
    gvi_view left = gvi_make_view(base, GV_U8, &half), right = left,
             even = gvi_make_view(base, GV_U8, &alternate), odd = even;
    right.operand.data += SIDE / 2;
    odd.operand.data++;
    ck_assert(gvi_compare_views(&left, &right) == GVI_APART && gvi_compare_views(&even, &odd) == GVI_APART);
    right.operand.data--;
    ck_assert_int_eq(gvi_compare_views(&left, &right), GVI_OVERLAPPING);
}
END_TEST

void add_overlap_tests(TCase *tests) {
    tcase_add_loop_test(tests, random_views, 1, 4);
    tcase_add_test(tests, large_coprime_steps_meet_only_far_out);
    tcase_add_test(tests, blocks_of_a_large_grid_are_told_apart);
}
