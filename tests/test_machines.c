/* Machines that are old, incomplete or broken, as the emulator plays them. */
#include "support/child.h"
#include "support/support.h"

START_TEST(a_gpu_that_cannot_be_used_gives_the_cure_and_auto_takes_the_cpu) {
    static const struct {
        const char *machine, *log, *cure;
    } cases[] = {{"EMULATED_MACHINE=no-driver", "log 2: using the CPU", "no NVIDIA driver was found"},
                 {"EMULATED_MACHINE=old-driver", "log 1: using the CPU", "it supports CUDA 11.8"},
                 {"EMULATED_MACHINE=no-code", "log 1: using the CPU", "-Dgpu_arch=90"}};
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

START_TEST(the_second_gpu_can_be_the_default) {
    SAYS(RUN_CHILD("choose", "GV_DEVICE=gpu:1"), "device 1");
    SAYS(RUN_CHILD("stage", "GV_DEVICE=gpu:1"), "after: some");
}
END_TEST

void add_machines_tests(TCase *tests) {
    if (!is_emulated()) return;
    tcase_add_loop_test(tests, a_gpu_that_cannot_be_used_gives_the_cure_and_auto_takes_the_cpu, 0, 3);
    if (is_opted_in("GV_NVRTC", "to the emulator's stand-in"))
        tcase_add_test(tests, an_nvrtc_older_than_the_gpu_leaves_the_interpreter);
    tcase_add_test(tests, the_second_gpu_can_be_the_default);
}
