#include "cpu/host.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/cpu_limit.h"
#include "cpu/loops.h"

/* Finds the first line "key : value" of a file in /proc. */
static bool read_field(const char *path, const char *key, char *value, size_t size) {
    FILE *file = fopen(path, "re");
    if (!file) return false;
    char line[256];
    bool found = false;
    while (!found && fgets(line, sizeof line, file)) {
        const char *colon = strchr(line, ':');
        found = colon && strncmp(line, key, strlen(key)) == 0;
        if (!found) continue;
        line[strcspn(line, "\n")] = '\0';
        (void)snprintf(value, size, "%s", colon + 1 + strspn(colon + 1, " \t"));
    }
    (void)fclose(file);
    return found;
}

static size_t bytes_in_pages(int name) {
    return (size_t)sysconf(name) * (size_t)sysconf(_SC_PAGESIZE);
}

size_t gvi_host_available_bytes(void) {
    char kibibytes[256];
    if (!read_field("/proc/meminfo", "MemAvailable", kibibytes, sizeof kibibytes))
        return bytes_in_pages(_SC_AVPHYS_PAGES);
    return (size_t)strtoull(kibibytes, NULL, 10) * 1024;
}

static char model[256];
static gv_device_props props;

static void describe(void) {
    struct utsname system;
    if (!read_field("/proc/cpuinfo", "model name", model, sizeof model))
        (void)snprintf(model, sizeof model, "%s CPU", uname(&system) == 0 ? system.machine : "unknown");
    props = (gv_device_props){.name = model,
                              .device = GV_DEVICE_CPU,
                              .memory_bytes = bytes_in_pages(_SC_PHYS_PAGES),
                              .cpu_threads = gvi_thread_limit(),
                              .instruction_set = gvi_best_loops()->name};
}

const gv_device_props *gvi_host_props(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, describe);
    return &props;
}
