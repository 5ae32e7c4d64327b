/* The caller waits for tasks, never for threads: a worker reads the job only once it has claimed a task, so
 * one that is late, or has lost its core between tasks, holds nobody up. */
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
#include "base/futex.h"
#include "base/host_memory.h"
#include "base/tuning.h"

enum { STACK_BYTES = 1 << 20 };

/* A share packs the job's thread count, its last task + 1 and its next task, so that one compare-and-swap
 * claims a task and shows that the worker may have it. */
enum { TASK_BITS = 27, MAX_TASKS = (1 << TASK_BITS) - 1, CALLER_SLEEPS = 1 << TASK_BITS };

static struct {
    /* Each worker starts on the same share every time, which it may still have in its cache. */
    struct {
        alignas(GVI_CACHE_LINE) _Atomic uint64_t word;
    } shares[GVI_MAX_THREADS];
    alignas(GVI_CACHE_LINE) atomic_uint jobs; /* counts up to announce a job */
    atomic_int threads;
    gvi_task *run;
    void *context;
    alignas(GVI_CACHE_LINE) atomic_uint unfinished; /* tasks, and CALLER_SLEEPS */
    alignas(GVI_CACHE_LINE) atomic_bool taken;      /* by the one caller whose job this is */
    atomic_uint sleepers;                           /* see bit_of */
    atomic_int numbered;
    int started;
} pool;

static void reset(void) {
    memset(&pool, 0, sizeof pool);
}

static bool survives_fork;

static void set_up(void) {
    survives_fork = pthread_atfork(NULL, NULL, reset) == 0;
}

static unsigned bit_of(int worker) {
    return 1U << (worker < 31 ? worker : 31);
}

static bool claim(_Atomic uint64_t *share, int worker, size_t *task) {
    uint64_t word = *share;
    do {
        *task = word & MAX_TASKS;
        if (*task == (word >> TASK_BITS & MAX_TASKS) || (uint64_t)worker >= word >> 2 * TASK_BITS)
            return false;
    } while (!atomic_compare_exchange_weak(share, &word, word + 1));
    return true;
}

static void work_through_shares(int worker, int threads) {
    for (int i = 0; i < threads; i++) {
        unsigned done = 0;
        for (size_t task; claim(&pool.shares[(worker + i) % threads].word, worker, &task); done++)
            pool.run(pool.context, task, worker);
        if (done && atomic_fetch_sub(&pool.unfinished, done) == (done | CALLER_SLEEPS))
            gvi_futex_wake_all(&pool.unfinished);
    }
}

/* It offers its core to others while it has no task, which is when losing the core does no harm. */
static void await_job(int worker, unsigned seen, int64_t idle_since) {
    for (int64_t now, next_yield = idle_since; pool.jobs == seen; gvi_pause()) {
        if ((now = gvi_nanoseconds()) > idle_since + GVI_WORKER_SPIN_NANOSECONDS) {
            pool.sleepers |= bit_of(worker);
            gvi_futex_wait_bits(&pool.jobs, seen, bit_of(worker));
        } else if (now >= next_yield) {
            sched_yield();
            next_yield = now + GVI_YIELD_NANOSECONDS;
        }
    }
}

static void *serve(void *unused) {
    int worker = ++pool.numbered;
    fesetenv(FE_DFL_ENV);
    pthread_setname_np(pthread_self(), "gpuvec");
    /* A batch thread that wakes takes no core from a running one, which may be a caller or hold a task. */
    if (sched_getscheduler(0) == SCHED_OTHER) sched_setscheduler(0, SCHED_BATCH, &(struct sched_param){0});
    for (int64_t idle_since = gvi_nanoseconds();;) {
        unsigned seen = pool.jobs;
        int threads = pool.threads;
        if (worker < threads) {
            work_through_shares(worker, threads);
            idle_since = gvi_nanoseconds();
        }
        await_job(worker, seen, idle_since);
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
    for (pthread_t thread; pool.started < wanted && pthread_create(&thread, &attributes, serve, NULL) == 0;) {
        pool.started++;
        /* It would inherit this thread's mask. If those cores are no longer allowed, that has to do. */
        pthread_setaffinity_np(thread, sizeof(cpu_set_t), gvi_worker_cores());
    }
    pthread_sigmask(SIG_SETMASK, &callers, NULL);
    pthread_attr_destroy(&attributes);
}

static bool take_pool(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, set_up);
    return survives_fork && !atomic_exchange(&pool.taken, true);
}

/* Bits are cleared before the count changes, so that no worker can fall asleep with its bit gone. */
static void announce_job(int threads) {
    unsigned wanted = 2 * bit_of(threads - 1) - 1;
    unsigned asleep = pool.sleepers & wanted ? atomic_fetch_and(&pool.sleepers, ~wanted) : 0;
    pool.jobs++;
    asleep = (asleep | pool.sleepers) & wanted;
    if (asleep) gvi_futex_wake_bits(&pool.jobs, asleep);
}

/* It sleeps rather than yields, since a thread that is woken gets its core back sooner. */
static void await_tasks(void) {
    for (int64_t until = 0; pool.unfinished & MAX_TASKS; gvi_pause()) {
        int64_t now = gvi_nanoseconds();
        if (!until) until = now + GVI_CALLER_SPIN_NANOSECONDS;
        if (now < until) continue;
        unsigned left = atomic_fetch_or(&pool.unfinished, CALLER_SLEEPS) & MAX_TASKS;
        if (left) gvi_futex_wait(&pool.unfinished, left | CALLER_SLEEPS, NULL);
    }
}

void gvi_run_tasks(gvi_task *run, void *context, size_t count, int threads) {
    if ((size_t)threads > count) threads = (int)count;
    if (threads <= 1 || count > MAX_TASKS || !take_pool()) {
        for (size_t task = 0; task < count; task++) run(context, task, 0);
        return;
    }
    if (pool.started < threads - 1) start_workers(threads - 1);
    pool.run = run;
    pool.context = context;
    atomic_store_explicit(&pool.threads, threads, memory_order_relaxed);
    atomic_store_explicit(&pool.unfinished, (unsigned)count, memory_order_relaxed);
    for (uint64_t i = 0, n = (uint64_t)threads; i < n; i++)
        atomic_store_explicit(&pool.shares[i].word,
                              (n << TASK_BITS | count * (i + 1) / n) << TASK_BITS | count * i / n,
                              memory_order_release);
    announce_job(threads);
    work_through_shares(0, threads);
    await_tasks();
    pool.taken = false;
}
