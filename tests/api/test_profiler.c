/* What a profiler sees. The build names the listener in $GV_TEST_LISTENER. */
#include <stdio.h>

#include "support/child.h"
#include "support/support.h"

START_TEST(each_call_is_a_range_named_after_it_or_its_expression) {
    char setting[4200];
    snprintf(setting, sizeof setting, "NVTX_INJECTION64_PATH=%s", getenv("GV_TEST_LISTENER"));
    const char *output = RUN_CHILD("stage", setting);
    SAYS(output, "[gv_fill]\n");
    SAYS(output, "[gv_download]\n[gv_upload]\n[reversed = reversed + max(x) * index(); sum = "
                 "sum(reversed)]\n[gv_upload]\n[gv_max]\n");
}
END_TEST

START_TEST(a_generated_kernel_is_named_after_its_ops) {
    gv_vec *a = VECTOR(GV_F32, 1, 2), *total = VECTOR(GV_F32, 0);
    char *text;
    OK(gv_explain(&text, "total = sum(exp(a - 1) - a)",
                  (gv_arg[]){gv_arg_vec("a", a), gv_arg_vec("total", total)}, 2, GV_EXPLAIN_CUDA));
    bool is_named = strstr(text, "(gv_fused_sub_exp_sum,");
    free(text);
    ck_assert(is_named);
}
END_TEST

void add_profiler_tests(TCase *tests) {
    if (is_opted_in("GV_TEST_LISTENER",
                    "to tests/profiler/listener.c as a shared library; it needs the NVTX headers"))
        tcase_add_test(tests, each_call_is_a_range_named_after_it_or_its_expression);
    tcase_add_test(tests, a_generated_kernel_is_named_after_its_ops);
}
