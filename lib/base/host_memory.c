#include "base/host_memory.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/cgroup.h"
#include "base/error.h"

enum {
    HUGE_PAGE = 2 << 20,
    SMALLEST_CHECKED = 1 << 20,  /* against limits, which are read once */
    SMALLEST_MEASURED = 32 << 20 /* against the cgroup's present use: little beside touching so many pages */
};

bool gvi_read_proc_field(const char *path, const char *key, char *value, size_t size) {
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

static _Atomic(const char *) cgroup_root = "";
static atomic_size_t physical_bytes, total_bytes;

void gvi_find_memory_limit(const char *root) {
    size_t limit = gvi_cgroup_memory_limit(root), physical = bytes_in_pages(_SC_PHYS_PAGES);
    cgroup_root = root;
    physical_bytes = physical;
    total_bytes = limit < physical ? limit : physical;
}

size_t gvi_host_total_bytes(void) {
    if (!total_bytes) gvi_find_memory_limit("");
    return total_bytes;
}

static bool is_limited(void) {
    size_t total = gvi_host_total_bytes();
    return total < physical_bytes;
}

size_t gvi_host_available_bytes(void) {
    char kibibytes[256];
    size_t room = is_limited() ? gvi_cgroup_memory_room(cgroup_root) : SIZE_MAX;
    size_t unused = gvi_read_proc_field("/proc/meminfo", "MemAvailable", kibibytes, sizeof kibibytes)
                        ? (size_t)strtoull(kibibytes, NULL, 10) * 1024
                        : bytes_in_pages(_SC_AVPHYS_PAGES);
    return room < unused ? room : unused;
}

size_t gvi_host_cache_bytes(void) {
    long bytes = sysconf(_SC_LEVEL3_CACHE_SIZE);
    return bytes > 0 ? (size_t)bytes : 0;
}

/* The kernel may promise more than exists, and then kill the process when it is touched. */
static bool fits(size_t bytes, size_t held) {
    if (bytes < SMALLEST_CHECKED) return true;
    if (bytes > gvi_host_total_bytes()) return false;
    return !is_limited() || (held <= total_bytes - bytes &&
                             (bytes < SMALLEST_MEASURED || bytes <= gvi_cgroup_memory_room(cgroup_root)));
}

GVI_RARE static gv_status refuse(size_t bytes, size_t held) {
    size_t total = gvi_host_total_bytes(), available = gvi_host_available_bytes();
    if (!is_limited())
        return gvi_fail(GV_ERR_NO_MEMORY, "the host has no room for %zu bytes: %zu of its %zu are free",
                        bytes, available, total);
    size_t unclaimed = held < total ? total - held : 0;
    return gvi_fail(
        GV_ERR_NO_MEMORY,
        "the host has no room for %zu bytes: %zu of the %zu that the cgroup's limit allows are free", bytes,
        unclaimed < available ? unclaimed : available, total);
}

gv_status gvi_host_allocate_beside(size_t held, size_t bytes, void **memory) {
    if (!fits(bytes, held) || posix_memalign(memory, GVI_CACHE_LINE, bytes) != 0) {
        *memory = NULL;
        return refuse(bytes, held);
    }
    if (bytes >= 2 * (size_t)HUGE_PAGE) { /* advice only, so its failure does not matter */
        size_t lead = -(uintptr_t)*memory % HUGE_PAGE;
        madvise((char *)*memory + lead, (bytes - lead) / HUGE_PAGE * HUGE_PAGE, MADV_HUGEPAGE);
    }
    return GV_OK;
}
