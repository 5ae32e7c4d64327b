/* How tests steer the emulator. The symbols are weak, since the same tests are linked with the real runtime
 * too. $EMULATED_MACHINE describes a whole process: no-driver, old-driver, driver-12.0, old-nvrtc,
 * newer-card, no-code, bad-image, ptx-only, no-pools, no-pinning or wsl.
 */
#ifndef EMULATOR_CONTROLS_H
#define EMULATOR_CONTROLS_H

#include <stdbool.h>
#include <stddef.h>

/* For the stand-in for NVRTC. It is in shared memory, since that runs in the library's helper process. */
typedef struct {
    _Atomic bool is_held;     /* compiling does not end while this is set */
    _Atomic size_t compiles;  /* that have begun */
    _Atomic int process;      /* that last began one */
    _Atomic size_t countdown; /* the call that brings it to 0 fails */
    _Atomic bool for_good;    /* and so does each after it */
    _Atomic bool is_fatal;    /* a failure ends the process, rather than reporting a want of memory */
    _Atomic bool has_failed;
} emulated_compiler;

typedef struct {
    /* Work runs only when something waits for it, so that a missing wait gives a wrong answer. */
    _Atomic bool lazy;
    /* Asked at each call. Anything but 0 is the error to give. */
    int (*fault)(const char *function);
    /* What is held now. */
    size_t device_bytes, pinned_bytes, objects;
    size_t kernels_run, host_waits, modules_loaded, modules_unloaded;
    size_t pool_streams; /* that have ever allocated from or freed to a pool, which slows CUDA down */
    /* Building a generated kernel takes a while. With this set, it loads but has no kernel, like real cubins.
     */
    bool skips_building;
    emulated_compiler *compiler;
} emulator_controls;

extern emulator_controls emulator __attribute__((weak));

/* While this thread is inside one of its functions. */
extern _Thread_local bool emulator_is_calling;

#endif
