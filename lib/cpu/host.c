#include "cpu/host.h"

#include <pthread.h>
#include <stdio.h>
#include <sys/utsname.h>

#include "base/cpu_limit.h"
#include "base/host_memory.h"
#include "cpu/loops.h"

static char model[256];
static gv_device_props props;

static void describe(void) {
    struct utsname system;
    if (!gvi_read_proc_field("/proc/cpuinfo", "model name", model, sizeof model))
        (void)snprintf(model, sizeof model, "%s CPU", uname(&system) == 0 ? system.machine : "unknown");
    props = (gv_device_props){.name = model,
                              .device = GV_DEVICE_CPU,
                              .memory_bytes = gvi_host_total_bytes(),
                              .cpu_threads = gvi_thread_limit(),
                              .instruction_set = gvi_best_loops()->name};
}

const gv_device_props *gvi_host_props(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, describe);
    return &props;
}
