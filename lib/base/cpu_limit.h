/* How many threads this process can keep busy. */
#ifndef GVI_BASE_CPU_LIMIT_H
#define GVI_BASE_CPU_LIMIT_H

#include <sched.h>

enum { GVI_MAX_THREADS = 256 };

/* $GV_CPU_THREADS if set, else the usable cores. Read once. */
int gvi_thread_limit(void);

/* The cores that were counted for that, whichever threads have been pinned since. */
const cpu_set_t *gvi_worker_cores(void);

/* The lesser of the affinity mask and the cgroup quota. /proc and /sys are looked for under `root`. */
int gvi_usable_cores(const char *root);

#endif
