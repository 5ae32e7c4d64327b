/* The overlap test, against marking every byte. */
#include "backend/overlap.h"
#include "support/numbers.h"
#include "support/support.h"

enum { ARENA = 4096 };

static gvi_view any_view(char *arena) {
    static const gv_dtype dtypes[] = {GV_U8, GV_U16, GV_F32, GV_F64};
    gv_dtype dtype = dtypes[random_below(4)];
    gvi_i64 step = 1 + (gvi_i64)random_below(12);
    return (gvi_view){
        {arena + ARENA / 2 + random_below(24) * gv_dtype_size(dtype), random_below(2) ? step : -step},
        random_below(12),
        dtype};
}

static char *address_of(const gvi_view *view, size_t index) {
    return view->operand.data + (gvi_i64)index * view->operand.stride * (gvi_i64)gv_dtype_size(view->dtype);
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
        gvi_view a = any_view(arena), b = any_view(arena);
        gvi_overlap want = by_marking(&a, &b);
        EXPECT(gvi_compare_views(&a, &b) == want, "trial %d", trial);
        seen[want]++;
    }
    ck_assert(seen[GVI_APART] && seen[GVI_COINCIDE] && seen[GVI_OVERLAPPING]);
}
END_TEST

START_TEST(large_coprime_steps_meet_only_far_out) {
    char *base = scratch(1);
    gvi_view a = {{base, 1000003}, 1000002, GV_U8}, b = {{base + 1, 1000002}, 2000000, GV_U8};
    a.operand.data += 2 * a.operand.stride; /* past the first meeting, at a[1] and b[1] */
    ck_assert_int_eq(gvi_compare_views(&a, &b), GVI_OVERLAPPING);
    a.length--;
    ck_assert_int_eq(gvi_compare_views(&a, &b), GVI_APART);
}
END_TEST

void add_overlap_tests(TCase *tests) {
    tcase_add_test(tests, random_views);
    tcase_add_test(tests, large_coprime_steps_meet_only_far_out);
}
