#include "base/workers.h"

#include <fenv.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdalign.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <string.h>

#include "base/clock.h"
#include "base/cpu_limit.h"
#include "base/host_memory.h"

/* Waking a sleeping thread costs about this much, so spinning for longer would not pay. */
enum { SPIN_NANOSECONDS = 50000, STACK_BYTES = 1 << 20 };

/* Each worker starts on the same share every time, which it may still have in its cache. */
typedef struct {
    alignas(GVI_CACHE_LINE) atomic_size_t next;
    size_t end;
} share;

static struct {
    share shares[GVI_MAX_THREADS];
    pthread_mutex_t sleep_lock;
    pthread_cond_t wake;
    gvi_task *run;
    void *context;
    int threads;
    int started;
    atomic_int numbered;
    atomic_int sleeping;
    atomic_bool taken; /* by the one caller whose job this is */
    atomic_bool open;  /* workers may join the job */
    atomic_int inside; /* workers that may be reading the job */
    atomic_uint jobs;  /* counts up to announce a job */
} pool;

static void reset(void) {
    memset(&pool, 0, sizeof pool);
    pthread_mutex_init(&pool.sleep_lock, NULL);
    pthread_cond_init(&pool.wake, NULL);
}

static bool survives_fork;

static void set_up(void) {
    reset();
    survives_fork = pthread_atfork(NULL, NULL, reset) == 0;
}

static void work_through_shares(int worker) {
    for (int i = 0; i < pool.threads; i++) {
        share *from = &pool.shares[(worker + i) % pool.threads];
        for (size_t task; (task = atomic_fetch_add(&from->next, 1)) < from->end;)
            pool.run(pool.context, task, worker);
    }
}

static unsigned await_job(unsigned seen) {
    for (int64_t until = gvi_nanoseconds() + SPIN_NANOSECONDS;
         pool.jobs == seen && gvi_nanoseconds() < until;)
        gvi_pause();
    if (pool.jobs == seen) {
        pthread_mutex_lock(&pool.sleep_lock);
        pool.sleeping++;
        while (pool.jobs == seen) pthread_cond_wait(&pool.wake, &pool.sleep_lock);
        pool.sleeping--;
        pthread_mutex_unlock(&pool.sleep_lock);
    }
    return pool.jobs;
}

static void *serve(void *unused) {
    int worker = ++pool.numbered;
    fesetenv(FE_DFL_ENV);
    pthread_setname_np(pthread_self(), "gpuvec");
    for (unsigned seen = 0;;) {
        seen = await_job(seen);
        pool.inside++;
        if (pool.open && worker < pool.threads) work_through_shares(worker);
        pool.inside--;
    }
    return unused;
}

static void start_workers(int wanted) {
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes) != 0) return;
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    /* The program's signals are for its own threads. Faults stay open, since blocking one makes it fatal. */
    sigset_t blocked, callers;
    sigfillset(&blocked);
    sigdelset(&blocked, SIGSEGV);
    sigdelset(&blocked, SIGBUS);
    pthread_sigmask(SIG_SETMASK, &blocked, &callers);
    for (pthread_t thread; pool.started < wanted && pthread_create(&thread, &attributes, serve, NULL) == 0;)
        pool.started++;
    pthread_sigmask(SIG_SETMASK, &callers, NULL);
    pthread_attr_destroy(&attributes);
}

static bool take_pool(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, set_up);
    return survives_fork && !atomic_exchange(&pool.taken, true);
}

void gvi_run_tasks(gvi_task *run, void *context, size_t count, int threads) {
    if ((size_t)threads > count) threads = (int)count;
    if (threads <= 1 || !take_pool()) {
        for (size_t task = 0; task < count; task++) run(context, task, 0);
        return;
    }
    if (pool.started < threads - 1) start_workers(threads - 1);
    pool.run = run;
    pool.context = context;
    pool.threads = threads;
    for (size_t i = 0; i < (size_t)threads; i++) {
        atomic_store_explicit(&pool.shares[i].next, count * i / (size_t)threads, memory_order_relaxed);
        pool.shares[i].end = count * (i + 1) / (size_t)threads;
    }
    pool.open = true;
    pool.jobs++;
    if (pool.sleeping > 0) {
        pthread_mutex_lock(&pool.sleep_lock);
        pthread_cond_broadcast(&pool.wake);
        pthread_mutex_unlock(&pool.sleep_lock);
    }
    work_through_shares(0);
    /* Every task has been claimed, so a worker that has not woken yet need not be waited for. */
    pool.open = false;
    for (unsigned turns = 0; pool.inside > 0; turns++) {
        if (turns < 2000)
            gvi_pause();
        else
            sched_yield();
    }
    pool.taken = false;
}
