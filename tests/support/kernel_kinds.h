/* Runs a test once for each kernel kind that the backend has. */
#ifndef TESTS_KERNEL_KINDS_H
#define TESTS_KERNEL_KINDS_H

#include <unistd.h>

#include "../emulator/controls.h"
#include "support.h"

static inline bool has_nvrtc(void) {
    const gv_device_props *props;
    return gv_device_info(test_device, &props) == GV_OK && props->nvrtc_version != 0;
}

/* The emulator runs only what the stand-in for NVRTC makes. What the real one makes loads, but has no kernel.
 */
static inline bool runs_generated_kernels(void) {
    static int known = -1;
    if (known < 0)
        known = on_gpu() && has_nvrtc() &&
                (!is_emulated() ||
                 is_opted_in("GV_NVRTC", "to the stand-in for NVRTC, whose kernels the emulator can run"));
    return known;
}

/* A loop test's index is its gv_jit_mode: never, and always too where generated kernels run. Compiling takes
 * most of their time, so $GV_TEST_SHARD, from 0 to 3, picks a quarter of such tests for a process. */
static inline void add_test_for_each_kernel_kind(TCase *tests, const TTest *test) {
    static long number;
    long own = number++ % 4;
    if (count_from("GV_TEST_SHARD", own) != own) return;
    tcase_add_loop_test(tests, test, runs_generated_kernels() ? GV_JIT_ALWAYS : GV_JIT_NEVER,
                        GV_JIT_NEVER + 1);
}

/* The emulator takes a second or more over each generated kernel, so it runs only the cases that a test
 * picks, unless $GV_TEST_ALL_KERNELS is set. */
static inline bool skips_case(bool is_picked) {
    return !is_picked && is_emulated() && gv_get_jit() == GV_JIT_ALWAYS && !getenv("GV_TEST_ALL_KERNELS");
}

/* Otherwise a test of generated kernels would pass on the interpreter's results. */
static inline bool ran_the_wrong_kind(void) {
    return gv_last_bodies() & (gv_get_jit() == GV_JIT_ALWAYS ? GV_BODY_INTERPRETER : GV_BODY_GENERATED);
}

/* For loops that go on until a kernel has come from the background. It fails the test after far longer than
 * that takes, and gives the helper the processor once the first calls have set it to work. */
static inline void keep_trying(long *rounds) {
    enum { BRISK_ROUNDS = 10000, MAX_ROUNDS = BRISK_ROUNDS + 120000 };
    EXPECT(++*rounds < MAX_ROUNDS, "the kernel has not come");
    if (*rounds > BRISK_ROUNDS) usleep(1000);
}

#endif
