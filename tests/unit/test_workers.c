/* The pool of threads: every task runs once, on the right cores, and nobody waits for a stalled worker. */
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/cpu_limit.h"
#include "base/workers.h"
#include "support/support.h"

enum { MAX_TASKS = 300, MAX_THREADS = 40 };

typedef struct {
    int threads, runs[MAX_TASKS];
    atomic_bool busy[MAX_THREADS], broke_a_rule;
} tally;

static void count_task(void *context, size_t task, int worker) {
    tally *seen = context;
    if (worker >= seen->threads || atomic_exchange(&seen->busy[worker], true)) seen->broke_a_rule = true;
    seen->runs[task]++;
    if (task == 100) sched_yield(); /* so that others join in, even on one core */
    seen->busy[worker] = false;
}

static bool runs_each_once(size_t count, int threads) {
    tally seen = {.threads = threads};
    gvi_run_tasks(count_task, &seen, count, threads);
    for (size_t task = 0; task < MAX_TASKS; task++)
        if (seen.runs[task] != (task < count)) return false;
    return !seen.broke_a_rule;
}

START_TEST(late_workers_keep_to_each_new_jobs_thread_count) {
    for (int job = 0; job < 400; job++)
        EXPECT(runs_each_once((size_t)job * 7 % MAX_TASKS, job % 3 ? 2 + job % 5 : MAX_THREADS), "job %d",
               job);
}
END_TEST

static struct {
    atomic_int arrived;
    int threads;
    pthread_t thread[MAX_THREADS];
    cpu_set_t cores[MAX_THREADS];
} meeting;

static void meet(void *context, size_t task, int worker) {
    (void)context, (void)task;
    meeting.thread[worker] = pthread_self();
    sched_getaffinity(0, sizeof(cpu_set_t), &meeting.cores[worker]);
    for (meeting.arrived++; meeting.arrived < meeting.threads;) usleep(100);
    if (worker > 0) usleep(2000); /* long enough for the caller to fall asleep */
}

/* It ends only if every one of the threads takes a task. */
static void call_meeting(int threads) {
    meeting.arrived = 0;
    meeting.threads = threads;
    gvi_run_tasks(meet, NULL, (size_t)threads, threads);
}

/* A child starts a pool of its own. */
static void expect_in_child(bool (*holds)(void)) {
    int status = 1;
    pid_t child = fork();
    if (child == 0) {
        alarm(60);
        _exit(!holds());
    }
    ck_assert(child > 0 && waitpid(child, &status, 0) == child);
    ck_assert_int_eq(status, 0);
}

static bool all_wake(void) {
    for (int round = 0; round < 6; round++) {
        call_meeting(round % 2 ? 3 : MAX_THREADS);
        usleep(2000);
    }
    return true;
}

START_TEST(sleeping_workers_and_a_sleeping_caller_are_woken) {
    expect_in_child(all_wake);
}
END_TEST

static atomic_int stalled;

static void stall(int signal) {
    (void)signal;
    for (stalled++;;) pause();
}

/* A worker that is stuck in a signal handler is like one that gets no core. Workers leave SIGBUS open. */
static bool jobs_end_without_the_workers(void) {
    sigaction(SIGBUS, &(struct sigaction){.sa_handler = stall}, NULL);
    call_meeting(4);
    usleep(20000);
    for (int worker = 1; worker < 4; worker++) pthread_kill(meeting.thread[worker], SIGBUS);
    while (stalled < 3) usleep(100);
    for (int job = 0; job < 10; job++) {
        if (!runs_each_once(MAX_TASKS, 5)) return false;
        usleep(2000); /* so that the one free worker sleeps again */
    }
    return true;
}

START_TEST(a_caller_does_not_wait_for_workers_that_hold_no_task) {
    expect_in_child(jobs_end_without_the_workers);
}
END_TEST

static bool workers_leave_the_callers_core(void) {
    cpu_set_t counted, one;
    sched_getaffinity(0, sizeof counted, &counted);
    gvi_thread_limit();
    CPU_ZERO(&one);
    CPU_SET((size_t)sched_getcpu(), &one);
    if (sched_setaffinity(0, sizeof one, &one) != 0) return false;
    call_meeting(3);
    call_meeting(3); /* a worker may have run before it was moved */
    return CPU_EQUAL(&meeting.cores[0], &one) && CPU_EQUAL(&meeting.cores[1], &counted) &&
           CPU_EQUAL(&meeting.cores[2], &counted);
}

START_TEST(workers_get_the_counted_cores_when_their_first_caller_is_pinned) {
    expect_in_child(workers_leave_the_callers_core);
}
END_TEST

void add_workers_tests(TCase *tests) {
    tcase_add_test(tests, late_workers_keep_to_each_new_jobs_thread_count);
    if (is_sanitized()) return; /* TSan allows no new threads after a fork */
    tcase_add_test(tests, sleeping_workers_and_a_sleeping_caller_are_woken);
    tcase_add_test(tests, a_caller_does_not_wait_for_workers_that_hold_no_task);
    tcase_add_test(tests, workers_get_the_counted_cores_when_their_first_caller_is_pinned);
}
