/* Stencils, transposes and the functions that move elements, against formulas in C. The values are small
 * whole numbers, so every result is exact. */
#include "support/by_rows.h"
#include "support/kernel_kinds.h"
#include "support/numbers.h"

typedef struct {
    ptrdiff_t l, m, n; /* a matrix has an `n` of 1 */
    int *values;
} grid;

static int at(const grid *x, ptrdiff_t i, ptrdiff_t j, ptrdiff_t k) {
    return x->values[(i * x->m + j) * x->n + k];
}

/* Gives the new y[i, j, k]. */
typedef int formula(const grid *x, const grid *y, ptrdiff_t i, ptrdiff_t j, ptrdiff_t k);
#define FORMULA(name, value)                                                               \
    static int name(const grid *x, const grid *y, ptrdiff_t i, ptrdiff_t j, ptrdiff_t k) { \
        (void)x, (void)y, (void)i, (void)j, (void)k;                                       \
        return (int)(value);                                                               \
    }

static bool is_inside(ptrdiff_t position, ptrdiff_t length) {
    return position > 0 && position < length - 1;
}

static int cross(const grid *x, ptrdiff_t i, ptrdiff_t j, ptrdiff_t k) {
    return at(x, i - 1, j, k) + 2 * at(x, i + 1, j, k) + 3 * at(x, i, j - 1, k) - at(x, i, j + 1, k);
}

FORMULA(five_points, is_inside(i, y->l) && is_inside(j, y->m) ? cross(x, i, j, 0) : at(y, i, j, 0))
FORMULA(five_points_in_place, five_points(y, y, i, j, k) + at(x, i, j, 0))
FORMULA(seven_points, is_inside(i, y->l) && is_inside(j, y->m) && is_inside(k, y->n)
                          ? cross(x, i, j, k) + at(x, i, j, k - 1) - 2 * at(x, i, j, k + 1) + at(x, i, j, k)
                          : at(y, i, j, k))
FORMULA(transpose, at(x, j, i, 0))
FORMULA(transpose_added, at(y, i, j, 0) + 2 * at(x, j, i, 0) + at(x, 0, i, 0))
FORMULA(channels_first, at(x, j, k, i) - i)
FORMULA(batch_transpose, at(x, i, k, j))
FORMULA(biased, at(x, i, j, 0) + at(x, 0, j, 0) * at(x, i, x->m - 1, 0))
FORMULA(every_other, j % 2 ? at(y, i, j, 0) : at(y, i, j, 0) + at(x, x->l - 1 - i, j, 0))
FORMULA(rolled, at(x, (i + x->l - 1) % x->l, j, 0) + 2 * at(x, i, (j + 700) % x->m, 0))
FORMULA(shifted, (i > 0 ? at(x, i - 1, j, 0) : 0) + 2 * (j + 2 < x->m ? at(x, i, j + 2, 0) : 7))
FORMULA(stacked, (k + 1) * at(x, i, j, 0))
FORMULA(joined, j < x->m ? at(x, i, j, 0) : 2 * at(x, i, 2 * x->m - 1 - j, 0))
FORMULA(counted, 3 * i - j + (i * y->m + j) % 11 + 2 * j + y->l)
FORMULA(reshaped_transpose, at(x, (i * y->m + j) % x->l, (i * y->m + j) / x->l, 0))

typedef struct {
    const char *source;
    formula *want;
    const char *y_shape; /* a letter for each axis: the l, m or n of x, M for twice m, or a digit */
} move;

static shape shape_from(const char *letters, shape x) {
    shape made = {0};
    for (; *letters; letters++)
        made.lengths[made.rank++] = *letters == 'M'   ? 2 * x.lengths[1]
                                    : *letters >= 'l' ? x.lengths[*letters - 'l']
                                                      : (size_t)(*letters - '0');
    return made;
}

static guarded new_grid(grid *made, gv_dtype dtype, shape of, arrangement how, home where) {
    size_t n = count_in(of);
    void *values = scratch(n * gv_dtype_size(dtype));
    *made = (grid){(ptrdiff_t)of.lengths[0], (ptrdiff_t)of.lengths[1],
                   of.rank > 2 ? (ptrdiff_t)of.lengths[2] : 1, scratch(n * sizeof(int))};
    for (size_t i = 0; i < n; i++) write_element(dtype, values, i, made->values[i] = (int)random_below(16));
    return new_arranged(dtype, of, how, where, values);
}

/* Of `where`, the dtype and shape are those of x. */
static void check_move(const move *test, row_case where, gv_dtype y_dtype) {
    grid x, y;
    guarded in = new_grid(&x, where.dtype, where.shape, where.arrangement, where.home),
            out =
                new_grid(&y, y_dtype, shape_from(test->y_shape, where.shape), where.arrangement, where.home);
    gv_arg args[] = {gv_arg_vec("x", in.view), gv_arg_vec("y", out.view)};
    OK((where.evaluate ? where.evaluate : gv_eval)(test->source, args, COUNT_OF(args)));
    bool is_wrong_kind = !where.evaluate && where.home == ON_DEVICE && ran_the_wrong_kind();
    const void *got = guarded_contents(&out);
    for (ptrdiff_t e = 0; e < y.l * y.m * y.n; e++) {
        ptrdiff_t i = e / y.n / y.m, j = e / y.n % y.m, k = e % y.n;
        EXPECT(read_element(y_dtype, got, (size_t)e) == test->want(&x, &y, i, j, k),
               "y[%td, %td, %td] is %Lg, not %d, where x is %s %s: %s", i, j, k,
               read_element(y_dtype, got, (size_t)e), test->want(&x, &y, i, j, k), gv_dtype_name(where.dtype),
               layout_text(where.shape, where.arrangement), test->source);
    }
    EXPECT(!is_wrong_kind, "the results are right, but of another kernel kind: %s", test->source);
    free_test_objects();
}

static const shape matrices[] = {{2, {67, 132}}, {2, {2, 3}},    {2, {3, 1031}},
                                 {2, {259, 5}},  {2, {64, 128}}, {2, {515, 1028}}};
static const shape boxes[] = {
    {3, {11, 13, 36}}, {3, {3, 3, 3}}, {3, {19, 70, 3}}, {3, {3, 35, 131}}, {3, {40, 67, 260}}};

/* Each shape packed, and the first in each other layout, in a plan and on the host. The last shape is long.
 */
static void check_shapes(const move *test, const shape *shapes, size_t count, gv_dtype from, gv_dtype to) {
    for (size_t i = 0; i < count - wants_short_vectors(); i++)
        if (!skips_case(i == 0)) check_move(test, (row_case){.dtype = from, shapes[i]}, to);
    if (skips_case(false)) return;
    for (arrangement how = MISALIGNED; how < ARRANGEMENTS; how++)
        if (gv_get_jit() == GV_JIT_NEVER || random_below(3) == 0)
            check_move(test, (row_case){.dtype = from, shapes[0], .arrangement = how}, to);
    check_move(test, (row_case){.dtype = from, shapes[0], .evaluate = eval_in_a_plan}, to);
    check_move(test, (row_case){.dtype = from, shapes[0], .home = PAGEABLE}, to);
}

static void check_matrices(move test, gv_dtype dtype) {
    check_shapes(&test, matrices, COUNT_OF(matrices), dtype, dtype);
}

static void check_boxes(move test, gv_dtype from, gv_dtype to) {
    check_shapes(&test, boxes, COUNT_OF(boxes), from, to);
}

START_TEST(stencils) {
    gv_set_jit((gv_jit_mode)_i);
    check_matrices((move){"y[1:-1, 1:-1] = x[:-2, 1:-1] + 2*x[2:, 1:-1] + 3*x[1:-1, :-2] - x[1:-1, 2:]",
                          five_points, "lm"},
                   GV_F32);
    if (skips_case(false)) return;
    check_matrices((move){"y[1:-1, 1:-1] = x[:-2, 1:-1] + 2*x[2:, 1:-1] + 3*x[1:-1, :-2] - x[1:-1, 2:]",
                          five_points, "lm"},
                   GV_I8);
    check_matrices(
        (move){"y[1:-1, 1:-1] = y[:-2, 1:-1] + 2*y[2:, 1:-1] + 3*y[1:-1, :-2] - y[1:-1, 2:]; y += x",
               five_points_in_place, "lm"},
        GV_I16);
    check_boxes(
        (move){"y[1:-1, 1:-1, 1:-1] = x[:-2, 1:-1, 1:-1] + 2*x[2:, 1:-1, 1:-1] + 3*x[1:-1, :-2, 1:-1] -\n"
               "x[1:-1, 2:, 1:-1] + x[1:-1, 1:-1, :-2] - 2*x[1:-1, 1:-1, 2:] + x[1:-1, 1:-1, 1:-1]",
               seven_points, "lmn"},
        GV_F32, GV_F32);
}
END_TEST

START_TEST(transposes) {
    gv_set_jit((gv_jit_mode)_i);
    check_matrices((move){"y = x.T", transpose, "ml"}, GV_F32);
    if (skips_case(false)) return;
    check_matrices((move){"y = x.T", transpose, "ml"}, GV_U8);
    check_matrices((move){"y += 2*x.T + x[0][:, None]", transpose_added, "ml"}, GV_F64);
    check_boxes((move){"y = transpose(f32(x) - f32(index(x, axis=2)), (2, 0, 1))", channels_first, "nlm"},
                GV_U8, GV_F32);
    check_boxes((move){"y = transpose(x, (0, 2, 1))", batch_transpose, "lnm"}, GV_BF16, GV_F16);
}
END_TEST

START_TEST(broadcasts_and_steps) {
    gv_set_jit((gv_jit_mode)_i);
    if (skips_case(false)) return;
    check_matrices((move){"y = x + x[0] * x[:, -1, None]", biased, "lm"}, GV_BF16);
    check_matrices((move){"y[:, ::2] += x[::-1, ::2]", every_other, "lm"}, GV_I32);
}
END_TEST

START_TEST(functions_that_move_or_count) {
    static const move moves[] = {
        {"y = shift(x, 1, axis=0) + 2*shift(x, -2, axis=1, fill=7)", shifted, "lm"},
        {"y = roll(x, 1, axis=0) + 2*roll(x, -700, axis=1)", rolled, "lm"},
        {"y = stack((x, 2*x, 3*x), axis=-1)", stacked, "lm3"},
        {"y = concat((x, 2*x[:, ::-1]), axis=1)", joined, "lM"},
        {"y = 3*index(x, axis=0) - index(x, axis=1) + index(x) % 11 + 2*arange(size(x, axis=1)) + size(x, "
         "axis=0)",
         counted, "lm"},
        {"y = reshape(x.T, (size(x, axis=0), -1))", reshaped_transpose, "lm"},
    };
    gv_set_jit((gv_jit_mode)_i);
    for (size_t i = 0; i < COUNT_OF(moves) && !skips_case(i == 0); i++) check_matrices(moves[i], GV_F32);
}
END_TEST

START_TEST(a_whole_reduction_of_moved_elements_keeps_its_order) {
    gv_set_jit((gv_jit_mode)_i);
    for (size_t i = 0; i < COUNT_OF(matrices) - wants_short_vectors() && !skips_case(i == 0); i++) {
        gv_vec *x = new_arranged(GV_F64, matrices[i], PACKED, ON_DEVICE, NULL).view,
               *y = new_arranged(GV_F64, shape_from("ml", matrices[i]), PACKED, ON_DEVICE, NULL).view;
        double sum, sum_alone;
        size_t greatest, greatest_alone;
        OK(GV_EVAL("t = roll(x.T, 1, axis=1) / (3 + index(y, axis=0)) + x.T; y = t\n"
                   "sum = sum(t); greatest = argmax(t)",
                   x, y, &sum, &greatest));
        EXPECT(!ran_the_wrong_kind(), "it ran as another kernel kind");
        OK(gv_sum(&sum_alone, y));
        OK(gv_argmax(&greatest_alone, y));
        EXPECT(sum == sum_alone, "the sum is %a, but %a from memory", sum, sum_alone);
        ck_assert_uint_eq(greatest, greatest_alone);
    }
}
END_TEST

void add_subscripts_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, emulate_lazily, NULL);
    add_test_for_each_kernel_kind(tests, stencils);
    add_test_for_each_kernel_kind(tests, transposes);
    add_test_for_each_kernel_kind(tests, broadcasts_and_steps);
    add_test_for_each_kernel_kind(tests, functions_that_move_or_count);
    add_test_for_each_kernel_kind(tests, a_whole_reduction_of_moved_elements_keeps_its_order);
}
