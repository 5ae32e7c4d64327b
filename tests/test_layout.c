/* Results must not depend on where elements lie: every length, alignment, stride and overlap. */
#include "support/guarded.h"
#include "support/numbers.h"

typedef enum { ADD, SUB, MUL, DIV, SCALE, AXPY, FILL, COPY, OPERATION_COUNT } operation;

static const gv_dtype dtypes[] = {GV_F32, GV_F64};
static const double alpha = 3;

static gv_status perform(operation op, gv_vec *out, const gv_vec *a, const gv_vec *b) {
    switch (op) {
    case ADD: return gv_add(out, a, b);
    case SUB: return gv_sub(out, a, b);
    case MUL: return gv_mul(out, a, b);
    case DIV: return gv_div(out, a, b);
    case SCALE: return gv_scale(out, a, alpha);
    case AXPY: return gv_axpy(out, alpha, a);
    case FILL: return gv_fill(out, alpha);
    default: return gv_copy(out, a);
    }
}

/* An f32 operation done in double and then rounded is still correctly rounded. */
static long double expected(operation op, gv_dtype dtype, double out, double a, double b) {
    double product = (double)rounded_to(dtype, (long double)(alpha * a));
    const double results[] = {a + b, a - b, a * b, a / b, product, product + out, alpha, a};
    return rounded_to(dtype, (long double)results[op]);
}

static double element(const guarded *vector, size_t index) {
    return (double)read_element(gv_vec_dtype(vector->view), vector->values,
                                gv_vec_length(vector->view) == 1 ? 0 : index);
}

static void check_operands(operation op, const guarded *out, const guarded *a, const guarded *b) {
    gv_dtype dtype = gv_vec_dtype(out->view);
    size_t n = gv_vec_length(out->view);
    OK(perform(op, out->view, a->view, b->view));
    const void *results = guarded_contents(out);
    for (size_t i = 0; i < n; i++) {
        long double got = read_element(dtype, results, i),
                    want = expected(op, dtype, element(out, i), element(a, i), element(b, i));
        EXPECT(
            same_value(got, want),
            "operation %d, %s, n = %zu, starts %zu %zu %zu, steps %td %td %td: element %zu is %Lg, not %Lg",
            op, gv_dtype_name(dtype), n, out->start, a->start, b->start, out->step, a->step, b->step, i, got,
            want);
    }
}

static void check_layout(operation op, gv_dtype dtype, size_t n, placement out_at, placement a_at,
                         placement b_at) {
    guarded out = new_guarded(dtype, n, out_at, NULL), a = new_guarded(dtype, n, a_at, NULL),
            b = new_guarded(dtype, n, b_at, NULL);
    check_operands(op, &out, &a, &b);
    free_test_objects();
}

static operation any_operation(void) {
    return (operation)random_below(OPERATION_COUNT);
}

static placement any_placement(void) {
    static const ptrdiff_t steps[] = {1, 1, 1, -1, 2, -2, 3, 17};
    return (placement){random_below(40), steps[random_below(COUNT_OF(steps))]};
}

START_TEST(each_operand_at_each_offset) {
    for (size_t n = 0; n <= 65; n++) {
        for (size_t offset = 0; offset < 16; offset++) {
            placement at[3] = {{0, 1}, {0, 1}, {0, 1}};
            for (int moved = 0; moved < 3; moved++) {
                at[moved].offset = offset;
                check_layout(ADD, dtypes[_i], n, at[0], at[1], at[2]);
                at[moved].offset = random_below(2) * offset;
            }
        }
    }
}
END_TEST

START_TEST(lengths_around_tile_and_task_boundaries) {
    for (size_t power = 128; power <= 1 << 18; power *= 2) {
        for (size_t n = power - 1; n <= power + 1; n++) {
            placement aligned = {0, 1};
            for (int op = 0; op < OPERATION_COUNT && power <= 4096; op++)
                check_layout((operation)op, dtypes[_i], n, aligned, aligned, aligned);
            check_layout(any_operation(), dtypes[_i], n, (placement){random_below(16), 1},
                         (placement){random_below(16), 1}, aligned);
        }
    }
}
END_TEST

START_TEST(any_steps) {
    for (int trial = 0; trial < 200; trial++)
        check_layout(any_operation(), dtypes[_i], random_below(trial % 50 ? 3000 : 200000), any_placement(),
                     any_placement(), any_placement());
}
END_TEST

START_TEST(length_one_broadcasts) {
    for (int trial = 0; trial < 100; trial++) {
        size_t n = trial == 0 ? 0 : random_below(5000);
        guarded out = new_guarded(dtypes[_i], n, any_placement(), NULL);
        guarded a = new_guarded(dtypes[_i], random_below(2) ? n : 1, any_placement(), NULL);
        guarded b = new_guarded(dtypes[_i], random_below(2) ? n : 1, any_placement(), NULL);
        check_operands(any_operation(), &out, &a, &b);
    }
}
END_TEST

START_TEST(output_is_an_input) {
    for (int trial = 0; trial < 100; trial++) {
        size_t n = random_below(5000);
        guarded out = new_guarded(dtypes[_i], n, any_placement(), NULL),
                other = new_guarded(dtypes[_i], n, any_placement(), NULL);
        check_operands(any_operation(), &out, random_below(2) ? &out : &other,
                       random_below(2) ? &out : &other);
    }
}
END_TEST

START_TEST(overlap_reads_inputs_first) {
    gv_vec *x = VECTOR(dtypes[_i], 1, 1, 1, 1, 1, 1, 1, 1), *tail = slice_of(x, 1, 7, 1);
    OK(gv_add(tail, tail, slice_of(x, 0, 7, 1)));
    HOLDS(x, 1, 2, 2, 2, 2, 2, 2, 2);

    gv_vec *y = VECTOR(dtypes[_i], 2, 4, 6, 8, 10);
    OK(gv_copy(y, slice_of(y, 4, 5, -1)));
    HOLDS(y, 10, 8, 6, 4, 2);
    OK(gv_sub(y, y, slice_of(y, 4, 1, 1)));
    HOLDS(y, 8, 6, 4, 2, 0);
}
END_TEST

START_TEST(long_overlap_reads_inputs_first) {
    enum { N = 300001 };
    guarded x = new_guarded(dtypes[_i], N, (placement){0, 1}, NULL);
    OK(gv_add(slice_of(x.view, 1, N - 1, 1), slice_of(x.view, 0, N - 1, 1),
              slice_of(x.view, N - 1, N - 1, -1)));
    const void *results = guarded_contents(&x);
    for (size_t i = 1; i < N; i++)
        EXPECT(read_element(dtypes[_i], results, i) ==
                   expected(ADD, dtypes[_i], 0, element(&x, i - 1), element(&x, N - i)),
               "element %zu", i);
}
END_TEST

/* Dependent launch and alternating direction must never let a call see its predecessor half done. */
START_TEST(a_chain_of_calls_stays_in_order) {
    enum { CALLS = 300 };
    for (size_t n = 1000; n < 3000000; n *= 12) {
        gv_vec *x = new_vector(GV_F32, n), *y = new_vector(GV_F32, n), *one = VECTOR(GV_F32, 1);
        gv_vec *x_reversed = slice_of(x, n - 1, n, -1);
        OK(gv_fill(x, 0));
        for (int i = 0; i < CALLS / 2; i++) {
            OK(gv_add(y, i % 2 ? x : x_reversed, one));
            OK(gv_add(x, y, one));
        }
        const float *results = downloaded(x);
        for (size_t i = 0; i < n; i++)
            EXPECT(results[i] == CALLS, "n = %zu: element %zu is %g", n, i, (double)results[i]);
    }
}
END_TEST

void add_layout_tests(TCase *tests) {
    const TTest *for_each_dtype[] = {each_operand_at_each_offset,
                                     lengths_around_tile_and_task_boundaries,
                                     any_steps,
                                     length_one_broadcasts,
                                     output_is_an_input,
                                     overlap_reads_inputs_first,
                                     long_overlap_reads_inputs_first};
    for (size_t i = 0; i < COUNT_OF(for_each_dtype); i++)
        tcase_add_loop_test(tests, for_each_dtype[i], 0, (int)COUNT_OF(dtypes));
    tcase_add_test(tests, a_chain_of_calls_stays_in_order);
}
