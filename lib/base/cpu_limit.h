/* How many threads this process can keep busy. */
#ifndef GVI_CPU_LIMIT_H
#define GVI_CPU_LIMIT_H

enum { GVI_MAX_THREADS = 256 };

/* $GV_CPU_THREADS if set, else the usable cores. Read once. */
int gvi_thread_limit(void);

/* The lesser of the affinity mask and the cgroup quota. */
int gvi_usable_cores(const char *root);

/* The tightest CPU quota on this process's cgroup and those above it, rounded up to whole cores; 0 if there
 * is none. /proc and /sys are looked for under `root`. */
int gvi_cgroup_cores(const char *root);

#endif
