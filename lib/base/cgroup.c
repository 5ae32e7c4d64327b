#include "base/cgroup.h"

#include <limits.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static FILE *open_in(const char *folder, const char *name) {
    char path[PATH_MAX + 32];
    (void)snprintf(path, sizeof path, "%s/%s", folder, name);
    return fopen(path, "re");
}

/* Reads up to two numbers from a file. What is missing or is a word, such as "max", reads as 0. */
static void read_numbers(const char *folder, const char *name, long long numbers[2]) {
    char line[64];
    numbers[0] = numbers[1] = 0;
    FILE *file = open_in(folder, name);
    if (!file) return;
    if (fgets(line, sizeof line, file)) {
        char *rest;
        numbers[0] = strtoll(line, &rest, 10);
        numbers[1] = strtoll(rest, NULL, 10);
    }
    (void)fclose(file);
}

/* Each gives one group's figure, or SIZE_MAX if it sets no limit. */
typedef size_t measure(const char *folder);

static size_t cores_in(const char *folder) {
    long long quota[2], period[2];
    read_numbers(folder, "cpu.max", quota);
    period[0] = quota[1];
    if (quota[0] <= 0) {
        read_numbers(folder, "cpu.cfs_quota_us", quota);
        read_numbers(folder, "cpu.cfs_period_us", period);
    }
    return quota[0] <= 0 || period[0] <= 0 ? SIZE_MAX : (size_t)((quota[0] - 1) / period[0] + 1);
}

/* The sum of the lines of memory.stat that start with either key. */
static long long read_statistics(const char *folder, const char *key, const char *other_key) {
    FILE *file = open_in(folder, "memory.stat");
    if (!file) return 0;
    unsigned long long sum = 0;
    for (char line[128]; fgets(line, sizeof line, file);) {
        char *space = strchr(line, ' ');
        if (!space) continue;
        *space = '\0';
        if (strcmp(line, key) == 0 || strcmp(line, other_key) == 0) sum += strtoull(space + 1, NULL, 10);
    }
    (void)fclose(file);
    return (long long)sum;
}

/* Version 1 writes "no limit" as nearly 2^63. It also tells of limits above the mount point. */
static size_t limit_in(const char *folder) {
    long long limit[2];
    read_numbers(folder, "memory.max", limit);
    if (limit[0] <= 0) {
        read_numbers(folder, "memory.limit_in_bytes", limit);
        long long inherited = limit[0] > 0 ? read_statistics(folder, "hierarchical_memory_limit", "") : 0;
        if (inherited > 0 && inherited < limit[0]) limit[0] = inherited;
    }
    return limit[0] <= 0 || limit[0] > LLONG_MAX / 2 ? SIZE_MAX : (size_t)limit[0];
}

static size_t room_in(const char *folder) {
    size_t limit = limit_in(folder);
    if (limit == SIZE_MAX) return limit;
    long long used[2], cached;
    read_numbers(folder, "memory.current", used);
    if (used[0] > 0) {
        cached = read_statistics(folder, "active_file", "inactive_file");
    } else {
        read_numbers(folder, "memory.usage_in_bytes", used);
        cached = read_statistics(folder, "total_active_file", "total_inactive_file");
    }
    size_t needed = used[0] > cached ? (size_t)used[0] - (size_t)cached : 0;
    return needed < limit ? limit - needed : 0;
}

/* A container may see its own group at the mount point, so every level up to there counts. */
static size_t least_along(measure *figure_in, const char *root, const char *controllers, const char *group) {
    char folder[PATH_MAX];
    int mount = snprintf(folder, sizeof folder, "%s/sys/fs/cgroup/%s", root, controllers);
    if (mount < 0 || (size_t)mount >= sizeof folder) return SIZE_MAX;
    (void)snprintf(folder + mount, sizeof folder - (size_t)mount, "%s", group);
    for (size_t least = SIZE_MAX;;) {
        size_t figure = figure_in(folder);
        if (figure < least) least = figure;
        char *slash = strrchr(folder + mount, '/');
        if (!slash) return least;
        *slash = '\0';
    }
}

static size_t least_of(measure *figure_in, const char *root, const char *controller) {
    FILE *file = open_in(root, "proc/self/cgroup");
    size_t least = SIZE_MAX;
    if (!file) return least;
    /* Each line is id:controllers:group, with no controllers in version 2. */
    for (char line[PATH_MAX]; fgets(line, sizeof line, file);) {
        line[strcspn(line, "\n")] = '\0';
        char *controllers = strchr(line, ':');
        char *group = controllers ? strchr(++controllers, ':') : NULL;
        if (!group) continue;
        *group++ = '\0';
        if (*controllers && !strstr(controllers, controller)) continue;
        size_t figure = least_along(figure_in, root, controllers, group);
        if (figure < least) least = figure;
    }
    (void)fclose(file);
    return least;
}

int gvi_cgroup_cores(const char *root) {
    size_t cores = least_of(cores_in, root, "cpu");
    return cores < INT_MAX ? (int)cores : 0;
}

size_t gvi_cgroup_memory_limit(const char *root) {
    return least_of(limit_in, root, "memory");
}

size_t gvi_cgroup_memory_room(const char *root) {
    return least_of(room_in, root, "memory");
}
