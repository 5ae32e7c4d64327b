/* Passes that may take a row through all of them at once give the bits of each row done alone. */
#include "support/by_rows.h"
#include "support/kernel_kinds.h"

static void check_rows(const row_program *program, gv_dtype dtype, size_t n, arrangement how) {
    check_by_rows(program, (row_case){.dtype = dtype, {2, {rows_for(n), n}}, 2, how});
}

START_TEST(softmax_at_each_length) {
    gv_set_jit((gv_jit_mode)_i);
    for (size_t i = 0; i < row_length_count; i++) {
        size_t n = row_lengths[i];
        if (!skips_case(n == 33 || n == 4096 || n == 50257)) check_rows(&softmax_by_rows, GV_F32, n, PACKED);
    }
}
END_TEST

START_TEST(layer_norm_at_each_length) {
    gv_set_jit((gv_jit_mode)_i);
    for (size_t i = 0; i < row_length_count; i++) {
        size_t n = row_lengths[i];
        if (!skips_case(n == 768)) check_rows(&layer_norm_by_rows, GV_BF16, n, PACKED);
    }
}
END_TEST

START_TEST(rms_norm_in_each_layout) {
    gv_set_jit((gv_jit_mode)_i);
    for (arrangement how = MISALIGNED; how < ARRANGEMENTS && !skips_case(false); how++) {
        check_rows(&rms_norm_by_rows, GV_F32, how % 2 ? 64 : 1024, how);
        check_rows(&rms_norm_by_rows, how % 2 ? GV_F16 : GV_F64, how % 2 ? 9000 : 200, how);
    }
}
END_TEST

/* A row is written over after its last reduction, and the values for each row are outputs too. */
START_TEST(in_place_with_statistics) {
    static const row_program standardise = {
        .source = "m = mean(x@); v = var(x@); x = (x - m) / sqrt(v + 1); top = max(x$)",
        {{"x", EACH_ELEMENT, true, 0},
         {"m", EACH_ROW_KEPT, true, GV_F32},
         {"v", EACH_ROW_KEPT, true, GV_BF16},
         {"top", EACH_ROW, true, 0}}};
    gv_set_jit((gv_jit_mode)_i);
    if (skips_case(false)) return;
    check_rows(&standardise, GV_F32, 7, PACKED);
    check_rows(&standardise, GV_F64, 1000, PACKED);
    check_rows(&standardise, GV_F16, 40000, PACKED);
}
END_TEST

/* The first store replaces what the last statement needs. */
START_TEST(an_old_value_outlives_a_store) {
    static const row_program swap = {.source = "old = x; x = x * 2 + sum(x@); y = old - min(x@)",
                                     {{"x", EACH_ELEMENT, true, 0}, {"y", EACH_ELEMENT, true, 0}}};
    gv_set_jit((gv_jit_mode)_i);
    if (skips_case(false)) return;
    check_rows(&swap, GV_F32, 300, PACKED);
    check_rows(&swap, GV_I16, 20000, PACKED);
}
END_TEST

START_TEST(the_built_in_functions) {
    static const row_program built_in = {.source = "y = softmax(x$); z = log_softmax(x$); r = logsumexp(x$)",
                                         {{"x", EACH_ELEMENT, false, 0},
                                          {"y", EACH_ELEMENT, true, 0},
                                          {"z", EACH_ELEMENT, true, 0},
                                          {"r", EACH_ROW, true, 0}}};
    gv_set_jit((gv_jit_mode)_i);
    if (skips_case(false)) return;
    check_rows(&built_in, GV_F32, 100, PACKED);
    check_rows(&built_in, GV_BF16, 3000, PACKED);
}
END_TEST

START_TEST(in_a_plan_and_on_the_host) {
    gv_set_jit((gv_jit_mode)_i);
    for (size_t n = 1000; n <= 50000 && !skips_case(false); n *= 50) {
        row_case at = {.dtype = GV_F32, {2, {rows_for(n), n}}, 2, .evaluate = eval_in_a_plan};
        check_by_rows(&softmax_by_rows, at);
        at.evaluate = NULL;
        for (at.home = PAGEABLE; at.home < HOMES; at.home++) check_by_rows(&softmax_by_rows, at);
    }
}
END_TEST

START_TEST(a_compiled_softmax_is_one_launch) {
    static const size_t lengths[] = {64, 768, 1000, 4096, 8192};
    gv_set_jit(GV_JIT_ALWAYS);
    for (size_t i = 0; i < COUNT_OF(lengths); i++) {
        if (skips_case(lengths[i] == 4096)) continue;
        gv_vec *x = counting(GV_F32, GV_SHAPE(3, lengths[i])), *y = counting(GV_F32, GV_SHAPE(3, lengths[i]));
        OK(GV_EVAL("e = exp(x - max(x, axis=1, keepdims=true)); y = e * (1 / sum(e, axis=1, keepdims=true))",
                   x, y));
        ck_assert_uint_eq(gv_last_launches(), 1);
    }
}
END_TEST

void add_fused_rows_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, emulate_lazily, NULL);
    add_test_for_each_kernel_kind(tests, softmax_at_each_length);
    add_test_for_each_kernel_kind(tests, layer_norm_at_each_length);
    add_test_for_each_kernel_kind(tests, rms_norm_in_each_layout);
    add_test_for_each_kernel_kind(tests, in_place_with_statistics);
    add_test_for_each_kernel_kind(tests, an_old_value_outlives_a_store);
    add_test_for_each_kernel_kind(tests, the_built_in_functions);
    add_test_for_each_kernel_kind(tests, in_a_plan_and_on_the_host);
    if (runs_generated_kernels()) tcase_add_test(tests, a_compiled_softmax_is_one_launch);
}
