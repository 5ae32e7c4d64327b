/* Loops on each kernel kind, beside plain C and beside their bodies written out. */
#include <math.h>
#include <stdio.h>

#include "support/kernel_kinds.h"
#include "support/shaped.h"

enum { N = 1100 }; /* two tiles and a part of one */

static gv_vec *random_vector(size_t n, int seed) {
    gv_vec *x = new_vector(GV_F32, n);
    OK(GV_EVAL("x = uniformf(seed)", x, seed));
    return x;
}

START_TEST(each_element_leaves_by_itself) {
    gv_set_jit((gv_jit_mode)_i);
    enum { ROWS = 23, COLUMNS = 41, LIMIT = 60 };
    gv_vec *count = reshaped(new_vector(GV_I32, (size_t)ROWS * COLUMNS), GV_SHAPE(ROWS, COLUMNS));
    OK(GV_EVAL(
        "cr, ci = f32(index(count, axis=1)) / 16 - 2, f32(index(count, axis=0)) / 8 - 1; a, b, count = 0, 0, "
        "0\n"
        "for k in range(limit) { if (a*a + b*b > 4) break; a, b = a*a - b*b + cr, 2*a*b + ci; count += 1 }",
        count, gv_arg_int("limit", LIMIT)));
    ck_assert(!ran_the_wrong_kind() && gv_last_launches() == 1);
    const int32_t *got = downloaded(count);
    for (int row = 0; row < ROWS; row++) {
        for (int column = 0; column < COLUMNS; column++) {
            float a = 0, b = 0;
            int k = 0;
            for (; k < LIMIT && a * a + b * b <= 4; k++) {
                float next = a * a - b * b + ((float)column / 16 - 2);
                b = 2 * a * b + ((float)row / 8 - 1);
                a = next;
            }
            EXPECT(got[row * COLUMNS + column] == k, "(%d, %d) is not %d", row, column, k);
        }
    }
}
END_TEST

/* Beyond the vector's end a tile holds zeros, which would never reach 1. */
START_TEST(elements_that_do_not_exist_keep_no_loop_going) {
    gv_set_jit((gv_jit_mode)_i);
    gv_vec *n = slice_of(VECTOR(GV_I64, 0, 1, 27, 97, 6), 1, 4, 1),
           *steps = slice_of(new_vector(GV_I32, 5), 1, 4, 1);
    OK(GV_EVAL(
        "steps = 0; for k in range(10**12) { if (n == 1) break; n = n % 2 ? 3*n + 1 : n // 2; steps += 1 }",
        n, steps));
    HOLDS(steps, 0, 111, 118, 8);
}
END_TEST

START_TEST(one_element_may_run_far_longer_than_its_neighbours) {
    gv_set_jit((gv_jit_mode)_i);
    const long long far = is_emulated() || is_brief() ? 3000 : 1000000;
    gv_vec *stop = VECTOR(GV_I32, 1, 0, far, -5, 1), *y = new_vector(GV_I64, 5);
    OK(GV_EVAL("y = 7; for k in range(stop) { y += k + 1 }", y, stop));
    HOLDS(y, 8, 7, 7 + far * (far + 1) / 2.0L, 7, 8);
}
END_TEST

START_TEST(elements_that_leave_early_keep_their_values) {
    gv_set_jit((gv_jit_mode)_i);
    if (skips_case(false)) return;
    enum { LENGTH = 700 };
    gv_vec *y = new_vector(GV_I64, LENGTH), *table = counting(GV_I32, GV_SHAPE(LENGTH));
    OK(GV_EVAL("i = index(y); far = 9 - abs(i - 300) // 31; t = 5; y = 0\n"
               "for k in range(20) { before = 2 * i + k; if (k >= far) break; t = 7 + k\n"
               "    for j in range(abs(i - 333) < 40 ? 3 : 1) { y += table[i - j] }; y += before }\n"
               "y = 100 * y + t + far",
               y, table));
    const int64_t *got = downloaded(y);
    for (int i = 0; i < LENGTH; i++) {
        const int far = 9 - abs(i - 300) / 31, rounds = far > 0 ? far : 0,
                  inner = abs(i - 333) < 40 ? 3 * i - 3 : i;
        const int want =
            100 * (rounds * (inner + 2 * i) + rounds * (rounds - 1) / 2) + (rounds ? 6 + rounds : 5) + far;
        EXPECT(got[i] == want, "element %d is %lld, not %d", i, (long long)got[i], want);
    }
}
END_TEST

/* Here a thread has one element, where other kernels give it a whole word of them. */
START_TEST(narrow_elements_are_moved_one_at_a_time) {
    gv_set_jit((gv_jit_mode)_i);
    const gv_dtype dtypes[] = {GV_U8, GV_F8E4M3, GV_I16, GV_F16, GV_BF16};
    gv_vec *stop = new_vector(GV_I32, N);
    OK(GV_EVAL("stop = index() % 4", stop));
    for (size_t i = 0; i < COUNT_OF(dtypes); i++) {
        gv_vec *whole = new_vector(dtypes[i], N + 2), *y = slice_of(whole, 1, N, 1);
        OK(GV_EVAL("whole = index() % 7", whole));
        OK(GV_EVAL("for k in range(stop) { y += 2 }", y, stop));
        ck_assert(!ran_the_wrong_kind());
        gv_vec *wide = new_vector(GV_I32, N + 2);
        OK(GV_EVAL("wide = i32(whole)", wide, whole));
        const int32_t *got = downloaded(wide);
        for (int at = 0; at < N + 2; at++)
            EXPECT(got[at] == at % 7 + (at > 0 && at <= N ? (at - 1) % 4 * 2 : 0), "%s: element %d is %d",
                   gv_dtype_name(dtypes[i]), at, got[at]);
    }
}
END_TEST

START_TEST(a_finished_element_reports_no_bad_index) {
    gv_set_jit((gv_jit_mode)_i);
    gv_vec *start = VECTOR(GV_I32, 0, 3, 3, 4), *column = VECTOR(GV_I32, 0, 1, 2, 1),
           *value = VECTOR(GV_F32, 1, 2, 3, 4), *x = VECTOR(GV_F32, 1, 10, 100),
           *row = VECTOR(GV_I32, 0, 99, -1), *y = new_vector(GV_F32, 3);
    static const char product[] =
        "y = 0; for k in range(start[:-1], start[1:]) { y += value[k] * x[column[k]] * x[row] }";
    OK(GV_EVAL(product, y, start, column, value, x, row) || gv_sync(test_stream));
    HOLDS(y, 321, 0, 4000);
    OK(gv_fill(slice_of(start, 2, 1, 1), 4));
    gv_status status = GV_EVAL(product, y, start, column, value, x, row);
    FAILS(status ? status : gv_sync(test_stream), GV_ERR_INDEX, "index 99", "length 3");
    if (skips_case(false)) return;
    OK(GV_EVAL("for k in range(50) { if (k == size(x)) break; y[k] = x[k] + sum(x[k:k+1]) }", x, y) ||
       gv_sync(test_stream));
    HOLDS(y, 2, 20, 200);
    status = GV_EVAL("for k in range(2) { y[k:k+3] = k }", y);
    FAILS(status ? status : gv_sync(test_stream), GV_ERR_INDEX, "index 3", "length 3");
    HOLDS(y, 0, 1, 1);
}
END_TEST

START_TEST(a_step_of_0_on_the_device_runs_no_rounds) {
    gv_set_jit((gv_jit_mode)_i);
    if (skips_case(false)) return;
    gv_vec *step = VECTOR(GV_I8, 2, 0, -1), *y = VECTOR(GV_I32, 0, 0, 0);
    gv_status status = GV_EVAL("for k in range(0, 5, step) { y += 1 }", y, step);
    FAILS(status ? status : gv_sync(test_stream), GV_ERR_INDEX, "a step of range is 0");
    HOLDS(y, 3, 0, 0);
    status = GV_EVAL("for k in range(0, 5, step[1]) { y[1] += 1 }", y, step);
    FAILS(status ? status : gv_sync(test_stream), GV_ERR_INDEX, "a step of range is 0");
    HOLDS(y, 3, 0, 0);
}
END_TEST

START_TEST(draws_are_those_of_the_body_written_out) {
    gv_set_jit((gv_jit_mode)_i);
    if (skips_case(false)) return;
    gv_vec *s = random_vector(N, 1), *want = random_vector(N, 1);
    OK(GV_EVAL("for k in range(3) { s *= exp(0.1 * normalf(5, index() + k*size(s))) }", s));
    for (int k = 0; k < 3; k++)
        OK(GV_EVAL("s *= exp(0.1 * normalf(5, index() + k*size(s)))", gv_arg_vec("s", want), k));
    ck_assert(same_bits(s, want));
}
END_TEST

/* More than the interpreter has slots for, in f64, and some of them in an inner loop. */
START_TEST(many_values_are_carried) {
    gv_set_jit((gv_jit_mode)_i);
    if (skips_case(false)) return;
    enum { VALUES = 24, ROUNDS = 3 };
    char *source = scratch(4096), *end = source;
    for (int i = 0; i < VALUES; i++) end += sprintf(end, "t%d = x + %d; ", i, i);
    end += sprintf(end, "for k in range(%d) { if (k > x) break; ", ROUNDS);
    for (int i = 0; i < VALUES; i++)
        end += sprintf(end, "%st%d = t%d * 0.5 + t%d; ", i == VALUES / 2 ? "for j in range(2) { " : "", i, i,
                       (i + 5) % VALUES);
    end += sprintf(end, "} }; x = 0");
    for (int i = 0; i < VALUES; i++) end += sprintf(end, " + t%d", i);
    gv_vec *x = VECTOR(GV_F64, -1, 0, 1, 9);
    double *want = downloaded(x);
    OK(GV_EVAL(source, x));
    for (int element = 0; element < 4; element++) {
        double t[VALUES], total = 0;
        for (int i = 0; i < VALUES; i++) t[i] = want[element] + i;
        for (int k = 0; k < ROUNDS && k <= want[element]; k++)
            for (int step = 0; step < VALUES * 3 / 2; step++) {
                int i = step < VALUES ? step : step - VALUES / 2;
                t[i] = t[i] * 0.5 + t[(i + 5) % VALUES];
            }
        for (int i = 0; i < VALUES; i++) total += t[i];
        ck_assert(element_at(x, (size_t)element) == (long double)total);
    }
}
END_TEST

/* From some count on, the interpreter spills carried values while its slots would fit several warps. */
START_TEST(spilled_values_stay_in_their_memory) {
    gv_set_jit(GV_JIT_NEVER);
    for (int values = 1; values < 10; values++) {
        char *source = scratch(1024), *end = source;
        for (int i = 0; i < values; i++) end += sprintf(end, "t%d = x + x[0] * %d; ", i, i);
        end += sprintf(end, "for k in range(2) { for j in range(2) { ");
        for (int i = 0; i < values; i++) end += sprintf(end, "t%d *= 2; ", i);
        end += sprintf(end, "} }; x = 0");
        for (int i = 0; i < values; i++) end += sprintf(end, " + t%d", i);
        gv_vec *x;
        OK(gv_vec_create_shaped(&x, test_stream, GV_F64, GV_SHAPE(5, 600)) || gv_fill(x, 1) ||
           GV_EVAL(source, x));
        double least, greatest;
        OK(gv_min(&least, x) || gv_max(&greatest, x));
        ck_assert(least == 8 * values * (values + 1) && greatest == least);
        gv_vec_free(x);
        OK(gv_sync(test_stream));
    }
}
END_TEST

static const char solver[] = "p = r; rr = dot(r, r); rounds = 0\n"
                             "for k in range(limit) {\n"
                             "  q = 2.01*p - shift(p, 1) - shift(p, -1); alpha = rr / dot(p, q)\n"
                             "  x += alpha*p; r -= alpha*q; next = dot(r, r); rounds += 1\n"
                             "  if (next < 1e-3) break\n"
                             "  p = r + next/rr * p; rr = next\n"
                             "}";

static int solve_by_calls(gv_vec *x, gv_vec *r) {
    const gv_jit_mode mode = gv_get_jit();
    gv_vec *p = new_vector(GV_F32, gv_vec_length(x));
    double rr, next = 1;
    int rounds = 0;
    gv_set_jit(GV_JIT_NEVER);
    OK(GV_EVAL("p = r; rr = dot(r, r)", p, r, &rr));
    while (next >= 1e-3) {
        OK(GV_EVAL("q = 2.01*p - shift(p, 1) - shift(p, -1); alpha = rr / dot(p, q)\n"
                   "x += alpha*p; r -= alpha*q; next = dot(r, r); p = r + next/rr * p",
                   x, r, p, rr, &next));
        rr = next;
        rounds++;
    }
    gv_set_jit(mode);
    return rounds;
}

/* One block holds the first length, and not the second. */
START_TEST(a_solver_has_the_bits_of_its_rounds_as_calls) {
    gv_set_jit((gv_jit_mode)_i);
    for (size_t n = N; n < 10000 && !skips_case(n == N); n *= 9) {
        gv_vec *x = random_vector(n, 1), *r = random_vector(n, 2), *want = random_vector(n, 1),
               *rest = random_vector(n, 2), *rounds = VECTOR(GV_I32, -1);
        OK(GV_EVAL(solver, x, r, rounds, gv_arg_int("limit", 1000000)));
        ck_assert(!ran_the_wrong_kind());
        HOLDS(rounds, solve_by_calls(want, rest));
        ck_assert(same_bits(x, want));
        ck_assert(same_bits(r, rest));
    }
}
END_TEST

static const char *const repeated[] = {
    "for k in range(7) { x = 3.7 * x * (1 - x) }",
    "for k in range(7) { x[1:-1] = (x[:-2] + x[2:]) / 2 }",
    "for k in range(10**9) { x = x / 2 + mean(x) / 3; if (max(x) < 0.3) break; x[0] = 0.1 }",
};

START_TEST(plans_and_host_vectors_give_the_same_bits) {
    gv_set_jit((gv_jit_mode)_i);
    for (size_t i = 0; i < COUNT_OF(repeated); i++) {
        if (skips_case(i == 1)) continue;
        gv_vec *x = random_vector(N, 3), *want = random_vector(N, 3),
               *on_host = vector_in(PAGEABLE, GV_F32, N, downloaded(x));
        gv_plan *plan = NULL;
        OK(gv_record_begin(test_stream) || GV_EVAL(repeated[i], x) || gv_record_end(test_stream, &plan));
        for (int run = 0; run < 2; run++) {
            OK(gv_plan_run(plan) || GV_EVAL(repeated[i], gv_arg_vec("x", want)));
            OK(GV_EVAL(repeated[i], gv_arg_vec("x", on_host)));
            if (i == 0) ck_assert_uint_eq(gv_last_launches(), 1);
        }
        gv_plan_free(plan);
        ck_assert(same_bits(x, want));
        ck_assert(same_bits(on_host, want));
    }
}
END_TEST

START_TEST(a_new_bound_compiles_nothing) {
    gv_set_jit((gv_jit_mode)_i);
    if (skips_case(false)) return;
    gv_vec *x = VECTOR(GV_I32, 0, 100);
    static const char source[] =
        "for k in range(a, b, c) { x += k }; for k in range(a, b, c) { x = x[::-1] }";
    OK(GV_EVAL(source, x, gv_arg_int("a", 0), gv_arg_int("b", 0), gv_arg_int("c", 1)));
    const size_t before = gv_compile_count();
    OK(GV_EVAL(source, x, gv_arg_int("a", 1), gv_arg_int("b", 2), gv_arg_int("c", 1)));
    OK(GV_EVAL(source, x, gv_arg_int("a", 300), gv_arg_int("b", 0), gv_arg_int("c", -2)));
    HOLDS(x, 22751, 22651);
    ck_assert_uint_eq(gv_compile_count(), before);
}
END_TEST

typedef struct {
    size_t reports, done, total, cancel_after;
} watcher;

static int watch(size_t done, size_t total, void *user) {
    watcher *seen = user;
    EXPECT(done >= seen->done && done <= total, "%zu of %zu came after %zu", done, total, seen->done);
    double sum; /* the callback may use the loop's stream */
    gv_vec *other = VECTOR(GV_F64, 1, 2);
    OK(GV_EVAL("sum = sum(other / sum(other))", other, &sum));
    seen->done = done;
    seen->total = total;
    return ++seen->reports == seen->cancel_after;
}

static const char *const endless[] = {
    "for k in range(10**12) { x += 1 }",
    "for k in range(10**12) { if (x < 0) break; x += 1 }",
    "for k in range(2) { if (x < 0) break; for j in range(10**12) { x += 1 } }",
    "s = sum(x); for k in range(10**12) { x = x[::-1] + 1 + s }",
};

START_TEST(a_long_loop_can_be_cancelled) {
    gv_set_jit((gv_jit_mode)_i);
    for (size_t i = 0; i < COUNT_OF(endless) && !skips_case(false); i++) {
        gv_vec *x = VECTOR(GV_F64, 0, 0, 0);
        gv_plan *plan = NULL;
        watcher seen = {.cancel_after = 3};
        OK(gv_stream_set_progress(test_stream, watch, &seen));
        if (i == 1)
            OK(gv_record_begin(test_stream) || GV_EVAL(endless[i], x) || gv_record_end(test_stream, &plan));
        FAILS(plan ? gv_plan_run(plan) : GV_EVAL(endless[i], x), GV_ERR_CANCELLED, "rounds");
        gv_plan_free(plan);
        OK(gv_stream_set_progress(test_stream, NULL, NULL));
        ck_assert(seen.reports == 3 && seen.total == (i == 2 ? 2 : 1000000000000));
        ck_assert(element_at(x, 2) > 0 &&
                  (i == 2 || fabsl(element_at(x, 2) - seen.done) <= seen.done / 1e3L));
    }
}
END_TEST

/* Each launch takes up the rounds and the mask where the last left them. */
START_TEST(a_loop_in_several_launches_gives_the_same) {
    gv_set_jit((gv_jit_mode)_i);
    if (skips_case(false)) return;
    const long long limit = on_gpu() ? 150001 : 400001;
    gv_vec *stop = VECTOR(GV_I64, 0, 17, 100000, 1000000), *y = new_vector(GV_I64, 4);
    watcher seen = {0};
    OK(gv_stream_set_progress(test_stream, watch, &seen));
    OK(GV_EVAL("y = 0; for k in range(limit) { y += k; if (k >= stop) break; y += 1 }", y, stop, limit));
    ck_assert_uint_gt(gv_last_launches(), 6);
    ck_assert(seen.done == (size_t)limit && seen.total == seen.done);
    OK(gv_stream_set_progress(test_stream, NULL, NULL));
    HOLDS(y, 0, 170, 100000 * 100003.0L / 2, limit * (limit + 1.0L) / 2);
}
END_TEST

void add_loops_tests(TCase *tests) {
    add_test_for_each_kernel_kind(tests, each_element_leaves_by_itself);
    add_test_for_each_kernel_kind(tests, elements_that_do_not_exist_keep_no_loop_going);
    add_test_for_each_kernel_kind(tests, one_element_may_run_far_longer_than_its_neighbours);
    add_test_for_each_kernel_kind(tests, elements_that_leave_early_keep_their_values);
    add_test_for_each_kernel_kind(tests, narrow_elements_are_moved_one_at_a_time);
    add_test_for_each_kernel_kind(tests, a_finished_element_reports_no_bad_index);
    add_test_for_each_kernel_kind(tests, a_step_of_0_on_the_device_runs_no_rounds);
    add_test_for_each_kernel_kind(tests, draws_are_those_of_the_body_written_out);
    add_test_for_each_kernel_kind(tests, many_values_are_carried);
    tcase_add_test(tests, spilled_values_stay_in_their_memory);
    add_test_for_each_kernel_kind(tests, a_solver_has_the_bits_of_its_rounds_as_calls);
    add_test_for_each_kernel_kind(tests, plans_and_host_vectors_give_the_same_bits);
    add_test_for_each_kernel_kind(tests, a_new_bound_compiles_nothing);
    if (is_brief()) return; /* the rest run too many rounds for racecheck to finish */
    add_test_for_each_kernel_kind(tests, a_long_loop_can_be_cancelled);
    add_test_for_each_kernel_kind(tests, a_loop_in_several_launches_gives_the_same);
}
