#include "cuda/jit/nvrtc_in_process.h"

#include <fenv.h>
#include <locale.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/lock.h"

/* NVRTC crashes or hangs if exit destroys its statics while another thread is inside it. So exit waits for
 * the thread that is between begin_guarded and end_guarded, and none enters afterwards. */
static atomic_bool used, exiting;
static _Thread_local bool inside;

static void wait_for_guarded(void) {
    exiting = true;
    if (!used || inside) return;
    gvi_lock(GVI_LOCK_NVRTC);
    gvi_unlock(GVI_LOCK_NVRTC);
}

static bool begin_guarded(void) {
    used = true;
    gvi_lock(GVI_LOCK_NVRTC);
    inside = !exiting;
    if (!inside) gvi_unlock(GVI_LOCK_NVRTC);
    return inside;
}

/* Handlers run last to first, and NVRTC adds its own as it goes, so ours is added again after its first few
 * uses. */
static void end_guarded(void) {
    enum { MAX_HANDLERS = 16 };
    static int handlers;
    if (handlers < MAX_HANDLERS) handlers += atexit(wait_for_guarded) == 0;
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

int gvi_load_nvrtc_in_process(char *const *paths) {
    if (!begin_guarded()) return 0;
    int version = gvi_load_nvrtc(paths);
    end_guarded();
    return version;
}

/* NVRTC reads and writes numbers by the locale and the rounding mode, and some versions change the locale. */
static gvi_nvrtc_output compile_in_defaults(const char *source, int architecture) {
    char *process_locale = strdup(setlocale(LC_ALL, NULL));
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    gvi_nvrtc_output output = {.status = GV_ERR_NO_MEMORY};
    if (process_locale && plain) {
        fenv_t environment;
        fegetenv(&environment);
        fesetenv(FE_DFL_ENV);
        locale_t callers = uselocale(plain);
        output = gvi_nvrtc_compile(source, architecture);
        uselocale(callers);
        fesetenv(&environment);
        if (strcmp(setlocale(LC_ALL, NULL), process_locale) != 0) (void)setlocale(LC_ALL, process_locale);
    }
    if (plain) freelocale(plain);
    free(process_locale);
    return output;
}

gvi_nvrtc_output gvi_compile_in_process(const char *source, int architecture) {
    if (!begin_guarded()) return (gvi_nvrtc_output){.status = GV_ERR_CANCELLED};
    gvi_nvrtc_output output = compile_in_defaults(source, architecture);
    end_guarded();
    return output;
}
