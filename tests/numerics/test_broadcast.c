/* A call on vectors with shapes gives the bits of the same call on their values, broadcast and packed. */
#include <stdio.h>

#include "support/kernel_kinds.h"
#include "support/numbers.h"
#include "support/reference.h"
#include "support/shaped.h"

static int trials(int usual) {
    return (int)count_from("GV_TEST_PROGRAMS", is_emulated() ? usual / 8 : usual);
}

static shape any_test_shape(void) {
    return any_shape(random_below(8) ? 2000 : wants_short_vectors() ? 12000 : 300000);
}

static home any_home(void) {
    return random_below(4) ? ON_DEVICE : (home)random_below(HOMES);
}

static gv_vec *packed_copy(const shaped *vector, shape target) {
    return vector_from(gv_vec_dtype(vector->view), count_in(target), shaped_values(vector, target));
}

static void expect_contents(const shaped *vector, const gv_vec *packed, const char *what, int trial) {
    gv_dtype dtype = gv_vec_dtype(packed);
    const void *got = guarded_contents(vector), *want = downloaded(packed);
    for (size_t i = 0; i < gv_vec_length(packed); i++)
        EXPECT(same_value(read_element(dtype, got, i), read_element(dtype, want, i)),
               "%s, trial %d: %s element %zu of %zu is %Lg, not %Lg", what, trial, gv_dtype_name(dtype), i,
               gv_vec_length(packed), read_element(dtype, got, i), read_element(dtype, want, i));
}

START_TEST(named_ops) {
    gv_set_jit(GV_JIT_NEVER);
    for (int trial = 0; trial < trials(2000); trial++) {
        const reference_op *op = &reference_ops[random_below(reference_op_count)];
        gv_dtype dtype = (gv_dtype)(GV_BOOL + random_below(GV_F64));
        if (!op_accepts(op, dtype)) continue;
        shape whole = any_test_shape();
        shaped out = new_shaped(op->gives_bool ? GV_BOOL : dtype, whole, any_home());
        gv_vec *views[3], *packed[3], *want = packed_copy(&out, whole);
        for (int i = 0; i < op->arity; i++) {
            shaped input = new_shaped(argument_dtype(op, i, dtype), any_part_of(whole), any_home());
            views[i] = input.view;
            packed[i] = packed_copy(&input, whole);
        }
        OK(call_op(op, out.view, views) || call_op(op, want, packed));
        expect_contents(&out, want, op->name, trial);
        free_test_objects();
    }
}
END_TEST

/* Each element size is loaded and stored, and there are reductions and a vector that is kept between passes.
 */
static const char source[] = "old = y; y = a*b + c; h = y - d; k = k + c; z = z*a; total = sum(f64(y) * d)\n"
                             "y = old + f32(total) * b";
static const struct {
    const char *name;
    gv_dtype dtype;
    bool is_assigned;
} variables[] = {{"y", GV_F32, true},  {"h", GV_F16, true},   {"k", GV_U8, true},  {"z", GV_F64, true},
                 {"a", GV_F32, false}, {"b", GV_BF16, false}, {"c", GV_U8, false}, {"d", GV_F64, false}};
enum { VARIABLES = COUNT_OF(variables) };

static void run_planned(const gv_arg *args) {
    gv_plan *plan = NULL;
    OK(gv_record_begin(test_stream) || gv_eval(source, args, VARIABLES) ||
       gv_record_end(test_stream, &plan) || gv_plan_run(plan));
    gv_plan_free(plan);
}

START_TEST(expressions) {
    int generated = 0;
    for (int trial = 0; trial < trials(_i == GV_JIT_ALWAYS && on_real_gpu() ? 60
                                       : _i == GV_JIT_ALWAYS                ? 240
                                                                            : 800);
         trial++) {
        shape whole = trial == 1 ? (shape){3, {5, 7, 36}} : any_test_shape();
        bool is_planned = trial % 3 == 0, has_single = false;
        shaped vectors[VARIABLES];
        gv_arg views[VARIABLES], packed[VARIABLES];
        for (int i = 0; i < VARIABLES; i++) {
            vectors[i] = new_shaped(variables[i].dtype,
                                    variables[i].is_assigned || trial == 1 ? whole : any_part_of(whole),
                                    is_planned ? ON_DEVICE : any_home());
            views[i] = gv_arg_vec(variables[i].name, vectors[i].view);
            packed[i] = gv_arg_vec(variables[i].name, packed_copy(&vectors[i], whole));
            has_single |= count_in(vectors[i].shape) == 1;
        }
        gv_set_jit(GV_JIT_NEVER);
        OK(gv_eval(source, packed, VARIABLES));
        /* Each choice of single values would be kernels of its own. */
        if (!has_single || (!is_emulated() && trial % 20 == 1)) gv_set_jit((gv_jit_mode)_i);
        if (is_planned)
            run_planned(views);
        else
            OK(gv_eval(source, views, VARIABLES));
        generated += gv_last_bodies() == GV_BODY_GENERATED;
        for (int i = 0; variables[i].is_assigned; i++)
            expect_contents(&vectors[i], packed[i].as.ptr, variables[i].name, trial);
        free_test_objects();
    }
    ck_assert((generated > 0) == (_i == GV_JIT_ALWAYS));
}
END_TEST

START_TEST(reductions_and_sequences_follow_logical_order) {
    gv_set_jit(GV_JIT_NEVER);
    for (int trial = 0; trial < trials(400); trial++) {
        shape whole = any_test_shape();
        gv_dtype dtype = (gv_dtype)(GV_F16 + random_below(4));
        shaped x = new_shaped(dtype, whole, any_home()), y = new_shaped(dtype, whole, any_home());
        gv_vec *pairs[2][2] = {{x.view, y.view}, {packed_copy(&x, whole), packed_copy(&y, whole)}};
        double results[2][3];
        size_t places[2] = {0};
        for (int i = 0; i < 2; i++) {
            gv_vec *a = pairs[i][0], *b = pairs[i][1];
            OK(gv_sum(&results[i][0], a) || gv_dot(&results[i][1], a, b) || gv_var(&results[i][2], a, 0) ||
               (count_in(whole) && gv_argmax(&places[i], b)) || gv_normal(a, 5) || gv_linspace(b, -1, 1));
        }
        for (int i = 0; i < 3; i++)
            EXPECT(same_value((long double)results[0][i], (long double)results[1][i]), "trial %d", trial);
        EXPECT(places[0] == places[1], "trial %d", trial);
        expect_contents(&x, pairs[1][0], "normal", trial);
        expect_contents(&y, pairs[1][1], "linspace", trial);
        free_test_objects();
    }
}
END_TEST

static void expect_outer_sum(gv_vec *y, size_t rows, size_t columns) {
    const uint32_t *got = downloaded(y);
    for (size_t i = 0; i < rows * columns; i++)
        EXPECT(got[i] == i / columns + i % columns, "element %zu is %u", i, got[i]);
}

/* On the host they take several chunks, none of which starts a row. */
START_TEST(many_rows_on_the_device_and_on_the_host) {
    gv_set_jit((gv_jit_mode)_i);
    size_t rows = 65537, columns = wants_short_vectors() ? 3 : 301;
    gv_vec *a = counting(GV_U32, GV_SHAPE(rows, 1)), *b = counting(GV_U32, GV_SHAPE(columns));
    for (home where = ON_DEVICE; where < HOMES; where++) {
        gv_vec *flat = vector_in(where, GV_U32, rows * columns, scratch(rows * columns * sizeof(uint32_t))),
               *y = transposed(reshaped(flat, GV_SHAPE(columns, rows)));
        OK(GV_EVAL("y += a + b", y, a, b));
        expect_outer_sum(y, rows, columns);
    }
}
END_TEST

START_TEST(eight_axes_of_which_none_collapse) {
    gv_set_jit((gv_jit_mode)_i);
    gv_vec *x = transposed(counting(GV_I32, GV_SHAPE(2, 2, 2, 2, 2, 2, 2, 2))),
           *y = counting(GV_I32, GV_SHAPE(2, 2, 2, 2, 2, 2, 2, 2));
    OK(GV_EVAL("y = x * 1000 + index()", x, y));
    const int32_t *got = downloaded(y);
    for (int i = 0; i < 256; i++) {
        int reversed = 0;
        for (int bit = 0; bit < 8; bit++) reversed |= (i >> bit & 1) << (7 - bit);
        ck_assert_int_eq(got[i], reversed * 1000 + i);
    }
}
END_TEST

/* The interpreter has to spill its values, and to keep its code in device memory. */
START_TEST(a_long_expression) {
    enum { TERMS = 100 };
    char *text = scratch((size_t)TERMS * 40), *end = text;
    for (int i = 0; i < TERMS; i++) end += sprintf(end, "t%d = a + %d;", i, i);
    end = stpcpy(end, "y = b");
    for (int i = 0; i < 2 * TERMS; i++) end += sprintf(end, i < TERMS ? "+t%d" : "-t%d", i % TERMS);
    stpcpy(end, " + a + y");
    gv_set_jit(GV_JIT_NEVER);
    gv_vec *a = counting(GV_U32, GV_SHAPE(70, 1)), *b = counting(GV_U32, GV_SHAPE(33)),
           *y = transposed(counting(GV_U32, GV_SHAPE(33, 70)));
    OK(gv_fill(y, 0) || GV_EVAL(text, y, a, b));
    expect_outer_sum(y, 70, 33);
}
END_TEST

START_TEST(a_named_op_reads_before_it_writes) {
    gv_vec *m = reshaped(VECTOR(GV_F32, 1, 2, 3, 4), GV_SHAPE(2, 2));
    OK(gv_scale(m, transposed(m), 2));
    HOLDS(m, 2, 6, 4, 8);
    OK(gv_sub(m, m, axis_slice_of(m, 0, 0, 1, 1)));
    HOLDS(m, 0, 0, 2, 2);
}
END_TEST

START_TEST(an_expression_takes_separate_blocks_of_one_vector) {
    gv_vec *m = counting(GV_I32, GV_SHAPE(2, 4)), *y = axis_slice_of(m, 1, 0, 2, 1),
           *x = axis_slice_of(m, 1, 2, 2, 1);
    OK(GV_EVAL("y += x", y, x));
    HOLDS(m, 2, 4, 2, 3, 10, 12, 6, 7);
    FAILS(GV_EVAL("y += x", y, gv_arg_vec("x", transposed(y))), GV_ERR_OVERLAP, "y is assigned", "with x");
    FAILS(GV_EVAL("y += x", y, gv_arg_vec("x", axis_slice_of(m, 1, 1, 2, 1))), GV_ERR_OVERLAP, "with x");
}
END_TEST

START_TEST(one_vector_is_a_row_and_a_column_of_one_call) {
    gv_vec *row = VECTOR(GV_F32, 1, 2, 4), *column = reshaped(row, GV_SHAPE(3, 1));
    double total;
    OK(GV_EVAL("total = sum(abs(row - column))", row, column, &total));
    ck_assert(total == 2 * (1 + 3 + 2));
}
END_TEST

START_TEST(axes_of_length_0_and_1) {
    gv_vec *column = counting(GV_F32, GV_SHAPE(3, 1)), *none = counting(GV_F32, GV_SHAPE(1, 0)),
           *y = counting(GV_F32, GV_SHAPE(3, 0)), *flat = new_vector(GV_F32, 3);
    double total = 1;
    OK(gv_add(y, column, none) || GV_EVAL("y = column + none; total = sum(y)", y, column, none, &total));
    ck_assert(total == 0);
    FAILS(gv_add(y, counting(GV_F32, GV_SHAPE(3, 2)), y), GV_ERR_LENGTH, "(3, 2)", "(3, 0)");
    FAILS(gv_max(&total, y), GV_ERR_LENGTH, "at least one");
    gv_vec *row = counting(GV_F32, GV_SHAPE(1, 1, 3));
    OK(gv_copy(flat, row) || GV_EVAL("flat += row", flat, row));
    HOLDS(flat, 0, 2, 4);
}
END_TEST

START_TEST(shapes_that_do_not_fit_are_named_and_nothing_changes) {
    gv_vec *m = counting(GV_F32, GV_SHAPE(2, 3)), *t = counting(GV_F32, GV_SHAPE(3, 2)),
           *row = counting(GV_F32, GV_SHAPE(3)), *flat = counting(GV_F32, GV_SHAPE(6));
    double r = -1;
    FAILS(gv_add(m, m, t), GV_ERR_LENGTH, "(3, 2)", "(2, 3)");
    FAILS(gv_add(row, m, row), GV_ERR_LENGTH, "(2, 3)", "(3,)");
    FAILS(gv_copy(m, flat), GV_ERR_LENGTH, "(6,)", "(2, 3)");
    FAILS(gv_dot(&r, m, row), GV_ERR_LENGTH, "(3,)", "(2, 3)");
    FAILS(GV_EVAL("m = row + t", m, row, t), GV_ERR_LENGTH, "row has shape (3,)", "t has shape (3, 2)");
    FAILS(GV_EVAL("m = row + ", m, row, t), GV_ERR_SYNTAX, "^");
    FAILS(GV_EVAL("row = m", m, row), GV_ERR_LENGTH, "(3,)", "(2, 3)", "^");
    FAILS(GV_EVAL("m = index()", m, gv_arg_range(test_stream, 6)), GV_ERR_LENGTH, "(2, 3)", "(6,)");
    FAILS(GV_EVAL("r = dot(m, m)", m, &r), GV_ERR_LENGTH, "(2, 3)", "sum(a*b)", "^");
    FAILS(GV_EVAL("m = row + index()", m, row), GV_ERR_LENGTH, "(3,)", "(2, 3)", "^");
    HOLDS(m, 0, 1, 2, 3, 4, 5);
    HOLDS(row, 0, 1, 2);
    ck_assert(r == -1);
}
END_TEST

START_TEST(a_broadcast_whose_indices_would_overflow_is_refused) {
    gv_vec *one = VECTOR(GV_U8, 1), *a;
    double r;
    OK(gv_vec_strided(&a, one, 0, GV_SHAPE((size_t)1 << 40, 1), (ptrdiff_t[]){0, 0}));
    FAILS(GV_EVAL("r = sum(a*b)", a, gv_arg_vec("b", transposed(kept(a))), &r), GV_ERR_LIMIT,
          "(1099511627776, 1099511627776)");
}
END_TEST

START_TEST(a_new_shape_of_the_same_class_compiles_nothing) {
    gv_set_jit((gv_jit_mode)_i);
    static const char bias[] = "y = y * 2 + b";
    OK(GV_PREPARE(bias, gv_arg_vec("y", counting(GV_F32, GV_SHAPE(5, 7))),
                  gv_arg_vec("b", new_vector(GV_F32, 7))));
    gv_vec *y = counting(GV_F32, GV_SHAPE(2, 2, 2)), *b = VECTOR(GV_F32, 10, 20);
    size_t compiled = gv_compile_count();
    OK(GV_EVAL(bias, y, b));
    ck_assert_uint_eq(gv_compile_count(), compiled);
    if (_i == GV_JIT_ALWAYS && !fuses_by_default()) ck_assert_uint_eq(gv_last_bodies(), GV_BODY_GENERATED);
    HOLDS(y, 10, 22, 14, 26, 18, 30, 22, 34);
}
END_TEST

void add_broadcast_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, emulate_lazily, NULL);
    tcase_add_test(tests, named_ops);
    add_test_for_each_kernel_kind(tests, expressions);
    tcase_add_test(tests, reductions_and_sequences_follow_logical_order);
    add_test_for_each_kernel_kind(tests, many_rows_on_the_device_and_on_the_host);
    add_test_for_each_kernel_kind(tests, eight_axes_of_which_none_collapse);
    tcase_add_test(tests, a_long_expression);
    tcase_add_test(tests, a_named_op_reads_before_it_writes);
    tcase_add_test(tests, an_expression_takes_separate_blocks_of_one_vector);
    tcase_add_test(tests, one_vector_is_a_row_and_a_column_of_one_call);
    tcase_add_test(tests, axes_of_length_0_and_1);
    tcase_add_test(tests, shapes_that_do_not_fit_are_named_and_nothing_changes);
    tcase_add_test(tests, a_broadcast_whose_indices_would_overflow_is_refused);
    add_test_for_each_kernel_kind(tests, a_new_shape_of_the_same_class_compiles_nothing);
}
