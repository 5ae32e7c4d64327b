#include "base/host_memory.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/error.h"

enum { HUGE_PAGE = 2 << 20 };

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

size_t gvi_host_available_bytes(void) {
    char kibibytes[256];
    if (!gvi_read_proc_field("/proc/meminfo", "MemAvailable", kibibytes, sizeof kibibytes))
        return bytes_in_pages(_SC_AVPHYS_PAGES);
    return (size_t)strtoull(kibibytes, NULL, 10) * 1024;
}

size_t gvi_host_total_bytes(void) {
    static atomic_size_t known; /* asking is a system call */
    if (!known) known = bytes_in_pages(_SC_PHYS_PAGES);
    return known;
}

size_t gvi_host_cache_bytes(void) {
    long bytes = sysconf(_SC_LEVEL3_CACHE_SIZE);
    return bytes > 0 ? (size_t)bytes : 0;
}

gv_status gvi_host_allocate(size_t bytes, void **memory) {
    /* The kernel may promise more than exists, and then kill the process when it is touched. */
    if (bytes > gvi_host_total_bytes() || posix_memalign(memory, GVI_CACHE_LINE, bytes) != 0) {
        *memory = NULL;
        return gvi_fail(GV_ERR_NO_MEMORY, "the host has no room for %zu bytes: %zu of its %zu are free",
                        bytes, gvi_host_available_bytes(), gvi_host_total_bytes());
    }
    if (bytes >= 2 * (size_t)HUGE_PAGE) { /* advice only, so its failure does not matter */
        size_t lead = -(uintptr_t)*memory % HUGE_PAGE;
        madvise((char *)*memory + lead, (bytes - lead) / HUGE_PAGE * HUGE_PAGE, MADV_HUGEPAGE);
    }
    return GV_OK;
}
