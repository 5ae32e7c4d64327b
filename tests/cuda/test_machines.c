/* Machines that are old, incomplete or broken, as the emulator plays them. */
#include <cuda_runtime_api.h>
#include <stdio.h>

#include "emulator/controls.h"
#include "support/child.h"
#include "support/support.h"

START_TEST(a_gpu_that_cannot_be_used_gives_the_cure_and_auto_takes_the_cpu) {
    static const struct {
        const char *machine, *log, *cure;
    } cases[] = {
        {"EMULATED_MACHINE=no-driver", "log 2: using the CPU", "no NVIDIA driver was found"},
        {"EMULATED_MACHINE=old-driver", "log 1: using the CPU", "it supports CUDA 11.8"},
        {"EMULATED_MACHINE=no-code", "log 1: using the CPU", "-Dgpu_arch=90"},
        {"EMULATED_MACHINE=bad-image", "log 1: using the CPU", "the driver cannot read the kernels"}};
    const char *asked = RUN_CHILD("choose", cases[_i].machine),
               *automatic = RUN_CHILD("choose", cases[_i].machine, "GV_DEVICE");
    SAYS(asked, "GV_ERR_NO_DEVICE");
    SAYS(asked, cases[_i].cure);
    SAYS(automatic, cases[_i].log);
    SAYS(automatic, "device -1");
}
END_TEST

START_TEST(an_nvrtc_older_than_the_gpu_leaves_the_interpreter) {
    const char *output = RUN_CHILD("scale", "LC_ALL=C", "GV_JIT=always", "EMULATED_MACHINE=old-nvrtc");
    SAYS(output, "invalid value for --gpu-architecture");
    SAYS(output, "3.0, compiled 0 then 0");
}
END_TEST

START_TEST(an_nvrtc_that_knows_only_the_cards_major_version_compiles_for_that) {
    SAYS(RUN_CHILD("scale", "LC_ALL=C", "GV_JIT=always", "EMULATED_MACHINE=newer-card"),
         "3.0, compiled 1 then 2");
}
END_TEST

static int count_modules(void) {
    gv_vec *x;
    gv_vec_create(&x, NULL, GV_F64, 2);
    size_t at_first = emulator.modules_loaded;
    gv_fill(x, 1);
    GV_EVAL("x = x * x + 1", x);
    printf("%s at first, then %zu more\n", at_first > 1 ? "many" : "one", emulator.modules_loaded - at_first);
    gv_vec_free(x);
    return gv_take_error(NULL) != GV_OK;
}

/* Loading a module waits for the whole card, and compiling one from PTX takes long. */
START_TEST(machine_code_is_loaded_at_once_and_ptx_when_used) {
    ck_assert_str_eq(RUN_CHILD("machine modules", NULL), "many at first, then 0 more\n");
    const char *from_ptx = RUN_CHILD("machine modules", "EMULATED_MACHINE=ptx-only");
    SAYS(from_ptx, "warning: GPU 0 runs this libgpuvec from PTX");
    SAYS(from_ptx, "one at first, then 2 more");
}
END_TEST

/* Its steps and length make the library pack a host vector while kernels run, if it may. */
static int touch_managed_memory(void) {
    enum { N = 1 << 18 };
    double *managed, sum = 0, total = 0;
    gv_vec *all, *even, *first, *on_device;
    if (gv_vec_create(&on_device, NULL, GV_F64, 3) || cudaSetDevice(0) ||
        cudaMallocManaged((void **)&managed, (2 * N + 1) * sizeof *managed, cudaMemAttachGlobal))
        return 1;
    for (size_t i = 0; i <= 2 * (size_t)N; i++) managed[i] = 1;
    gv_vec_wrap(&all, NULL, GV_F64, 2 * N + 1, managed, GV_WRAP_HOST);
    gv_vec_slice(&even, all, 2, N, 2);
    gv_vec_slice(&first, all, 0, 1, 1);
    gv_add(even, even, first);
    gv_fill(on_device, 5);
    gv_sum(&sum, on_device);
    for (size_t i = 0; i <= 2 * (size_t)N; i++) total += managed[i];
    printf("%.0f %.0f\n", sum, total - 3 * N);
    for (int i = 0; i < 4; i++) gv_vec_free((gv_vec *[]){all, even, first, on_device}[i]);
    return gv_take_error(NULL) != GV_OK;
}

START_TEST(under_wsl_managed_memory_is_touched_only_while_no_kernel_runs) {
    ck_assert_str_eq(RUN_CHILD("machine managed", "EMULATED_MACHINE=wsl"), "15 1\n");
}
END_TEST

int play_machine_scenario(const char *scenario) {
    return strcmp(scenario, "modules") == 0 ? count_modules() : touch_managed_memory();
}

START_TEST(the_second_gpu_can_be_the_default) {
    SAYS(RUN_CHILD("choose", "GV_DEVICE=gpu:1"), "device 1");
    SAYS(RUN_CHILD("stage", "GV_DEVICE=gpu:1"), "after: some");
}
END_TEST

void add_machines_tests(TCase *tests) {
    if (!is_emulated()) return;
    tcase_add_loop_test(tests, a_gpu_that_cannot_be_used_gives_the_cure_and_auto_takes_the_cpu, 0, 4);
    if (is_opted_in("GV_NVRTC", "to the emulator's stand-in")) {
        tcase_add_test(tests, an_nvrtc_older_than_the_gpu_leaves_the_interpreter);
        tcase_add_test(tests, an_nvrtc_that_knows_only_the_cards_major_version_compiles_for_that);
    }
    tcase_add_test(tests, machine_code_is_loaded_at_once_and_ptx_when_used);
    tcase_add_test(tests, under_wsl_managed_memory_is_touched_only_while_no_kernel_runs);
    tcase_add_test(tests, the_second_gpu_can_be_the_default);
}
