/* The limits that control groups, of version 1 or 2, put on this process. /proc and /sys are looked for under
 * `root`. */
#ifndef GVI_BASE_CGROUP_H
#define GVI_BASE_CGROUP_H

#include <stddef.h>

/* The tightest CPU quota on this process's cgroup and those above it, rounded up to whole cores; 0 if there
 * is none. */
int gvi_cgroup_cores(const char *root);

/* The tightest memory limit, or SIZE_MAX. */
size_t gvi_cgroup_memory_limit(const char *root);

/* The least room under any of those limits, counting cached files as room, or SIZE_MAX. */
size_t gvi_cgroup_memory_room(const char *root);

#endif
