/* When NVRTC takes over, and what happens when it cannot. */
#include <locale.h>
#include <stdio.h>

#include "support/child.h"
#include "support/kernel_kinds.h"
#include "support/numbers.h"
#include "support/random_program.h"

/* The emulator cannot run these kernels, and `programs` compares those that can be run. */
START_TEST(nvrtc_accepts_random_programs) {
    gv_set_jit(GV_JIT_ALWAYS);
    for (int trial = 0; trial < 6; trial++) {
        void *results[PROGRAM_VARIABLES];
        size_t compiled = gv_compile_count();
        run_fused(new_random_program(4 + (int)random_below(trial ? 14 : 60)), results);
        ck_assert(gv_compile_count() > compiled);
        free_test_objects();
    }
}
END_TEST

static void *prepare_on_a_small_stack(void *x) {
    return GV_PREPARE("x = tanh(x) * 0 + x * 3", gv_arg_vec("x", x)) == GV_OK ? x : NULL;
}

START_TEST(the_mode_chooses_the_kernel_kind) {
    gv_vec *x = VECTOR(GV_F32, 1, 2);
    size_t before = gv_compile_count();
    gv_set_jit(GV_JIT_NEVER);
    ck_assert_ptr_nonnull(prepare_on_a_small_stack(x));
    ck_assert(gv_get_jit() == GV_JIT_NEVER && gv_compile_count() == before);
    gv_set_jit(GV_JIT_AUTO);
    ck_assert_ptr_nonnull(run_with_stack(256 << 10, prepare_on_a_small_stack, x));
    ck_assert_uint_eq(gv_compile_count(), before + 1);
    OK(GV_EVAL("x = tanh(x) * 0 + x * 3", x));
    ck_assert_uint_eq(gv_last_bodies(), is_emulated() ? GV_BODY_INTERPRETER : GV_BODY_GENERATED);
    gv_set_jit(GV_JIT_NEVER);
    OK(GV_EVAL("x = tanh(x) * 0 + x * 3", x));
    ck_assert_uint_eq(gv_last_bodies(), GV_BODY_INTERPRETER);
    gv_set_jit(GV_JIT_ALWAYS);
    OK(GV_EVAL("x = x + x", x));
    ck_assert(gv_last_bodies() == GV_BODY_DIRECT && gv_compile_count() == before + 1);
    HOLDS(x, 18, 36);
}
END_TEST

/* In a child, with the locale and the library's settings from the environment. */
int scale_twice(void) {
    gv_vec *x;
    float got[2] = {0};
    const char *chosen = setlocale(LC_ALL, "");
    char *locale = strdup(chosen ? chosen : setlocale(LC_ALL, NULL));
    gv_vec_from_host(&x, NULL, GV_F32, 2, (float[]){2, 2});
    GV_EVAL("x = x * 1.5 + pow(i32(x), 3) * 0", x); /* an integer's power is exact */
    size_t exact = gv_compile_count();
    GV_EVAL("x = x * exp(x * 0.0)", x);
    gv_download(got, x, 2);
    gv_vec_free(x);
    printf("%.1f, compiled %zu then %zu, locale %s\n", (double)got[1], exact, gv_compile_count(),
           locale && strcmp(locale, setlocale(LC_ALL, NULL)) == 0 ? "kept" : "changed");
    free(locale);
    return gv_take_error(NULL) != GV_OK;
}

START_TEST(a_decimal_comma_locale_neither_matters_nor_changes) {
    const char *output = RUN_CHILD("scale", "LC_ALL=de_DE.UTF-8", _i ? "GV_JIT= Always" : "GV_JIT=never");
    SAYS(output, _i && on_gpu() && has_nvrtc() ? "3,0, compiled 1 then 2, locale kept"
                                               : "3,0, compiled 0 then 0, locale kept");
}
END_TEST

START_TEST(without_nvrtc_the_interpreter_carries_on) {
    const char *output = RUN_CHILD("scale", "LC_ALL=C", "GV_JIT=always", "GV_NVRTC=none");
    SAYS(output, "NVRTC was not found");
    SAYS(output, "3.0, compiled 0 then 0");
    ck_assert_str_eq(RUN_CHILD("scale", "LC_ALL=C", "GV_JIT=auto", "GV_NVRTC=none"),
                     "3.0, compiled 0 then 0, locale kept\n");
    SAYS(RUN_CHILD("scale", "LC_ALL=C", "GV_JIT=always", "GV_NVRTC=libm.so.6"), "not an NVRTC library");
}
END_TEST

START_TEST(another_nvrtc_compiles_every_op) {
    char path[4200];
    snprintf(path, sizeof path, "GV_NVRTC=%s", getenv("GV_OTHER_NVRTC"));
    SAYS(RUN_CHILD("scale", "LC_ALL=C", "GV_JIT=always", path), "3.0, compiled 1 then 2");
}
END_TEST

void add_jit_tests(TCase *tests) {
    locale_t german = newlocale(LC_ALL_MASK, "de_DE.UTF-8", (locale_t)0);
    if (german) {
        freelocale(german);
        tcase_add_loop_test(tests, a_decimal_comma_locale_neither_matters_nor_changes, 0, 2);
    } else {
        puts("SKIP: there is no de_DE.UTF-8 locale; make one with localedef, and name its folder in LOCPATH");
    }
    if (!on_gpu()) return;
    tcase_add_test(tests, without_nvrtc_the_interpreter_carries_on);
    if (is_opted_in("GV_OTHER_NVRTC", "to the path of a libnvrtc.so from another toolkit"))
        tcase_add_test(tests, another_nvrtc_compiles_every_op);
    if (!has_nvrtc()) return;
    if (is_emulated()) tcase_add_test(tests, nvrtc_accepts_random_programs);
    tcase_add_test(tests, the_mode_chooses_the_kernel_kind);
}
