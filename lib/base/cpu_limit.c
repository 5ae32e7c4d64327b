#include "base/cpu_limit.h"

#include <pthread.h>
#include <unistd.h>

#include "base/cgroup.h"
#include "base/log.h"
#include "base/settings.h"

static int tighter(int a, int b) {
    return a == 0 || (b != 0 && b < a) ? b : a;
}

/* The main thread's mask stands for the process's. It is empty if it cannot be had. */
static cpu_set_t allowed_cores(void) {
    cpu_set_t allowed;
    if (sched_getaffinity(getpid(), sizeof allowed, &allowed) != 0) CPU_ZERO(&allowed);
    return allowed;
}

static int usable_among(const cpu_set_t *allowed, const char *root) {
    int count = CPU_COUNT(allowed);
    return tighter(count ? count : (int)sysconf(_SC_NPROCESSORS_ONLN), gvi_cgroup_cores(root));
}

int gvi_usable_cores(const char *root) {
    cpu_set_t allowed = allowed_cores();
    return usable_among(&allowed, root);
}

static int limit;
static cpu_set_t cores_at_load, cores;

__attribute__((constructor)) static void note_cores_at_load(void) {
    cores_at_load = allowed_cores();
}

static void find_limit(void) {
    cores = allowed_cores();
    gvi_setting setting = gvi_read_setting("GV_CPU_THREADS");
    if (!gvi_parse_count(setting.text, &limit) || limit == 0) {
        if (setting.text[0])
            gvi_log(GV_LOG_WARNING, "ignoring GV_CPU_THREADS=%s; write a whole number from 1 up",
                    setting.text);
        limit = usable_among(&cores, "");
    }
    limit = limit < 1 ? 1 : tighter(limit, GVI_MAX_THREADS);
    /* Asking for more threads than the main one has cores shows that its mask is meant for it alone. */
    if (limit > CPU_COUNT(&cores)) CPU_OR(&cores, &cores, &cores_at_load);
}

int gvi_thread_limit(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_limit);
    return limit;
}

const cpu_set_t *gvi_worker_cores(void) {
    gvi_thread_limit();
    return &cores;
}
