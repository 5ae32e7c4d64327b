/* A pool of threads that starts on first use and starts afresh in a forked child. */
#ifndef GVI_BASE_WORKERS_H
#define GVI_BASE_WORKERS_H

#include <stddef.h>

/* `worker` is below the thread count that was asked for, and no two tasks with one `worker` run at once. */
typedef void gvi_task(void *context, size_t task, int worker);

/* Runs tasks 0 to count - 1 on up to `threads` threads, this one included, and returns when all are done.
 * It cannot fail: if the pool is busy or no thread can be started, this thread does the work. */
void gvi_run_tasks(gvi_task *run, void *context, size_t count, int threads);

#endif
