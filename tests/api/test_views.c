/* Shapes, and the functions that make views of them. */
#include "support/numbers.h"
#include "support/shaped.h"

#define STEPS(...) ((const ptrdiff_t[]){__VA_ARGS__})
#define AXES(...) ((const int[]){__VA_ARGS__})

static void has_shape(const gv_vec *vec, int rank, const size_t *lengths) {
    EXPECT(gv_vec_rank(vec) == rank, "the rank is %d, not %d", gv_vec_rank(vec), rank);
    for (int axis = 0; axis < rank; axis++)
        EXPECT(gv_vec_shape(vec)[axis] == lengths[axis], "axis %d has length %zu, not %zu", axis,
               gv_vec_shape(vec)[axis], lengths[axis]);
}

START_TEST(a_new_vector_is_contiguous_and_row_major) {
    gv_vec *x = counting(GV_I32, GV_SHAPE(2, 3, 4)), *scalar = counting(GV_F32, 0, NULL);
    has_shape(x, GV_SHAPE(2, 3, 4));
    ck_assert_mem_eq(gv_vec_steps(x), STEPS(12, 4, 1), 3 * sizeof(ptrdiff_t));
    ck_assert(gv_vec_length(x) == 24 && gv_vec_step(x) == 1);
    HOLDS(slice_of(x, 23, 3, -10), 23, 13, 3);
    ck_assert(gv_vec_rank(scalar) == 0 && gv_vec_length(scalar) == 1);
    has_shape(new_vector(GV_U8, 5), GV_SHAPE(5));
    has_shape(counting(GV_U8, GV_SHAPE(3, 0)), GV_SHAPE(3, 0));
    ck_assert(gv_vec_rank(NULL) == 0 && !gv_vec_shape(NULL) && !gv_vec_steps(NULL));
}
END_TEST

START_TEST(each_kind_of_view) {
    gv_vec *x = counting(GV_I16, GV_SHAPE(2, 3)), *view;
    HOLDS(transposed(x), 0, 3, 1, 4, 2, 5);
    HOLDS(axis_slice_of(x, -1, 2, 2, -2), 2, 0, 5, 3);
    HOLDS(transposed(reshaped(x, GV_SHAPE(3, 2))), 0, 2, 4, 1, 3, 5);
    OK(gv_vec_select(&view, x, 1, 2));
    HOLDS(kept(view), 2, 5);
    ck_assert(gv_vec_rank(view) == 1 && gv_vec_step(view) == 3 && gv_vec_step(transposed(x)) == 0);
    OK(gv_vec_strided(&view, x, 1, GV_SHAPE(3, 3), STEPS(1, 1)));
    HOLDS(kept(view), 1, 2, 3, 2, 3, 4, 3, 4, 5);
}
END_TEST

/* ---- Chains of views, against their definitions ---- */

static void coordinates_of(size_t *coordinates, size_t index, shape within) {
    for (int axis = within.rank; axis-- > 0; index /= within.lengths[axis])
        coordinates[axis] = index % within.lengths[axis];
}

static size_t index_of(const size_t *coordinates, shape within) {
    size_t index = 0;
    for (int axis = 0; axis < within.rank; axis++) index = index * within.lengths[axis] + coordinates[axis];
    return index;
}

static shaped with_shape(shaped vector, shape wanted) {
    vector.shape = wanted;
    vector.positions = scratch(count_in(wanted) * sizeof(size_t));
    return vector;
}

static shaped any_permutation(shaped old) {
    int axes[GV_MAX_RANK] = {0}, rank = old.shape.rank;
    shape wanted = old.shape;
    for (int i = 0; i < rank; i++) {
        int other = (int)random_below((size_t)i + 1);
        axes[i] = axes[other];
        axes[other] = i;
    }
    for (int i = 0; i < rank; i++) wanted.lengths[i] = old.shape.lengths[axes[i]];
    shaped made = with_shape(old, wanted);
    for (size_t i = 0, own[GV_MAX_RANK] = {0}, theirs[GV_MAX_RANK] = {0}; i < count_in(wanted); i++) {
        coordinates_of(own, i, wanted);
        for (int axis = 0; axis < rank; axis++) theirs[axes[axis]] = own[axis];
        made.positions[i] = old.positions[index_of(theirs, old.shape)];
    }
    for (int i = 0; i < rank; i++) axes[i] -= random_below(2) ? rank : 0;
    OK(gv_vec_permute(&made.view, old.view, axes));
    return made;
}

static shaped any_slice(shaped old, int axis, bool selects) {
    size_t length = old.shape.lengths[axis], start = random_below(length);
    ptrdiff_t step = (ptrdiff_t)(1 + random_below(3)) * (random_below(2) ? 1 : -1);
    size_t max_n = 1 + (step > 0 ? length - 1 - start : start) / (size_t)labs(step);
    shape wanted = old.shape;
    wanted.lengths[axis] = selects ? 1 : random_below(4) ? max_n : random_below(max_n + 1);
    shaped made = with_shape(old, wanted);
    for (size_t i = 0, coordinates[GV_MAX_RANK] = {0}; i < count_in(wanted); i++) {
        coordinates_of(coordinates, i, wanted);
        coordinates[axis] = start + coordinates[axis] * (size_t)step;
        made.positions[i] = old.positions[index_of(coordinates, old.shape)];
    }
    int named = random_below(2) ? axis : axis - wanted.rank;
    OK(selects ? gv_vec_select(&made.view, old.view, named, start)
               : gv_vec_slice_axis(&made.view, old.view, named, start, wanted.lengths[axis], step));
    made.shape.rank -= selects;
    for (int i = axis; i < made.shape.rank && selects; i++) made.shape.lengths[i] = wanted.lengths[i + 1];
    return made;
}

/* Whether a move along each axis always changes the position by the same amount. */
static bool has_steps(const size_t *positions, shape within) {
    size_t n = count_in(within), next = 1;
    for (int axis = within.rank; axis-- > 0; next *= within.lengths[axis])
        for (size_t i = 0; i < n; i++)
            if (i / next % within.lengths[axis] > 0 &&
                positions[i] - positions[i - next] != positions[next] - positions[0])
                return false;
    return true;
}

/* Its view is NULL if there can be none. */
static shaped any_reshape(shaped old) {
    shaped made = old;
    size_t rest = count_in(old.shape);
    made.shape.rank = 1 + (int)random_below(GV_MAX_RANK);
    for (int axis = made.shape.rank - 1; axis > 0; rest /= made.shape.lengths[axis--]) {
        made.shape.lengths[axis] = 1 + random_below(12);
        while (rest % made.shape.lengths[axis]) made.shape.lengths[axis]--;
    }
    made.shape.lengths[0] = rest;
    gv_status status = gv_vec_reshape(&made.view, old.view, made.shape.rank, made.shape.lengths);
    EXPECT(status == (has_steps(old.positions, made.shape) ? GV_OK : GV_ERR_UNSUPPORTED), "it gave %s",
           gv_status_name(status));
    return made;
}

static shaped any_view_of(shaped old) {
    int axis = (int)random_below((size_t)old.shape.rank + !old.shape.rank);
    size_t choice = random_below(old.shape.rank > 0 && old.shape.lengths[axis] > 0 ? 5 : 2);
    shaped made = choice == 0   ? any_permutation(old)
                  : choice == 1 ? any_reshape(old)
                                : any_slice(old, axis, choice == 2);
    return kept(made.view) ? made : old;
}

START_TEST(a_chain_of_views_reads_and_writes_its_own_elements_in_logical_order) {
    for (int trial = 0; trial < (is_brief() ? 40 : is_emulated() ? 300 : 2000); trial++) {
        gv_dtype dtype = (gv_dtype)(GV_BOOL + random_below(GV_F64));
        shaped x = new_shaped(dtype, any_shape(3000), (home)random_below(HOMES));
        for (size_t views = random_below(5); views > 0; views--) x = any_view_of(x);
        has_shape(x.view, x.shape.rank, x.shape.lengths);
        size_t n = count_in(x.shape), size = gv_dtype_size(dtype),
               moved = random_below(2) ? n : random_below(n + 1);
        EXPECT((gv_vec_step(x.view) != 0) == has_steps(x.positions, (shape){1, {n}}), "trial %d", trial);
        char *want = shaped_values(&x, x.shape), *got = scratch(n * size + 1);
        OK(gv_download(got, x.view, moved));
        EXPECT(memcmp(got, want, moved * size) == 0 && got[moved * size] == 0, "download %d", trial);
        fill_random(dtype, want, moved);
        OK(gv_upload(x.view, want, moved));
        EXPECT(memcmp(guarded_contents(&x), want, n * size) == 0, "upload %d", trial);
        free_test_objects();
    }
}
END_TEST

/* ---- Bad input ---- */

static gv_vec *refused;
#define REFUSES(function, arguments, ...)       \
    do {                                        \
        refused = new_vector(GV_U8, 0);         \
        FAILS(function arguments, __VA_ARGS__); \
        ck_assert_ptr_null(refused);            \
    } while (0)

START_TEST(a_bad_shape_is_refused) {
    const size_t nine[9] = {1, 1, 1, 1, 1, 1, 1, 1, 1}, huge = (size_t)1 << 40;
    REFUSES(gv_vec_create_shaped, (&refused, test_stream, GV_F32, 9, nine), GV_ERR_LIMIT, "rank is 9");
    REFUSES(gv_vec_create_shaped, (&refused, test_stream, GV_F32, -1, nine), GV_ERR_INVALID, "rank is -1");
    REFUSES(gv_vec_create_shaped, (&refused, test_stream, GV_F32, 2, NULL), GV_ERR_INVALID, "shape is NULL");
    REFUSES(gv_vec_create_shaped, (&refused, test_stream, 0, GV_SHAPE(2)), GV_ERR_TYPE, "dtype");
    REFUSES(gv_vec_create_shaped, (&refused, test_stream, GV_U8, GV_SHAPE(huge, huge)), GV_ERR_LIMIT,
            "(1099511627776, 1099511627776)", "overflows");
    REFUSES(gv_vec_create_shaped, (&refused, test_stream, GV_U8, GV_SHAPE(0, huge, huge)), GV_ERR_LIMIT,
            "overflows");
    REFUSES(gv_vec_create_shaped, (&refused, test_stream, GV_U8, GV_SHAPE(2, -1)), GV_ERR_LIMIT, "overflows");
    FAILS(gv_vec_create_shaped(NULL, test_stream, GV_U8, GV_SHAPE(2)), GV_ERR_INVALID, "vec is NULL");
}
END_TEST

START_TEST(a_view_that_cannot_be_is_refused_with_the_shape) {
    gv_vec *x = counting(GV_F32, GV_SHAPE(2, 3)), *t = transposed(x);
    REFUSES(gv_vec_reshape, (&refused, x, GV_SHAPE(4, 2)), GV_ERR_LENGTH, "(4, 2)", "(2, 3)");
    REFUSES(gv_vec_reshape, (&refused, t, GV_SHAPE(6)), GV_ERR_UNSUPPORTED, "(6,)", "(3, 2)", "gv_copy");
    REFUSES(gv_vec_slice, (&refused, t, 0, 2, 1), GV_ERR_UNSUPPORTED, "(3, 2)", "gv_vec_slice_axis");
    REFUSES(gv_vec_permute, (&refused, x, AXES(1, -1)), GV_ERR_INVALID, "axis 1 twice", "(2, 3)");
    REFUSES(gv_vec_permute, (&refused, x, AXES(0, 2)), GV_ERR_INVALID, "is 2", "(2, 3)");
    REFUSES(gv_vec_slice_axis, (&refused, x, -3, 0, 1, 1), GV_ERR_INVALID, "axis is -3", "(2, 3)");
    REFUSES(gv_vec_slice_axis, (&refused, x, 0, 0, 1, 0), GV_ERR_INVALID, "step is 0");
    REFUSES(gv_vec_slice_axis, (&refused, x, 1, 1, 3, 1), GV_ERR_LENGTH, "axis 1", "(2, 3)");
    REFUSES(gv_vec_slice_axis, (&refused, x, 1, 1, 2, PTRDIFF_MIN), GV_ERR_LENGTH, "axis 1");
    REFUSES(gv_vec_select, (&refused, x, 0, 2), GV_ERR_LENGTH, "index is 2", "(2, 3)");
    REFUSES(gv_vec_select, (&refused, counting(GV_U8, 0, NULL), 0, 0), GV_ERR_INVALID, "()", "0 axes");
    REFUSES(gv_vec_strided, (&refused, x, 1, GV_SHAPE(2, 3), STEPS(3, 1)), GV_ERR_LENGTH, "(2, 3)",
            "outside");
    REFUSES(gv_vec_strided, (&refused, x, 1, GV_SHAPE(3), STEPS(-1)), GV_ERR_LENGTH, "outside");
    REFUSES(gv_vec_strided, (&refused, x, 0, GV_SHAPE(5), STEPS((ptrdiff_t)1 << 62)), GV_ERR_LENGTH,
            "outside");
    REFUSES(gv_vec_strided, (&refused, x, 0, GV_SHAPE(2), NULL), GV_ERR_INVALID, "steps is NULL");
    REFUSES(gv_vec_strided, (&refused, t, 0, GV_SHAPE(2), STEPS(1)), GV_ERR_INVALID, "not contiguous");
    REFUSES(gv_vec_permute, (&refused, NULL, NULL), GV_ERR_INVALID, "vec is NULL");
    FAILS(gv_vec_select(NULL, x, 0, 0), GV_ERR_INVALID, "view is NULL");
}
END_TEST

START_TEST(a_view_that_may_reach_an_element_twice_is_read_only) {
    gv_vec *x = counting(GV_F32, GV_SHAPE(6)), *y;
    OK(gv_vec_strided(&y, x, 0, GV_SHAPE(3, 2), _i ? STEPS(0, 1) : STEPS(1, 1)));
    FAILS(gv_fill(kept(y), 9), GV_ERR_INVALID, "read-only", "twice", "(3, 2)");
    FAILS(gv_upload(y, (float[]){9}, 1), GV_ERR_INVALID, "read-only", "twice", "(3, 2)");
    FAILS(GV_EVAL("y = 9", y), GV_ERR_INVALID, "read-only", "twice", "(3, 2)", "^");
    HOLDS(x, 0, 1, 2, 3, 4, 5);
}
END_TEST

void add_views_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, emulate_lazily, NULL);
    tcase_add_test(tests, a_new_vector_is_contiguous_and_row_major);
    tcase_add_test(tests, each_kind_of_view);
    tcase_add_test(tests, a_chain_of_views_reads_and_writes_its_own_elements_in_logical_order);
    tcase_add_test(tests, a_bad_shape_is_refused);
    tcase_add_test(tests, a_view_that_cannot_be_is_refused_with_the_shape);
    tcase_add_loop_test(tests, a_view_that_may_reach_an_element_twice_is_read_only, 0, 2);
}
