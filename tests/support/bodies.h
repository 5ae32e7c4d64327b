/* Runs a test once for each body that the backend has. */
#ifndef TESTS_BODIES_H
#define TESTS_BODIES_H

#include "../emulator/controls.h"
#include "support.h"

/* A loop test's index is its gv_jit_mode: never, and on a real GPU always too. */
static inline void add_test_for_each_body(TCase *tests, const TTest *test) {
    tcase_add_loop_test(tests, test, on_real_gpu() ? GV_JIT_ALWAYS : GV_JIT_NEVER, GV_JIT_NEVER + 1);
}

static inline bool has_nvrtc(void) {
    const gv_device_props *props;
    return gv_device_info(test_device, &props) == GV_OK && props->nvrtc_version != 0;
}

/* Whether generated kernels can run here. The emulator is told to build them, which takes the stand-in. */
static inline bool enable_generated_kernels(void) {
    if (!has_nvrtc()) return false;
    if (!is_emulated()) return true;
    emulator.builds_kernels =
        is_opted_in("GV_NVRTC", "to the stand-in for NVRTC, whose kernels the emulator can run");
    return emulator.builds_kernels;
}

#endif
