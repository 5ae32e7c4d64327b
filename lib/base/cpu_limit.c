#include "base/cpu_limit.h"

#include <limits.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/log.h"
#include "base/settings.h"

/* Reads up to two numbers from a file. What is missing or is a word, such as "max", reads as 0. */
static void read_numbers(const char *folder, const char *name, long long numbers[2]) {
    char path[PATH_MAX + 32], line[64];
    numbers[0] = numbers[1] = 0;
    (void)snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "re");
    if (!file) return;
    if (fgets(line, sizeof line, file)) {
        char *rest;
        numbers[0] = strtoll(line, &rest, 10);
        numbers[1] = strtoll(rest, NULL, 10);
    }
    (void)fclose(file);
}

static int quota_in(const char *folder) {
    long long quota[2], period[2];
    read_numbers(folder, "cpu.max", quota);
    period[0] = quota[1];
    if (quota[0] <= 0) {
        read_numbers(folder, "cpu.cfs_quota_us", quota);
        read_numbers(folder, "cpu.cfs_period_us", period);
    }
    if (quota[0] <= 0 || period[0] <= 0) return 0;
    long long cores = (quota[0] - 1) / period[0] + 1;
    return cores < INT_MAX ? (int)cores : 0;
}

static int tighter(int a, int b) {
    return a == 0 || (b != 0 && b < a) ? b : a;
}

/* A container may see its own group at the mount point, so every level up to there counts. */
static int quota_along(const char *root, const char *controllers, const char *group) {
    char folder[PATH_MAX];
    int mount = snprintf(folder, sizeof folder, "%s/sys/fs/cgroup/%s", root, controllers);
    if (mount < 0 || (size_t)mount >= sizeof folder) return 0;
    (void)snprintf(folder + mount, sizeof folder - (size_t)mount, "%s", group);
    for (int cores = 0;;) {
        cores = tighter(cores, quota_in(folder));
        char *slash = strrchr(folder + mount, '/');
        if (!slash) return cores;
        *slash = '\0';
    }
}

int gvi_cgroup_cores(const char *root) {
    char line[PATH_MAX];
    (void)snprintf(line, sizeof line, "%s/proc/self/cgroup", root);
    FILE *file = fopen(line, "re");
    if (!file) return 0;
    int cores = 0;
    while (fgets(line, sizeof line, file)) { /* id:controllers:group, with no controllers in version 2 */
        line[strcspn(line, "\n")] = '\0';
        char *controllers = strchr(line, ':');
        char *group = controllers ? strchr(++controllers, ':') : NULL;
        if (!group) continue;
        *group++ = '\0';
        if (!*controllers || strstr(controllers, "cpu"))
            cores = tighter(cores, quota_along(root, controllers, group));
    }
    (void)fclose(file);
    return cores;
}

int gvi_usable_cores(const char *root) {
    cpu_set_t allowed;
    bool known = sched_getaffinity(getpid(), sizeof allowed, &allowed) == 0;
    return tighter(known ? CPU_COUNT(&allowed) : (int)sysconf(_SC_NPROCESSORS_ONLN), gvi_cgroup_cores(root));
}

static int limit;

static void find_limit(void) {
    gvi_setting setting = gvi_read_setting("GV_CPU_THREADS");
    if (!gvi_parse_count(setting.text, &limit) || limit == 0) {
        if (setting.text[0])
            gvi_log(GV_LOG_WARNING, "ignoring GV_CPU_THREADS=%s; write a whole number from 1 up",
                    setting.text);
        limit = gvi_usable_cores("");
    }
    limit = limit < 1 ? 1 : tighter(limit, GVI_MAX_THREADS);
}

int gvi_thread_limit(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_limit);
    return limit;
}
