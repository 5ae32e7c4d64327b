/* How tests steer the emulator. The symbols are weak, since the same tests are linked with the real runtime
 * too. $EMULATED_MACHINE describes a whole process: no-driver, old-driver, driver-12.0, old-nvrtc, no-code,
 * no-pools or no-pinning.
 */
#ifndef EMULATOR_CONTROLS_H
#define EMULATOR_CONTROLS_H

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    /* Work runs only when something waits for it, so that a missing wait gives a wrong answer. */
    _Atomic bool lazy;
    /* Asked at each call. Anything but 0 is the error to give. */
    int (*fault)(const char *function);
    /* What is held now. */
    size_t device_bytes, pinned_bytes, objects;
    size_t host_waits, modules_unloaded;
    /* Set this to make the stand-in for NVRTC give modules that run; without it they have no kernel. */
    bool builds_kernels;
} emulator_controls;

extern emulator_controls emulator __attribute__((weak));

/* While this thread is inside one of its functions. */
extern _Thread_local bool emulator_is_calling;

#endif
