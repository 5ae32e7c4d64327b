#include "cuda/exit_guard.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/lock.h"

static atomic_bool used, exiting;
static _Thread_local bool inside;

static void wait_for_guarded(void) {
    exiting = true;
    if (!used || inside) return;
    gvi_lock(GVI_LOCK_NVRTC);
    gvi_unlock(GVI_LOCK_NVRTC);
}

bool gvi_begin_guarded(void) {
    used = true;
    gvi_lock(GVI_LOCK_NVRTC);
    inside = !exiting;
    if (!inside) gvi_unlock(GVI_LOCK_NVRTC);
    return inside;
}

/* Handlers run last to first, and NVRTC adds its own as it goes, so ours is added again after its first few
 * uses. */
void gvi_end_guarded(void) {
    enum { MOST_HANDLERS = 16 };
    static int handlers;
    if (handlers < MOST_HANDLERS) handlers += atexit(wait_for_guarded) == 0;
    inside = false;
    gvi_unlock(GVI_LOCK_NVRTC);
}

/* That cannot get ahead of what a first use is adding right now. But the exiting thread's thread-local
 * destructors run before every handler, so the main thread is given one, through the hook that glibc has for
 * C++. */
extern int __cxa_thread_atexit_impl(void (*destructor)(void *), void *object, void *in_library)
    __attribute__((weak));

static void on_exit_from_main(void *unused) {
    (void)unused;
    wait_for_guarded();
}

__attribute__((constructor)) static void guard_the_main_thread(void) {
    if (__cxa_thread_atexit_impl && syscall(SYS_gettid) == getpid())
        __cxa_thread_atexit_impl(on_exit_from_main, NULL, &used);
}
