/* Results must not depend on where elements lie: every length, alignment, stride and overlap. */
#include "base/uncached.h"
#include "support/guarded.h"
#include "support/numbers.h"
#include "support/reference.h"

typedef enum { ADD, SUB, MUL, MAXIMUM, SCALE, AXPY, FILL, COPY, OPERATION_COUNT } operation;

/* Each size, with a direct kernel and without. */
static const gv_dtype dtypes[] = {GV_F32, GV_F64, GV_F16, GV_U8, GV_I8, GV_I16, GV_U32, GV_I64};
static const double alpha = 4; /* its products are exact, so the references below can be chained */

static gv_status perform(operation op, gv_vec *out, const gv_vec *a, const gv_vec *b) {
    switch (op) {
    case ADD: return gv_add(out, a, b);
    case SUB: return gv_sub(out, a, b);
    case MUL: return gv_mul(out, a, b);
    case MAXIMUM: return gv_maximum(out, a, b);
    case SCALE: return gv_scale(out, a, alpha);
    case AXPY: return gv_axpy(out, alpha, a);
    case FILL: return gv_fill(out, alpha);
    default: return gv_copy(out, a);
    }
}

static long double expected(operation op, gv_dtype dtype, long double out, long double a, long double b) {
    static const reference_op *references[MAXIMUM + 1];
    static const char *const names[] = {"add", "sub", "mul", "maximum"};
    for (int i = 0; i <= MAXIMUM && !references[i]; i++) references[i] = find_op(names[i]);
    if (op >= FILL) return op == FILL ? (long double)alpha : a;
    if (op <= MAXIMUM) return reference_result(references[op], dtype, (long double[]){a, b, 0});
    long double scaled = reference_result(references[MUL], dtype, (long double[]){a, (long double)alpha, 0});
    return op == SCALE ? scaled : reference_result(references[ADD], dtype, (long double[]){scaled, out, 0});
}

static long double element(const guarded *vector, size_t index) {
    return read_element(gv_vec_dtype(vector->view), vector->values,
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
    return (placement){random_below(40), steps[random_below(COUNT_OF(steps))], ON_DEVICE};
}

START_TEST(each_operand_at_each_offset) {
    for (size_t n = 0; n <= 65; n += is_brief() ? 32 : 1) {
        for (size_t offset = 0; offset < 16; offset += is_brief() ? 5 : 1) {
            placement at[3] = {{0, 1, ON_DEVICE}, {0, 1, ON_DEVICE}, {0, 1, ON_DEVICE}};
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
    for (size_t power = 128; power <= 1 << 18; power *= is_brief() ? 8 : 2) {
        for (size_t n = power - 1; n <= power + 1; n++) {
            placement aligned = {0, 1, ON_DEVICE};
            for (int op = 0; op < OPERATION_COUNT && power <= 4096; op++)
                check_layout((operation)op, dtypes[_i], n, aligned, aligned, aligned);
            check_layout(any_operation(), dtypes[_i], n, (placement){random_below(16), 1, ON_DEVICE},
                         (placement){random_below(16), 1, ON_DEVICE}, aligned);
        }
    }
}
END_TEST

START_TEST(any_steps) {
    for (int trial = 0; trial < (is_brief() ? 20 : 200); trial++)
        check_layout(any_operation(), dtypes[_i], random_below(trial % 50 ? 3000 : 200000), any_placement(),
                     any_placement(), any_placement());
}
END_TEST

START_TEST(length_one_broadcasts) {
    for (int trial = 0; trial < (is_brief() ? 10 : 100); trial++) {
        size_t n = trial == 0 ? 0 : random_below(5000);
        guarded out = new_guarded(dtypes[_i], n, any_placement(), NULL);
        guarded a = new_guarded(dtypes[_i], random_below(2) ? n : 1, any_placement(), NULL);
        guarded b = new_guarded(dtypes[_i], random_below(2) ? n : 1, any_placement(), NULL);
        check_operands(any_operation(), &out, &a, &b);
    }
}
END_TEST

START_TEST(output_is_an_input) {
    for (int trial = 0; trial < (is_brief() ? 10 : 100); trial++) {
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
    guarded x = new_guarded(dtypes[_i], N, (placement){0, 1, ON_DEVICE}, NULL);
    OK(gv_add(slice_of(x.view, 1, N - 1, 1), slice_of(x.view, 0, N - 1, 1),
              slice_of(x.view, N - 1, N - 1, -1)));
    const void *results = guarded_contents(&x);
    for (size_t i = 1; i < N; i++)
        EXPECT(read_element(dtypes[_i], results, i) ==
                   expected(ADD, dtypes[_i], 0, element(&x, i - 1), element(&x, N - i)),
               "element %zu", i);
}
END_TEST

/* Every op's kernel, and every conversion, must give the bits of an aligned run in each of its ways to load.
 */
static void check_against_aligned(const reference_op *op, gv_dtype from, gv_dtype to) {
    size_t n = 4096 + random_below(1200), size = gv_dtype_size(to);
    gv_vec *aligned[3], *moved[3], *want = new_vector(to, n);
    for (int i = 0; i < (op ? op->arity : 1); i++) {
        guarded argument = new_guarded(op ? argument_dtype(op, i, from) : from, n, any_placement(), NULL);
        moved[i] = argument.view;
        aligned[i] = vector_from(gv_vec_dtype(moved[i]), n, argument.values);
    }
    guarded out = new_guarded(to, n, any_placement(), NULL);
    OK(op ? call_op(op, want, aligned) : gv_copy(want, aligned[0]));
    OK(op ? call_op(op, out.view, moved) : gv_copy(out.view, moved[0]));
    EXPECT(memcmp(guarded_contents(&out), downloaded(want), n * size) == 0, "%s from %s to %s",
           op ? op->name : "copy", gv_dtype_name(from), gv_dtype_name(to));
    free_test_objects();
}

START_TEST(no_result_depends_on_its_position) {
    gv_dtype dtype = (gv_dtype)_i;
    for (const reference_op *op = reference_ops; op < reference_ops + reference_op_count; op++)
        if (op_accepts(op, dtype)) check_against_aligned(op, dtype, op->gives_bool ? GV_BOOL : dtype);
    for (gv_dtype to = GV_BOOL; to <= GV_F64; to++) check_against_aligned(NULL, dtype, to);
}
END_TEST

/* Dependent launch and alternating direction must never let a call see its predecessor half done. */
START_TEST(a_chain_of_calls_stays_in_order) {
    const int calls = is_brief() ? 20 : 300;
    for (size_t n = 1000; n < (wants_short_vectors() ? 20000U : 3000000U); n *= 12) {
        gv_vec *x = new_vector(GV_F32, n), *y = new_vector(GV_F32, n), *one = VECTOR(GV_F32, 1);
        gv_vec *x_reversed = slice_of(x, n - 1, n, -1);
        OK(gv_fill(x, 0));
        for (int i = 0; i < calls / 2; i++) {
            OK(gv_add(y, i % 2 ? x : x_reversed, one));
            OK(gv_add(x, y, one));
        }
        const float *results = downloaded(x);
        for (size_t i = 0; i < n; i++)
            EXPECT(results[i] == (float)calls, "n = %zu: element %zu is %g", n, i, (double)results[i]);
    }
}
END_TEST

/* A long vector may be looked up in a table, where a misaligned one is computed. */
START_TEST(every_16_bit_float_gives_the_same_bits_in_a_long_vector) {
    enum { ALL = 1 << 16 };
    gv_dtype dtype = _i ? GV_BF16 : GV_F16;
    size_t n = (on_real_gpu() ? (is_brief() ? 270 : 600) : 5) * (size_t)ALL + 8805;
    uint16_t *bits = scratch(n * sizeof *bits), *got = scratch((n + 1) * sizeof *got),
             *want = scratch(ALL * sizeof *want);
    for (size_t i = 0; i < n; i++) bits[i] = (uint16_t)(i * 40503);
    gv_vec *x = vector_from(dtype, n, bits), *few = slice_of(x, 0, ALL, 1), *whole = new_vector(dtype, n + 1),
           *y = slice_of(whole, 0, n, 1), *misaligned = slice_of(whole, 1, ALL, 1);
    for (const reference_op *op = reference_ops; op < reference_ops + reference_op_count; op++) {
        if (!op->unary || op->exact || op->gives_bool || (is_brief() && op->unary != gv_gelu)) continue;
        OK(op->unary(misaligned, few) || gv_download(want, misaligned, ALL) || gv_fill(whole, 0) ||
           gv_copy(y, x));
        OK(op->unary(y, random_below(2) ? x : y) || gv_download(got, whole, n + 1));
        for (size_t i = 0; i < n; i++)
            EXPECT(got[i] == want[i % ALL] ||
                       same_value(read_element(dtype, got, i), read_element(dtype, want, i % ALL)),
                   "%s of %#x is %#x, not %#x", op->name, bits[i], got[i], want[i % ALL]);
        ck_assert_int_eq(got[n], 0);
    }
}
END_TEST

/* On the CPU its stores go past the cache, unless it starts inside a cache line. */
START_TEST(an_output_too_big_to_cache_is_whole) {
    size_t n = GVI_TOO_BIG_TO_CACHE / sizeof(float) + 1153, start = _i ? 1 : 16;
    gv_vec *x = new_vector(GV_F32, n), *wide = new_vector(GV_F64, n), *whole = new_vector(GV_F32, n + 32),
           *y = slice_of(whole, start, n, 1);
    OK(gv_arange(x, 0, 1) || gv_fill(whole, -1) || gv_add(y, x, x));
    OK(GV_EVAL("wide = f64(y) * 3 + 1; x = y - x - 2", wide, x, y));
    const float *around = downloaded(whole), *updated = downloaded(x);
    const double *widened = downloaded(wide);
    for (size_t i = 0; i < n; i++)
        EXPECT(around[start + i] == 2 * (float)i && widened[i] == 6 * (double)i + 1 &&
                   updated[i] == (float)i - 2,
               "element %zu", i);
    ck_assert(around[start - 1] == -1 && around[start + n] == -1);
}
END_TEST

void add_layout_tests(TCase *tests) {
    if (!on_gpu()) tcase_add_loop_test(tests, an_output_too_big_to_cache_is_whole, 0, 2);
    tcase_add_loop_test(tests, every_16_bit_float_gives_the_same_bits_in_a_long_vector, 0, 2);
    const TTest *for_each_dtype[] = {each_operand_at_each_offset,
                                     lengths_around_tile_and_task_boundaries,
                                     any_steps,
                                     length_one_broadcasts,
                                     output_is_an_input,
                                     overlap_reads_inputs_first,
                                     long_overlap_reads_inputs_first};
    for (size_t i = 0; i < COUNT_OF(for_each_dtype); i++)
        tcase_add_loop_test(tests, for_each_dtype[i], 0, (int)COUNT_OF(dtypes));
    tcase_add_loop_test(tests, no_result_depends_on_its_position, GV_BOOL, GV_F64 + 1);
    tcase_add_test(tests, a_chain_of_calls_stays_in_order);
}
