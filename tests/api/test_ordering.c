/* A stream orders the calls of all threads, and on the CPU unrelated calls still run side by side. */
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/support.h"

enum { THREADS = 8 };

static int rounds(void) {
    return is_brief() ? 4 : is_emulated() || is_sanitized() ? 20 : 300;
}

/* What the threads of a test share. */
static struct {
    gv_vec *total, *one, *one_elsewhere, *alias, *reversed;
    gv_plan *plan;
    size_t length;
    bool (*call)(int thread, int round);
    atomic_int next_thread, failures;
} race;

static void *call_repeatedly(void *unused) {
    int thread = race.next_thread++;
    for (int round = 0; round < rounds(); round++) race.failures += !race.call(thread, round);
    race.failures += gv_take_error(NULL) != GV_OK;
    return unused;
}

/* The CPU treats short calls and long ones differently. */
static void prepare_race(bool is_long) {
    size_t n = race.length = !is_long ? 100 : wants_short_vectors() ? 700 : 20000;
    race.total = new_vector(GV_I32, n);
    race.one = new_vector(GV_I32, n);
    race.one_elsewhere = on_a_new_stream(GV_I32, n);
    race.reversed = slice_of(race.total, n - 1, n, -1);
    OK(gv_fill(race.total, 0) || gv_fill(race.one, 1) || gv_fill(race.one_elsewhere, 1) ||
       gv_vec_wrap(&race.alias, test_stream, GV_I32, n, gv_vec_data(race.total), GV_WRAP_DEVICE));
    kept(race.alias);
}

static void run_race(bool (*call)(int thread, int round)) {
    pthread_t threads[THREADS];
    race.call = call;
    race.next_thread = race.failures = 0;
    for (int i = 0; i < THREADS; i++)
        ck_assert_int_eq(pthread_create(&threads[i], NULL, call_repeatedly, NULL), 0);
    for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
    ck_assert_int_eq(race.failures, 0);
}

static void expect_every_total(int want) {
    const int32_t *got = downloaded(race.total);
    for (size_t i = 0; i < race.length; i++)
        EXPECT(got[i] == want, "element %zu is %d, not %d", i, got[i], want);
}

static bool add_one(int thread, int round) {
    gv_vec *total = race.total, *one = race.one;
    switch ((thread + round) % 6) {
    case 0: return gv_add(total, total, one) == GV_OK;
    case 1: return GV_EVAL("total += one", total, one) == GV_OK;
    case 2: return gv_plan_run(race.plan) == GV_OK;
    case 3: return gv_add(total, total, race.one_elsewhere) == GV_OK;
    case 4: return gv_add(race.alias, race.alias, one) == GV_OK;
    default: return gv_add(race.reversed, race.reversed, one) == GV_OK;
    }
}

START_TEST(no_update_is_lost) {
    prepare_race(_i);
    OK(gv_record_begin(test_stream) || gv_add(race.total, race.total, race.one) ||
       gv_record_end(test_stream, &race.plan));
    run_race(add_one);
    gv_plan_free(race.plan);
    expect_every_total(THREADS * rounds());
}
END_TEST

/* Every write leaves all the elements equal. */
static bool write_or_read_all(int thread, int round) {
    size_t n = race.length;
    int32_t *host = malloc(n * sizeof *host), spread = 0;
    gv_vec *total = race.total;
    double variance = 0;
    if (!host) return false;
    for (size_t i = 0; i < n; i++) host[i] = thread * 1000 + round;
    switch ((thread + round) % 6) {
    case 0: gv_upload(total, host, n); break;
    case 1: gv_download(host, total, n); break;
    case 2: gv_copy(total, race.one); break;
    case 3: gv_var(&variance, total, 0); break;
    case 4: gv_fill(total, round); break;
    default: GV_EVAL("spread = max(total) - min(total)", &spread, total); break;
    }
    bool equal = spread == 0 && variance == 0 && memcmp(host, host + 1, (n - 1) * sizeof *host) == 0;
    free(host);
    return equal;
}

START_TEST(no_call_sees_half_of_another) {
    prepare_race(_i);
    run_race(write_or_read_all);
}
END_TEST

static bool add_one_through_a_copy(int thread, int round) {
    (void)thread, (void)round;
    return gv_add(race.total, race.reversed, race.one) == GV_OK;
}

START_TEST(an_op_and_the_copy_of_its_input_are_one_call) {
    prepare_race(_i);
    run_race(add_one_through_a_copy);
    expect_every_total(THREADS * rounds());
}
END_TEST

/* It is queued on one stream or the other, and both threads use the memory of both. */
static bool move_one_across(int thread, int round) {
    (void)round;
    gv_vec *to = thread % 2 ? race.total : race.one_elsewhere,
           *from = thread % 2 ? race.one_elsewhere : race.total;
    return GV_EVAL("to += 1; from -= 1", to, from) == GV_OK;
}

START_TEST(calls_that_mix_streams_in_opposite_orders_do_not_deadlock) {
    prepare_race(_i);
    run_race(move_one_across);
    expect_every_total(0);
}
END_TEST

/* A call on a thread of its own. */
typedef struct {
    pthread_t thread;
    gv_status (*call)(gv_vec *vec);
    gv_vec *vec;
    gv_status status;
    atomic_bool finished;
} background;

static void *make_call(void *argument) {
    background *job = argument;
    job->status = job->call(job->vec);
    job->finished = true;
    return NULL;
}

static background *start(gv_status (*call)(gv_vec *vec), gv_vec *vec) {
    background *job = scratch(sizeof *job);
    *job = (background){.call = call, .vec = vec};
    ck_assert_int_eq(pthread_create(&job->thread, NULL, make_call, job), 0);
    return job;
}

static void finish(background *job) {
    pthread_join(job->thread, NULL);
    ck_assert_int_eq(job->status, GV_OK);
}

static gv_status increment(gv_vec *x) {
    return GV_EVAL("x += 1", x);
}

static gv_status sync_its_stream(gv_vec *x) {
    return gv_sync(gv_vec_stream(x));
}

static sem_t entered, may_go_on;
static atomic_bool stops_next_call;
static gv_vec *used_by_callback;

/* Keeps a call under way for as long as the test likes. */
static int stop_at_the_start(size_t done, size_t total, void *user) {
    (void)total, (void)user;
    if (done > 0 || !atomic_exchange(&stops_next_call, false)) return 0;
    sem_post(&entered);
    sem_wait(&may_go_on);
    return used_by_callback && (increment(used_by_callback) || sync_its_stream(used_by_callback));
}

static background *start_and_stop(gv_vec *vec) {
    gv_vec *on_host;
    OK(gv_vec_wrap(&on_host, test_stream, GV_I32, gv_vec_length(vec), gv_vec_data(vec), GV_WRAP_HOST));
    stops_next_call = true;
    background *job = start(increment, kept(on_host));
    sem_wait(&entered);
    return job;
}

static void stop_calls_in_a_callback(gv_vec *used) {
    used_by_callback = used;
    ck_assert(sem_init(&entered, 0, 0) == 0 && sem_init(&may_go_on, 0, 0) == 0);
    OK(gv_stream_set_progress(test_stream, stop_at_the_start, NULL));
}

START_TEST(only_calls_on_the_same_memory_wait) {
    gv_vec *x = VECTOR(GV_I32, 0, 0, 0, 0), *front = slice_of(x, 0, 2, 1), *back = slice_of(x, 2, 2, 1);
    gv_vec *elsewhere = on_a_new_stream(GV_I32, 2);
    int idle;
    stop_calls_in_a_callback(NULL);
    background *stopped = start_and_stop(front);
    OK(increment(back) || gv_copy(elsewhere, back) || sync_its_stream(elsewhere) ||
       gv_stream_query(test_stream, &idle));
    background *same = start(increment, x);
    usleep(30000);
    bool waited = !same->finished;
    sem_post(&may_go_on);
    finish(stopped), finish(same);
    ck_assert(waited && !idle);
    OK(gv_stream_query(test_stream, &idle));
    ck_assert(idle);
    HOLDS(x, 2, 2, 2, 2);
}
END_TEST

START_TEST(a_sync_waits_for_another_threads_call) {
    enum { N = 1 << 24 };
    gv_vec *x = new_vector(GV_I32, N);
    const int32_t *values = gv_vec_data(x);
    OK(gv_fill(x, 0));
    background *job = start(increment, x);
    for (int idle = 1; idle && !job->finished;) OK(gv_stream_query(test_stream, &idle));
    OK(gv_sync(test_stream));
    bool has_ended = values[0] == 1 && values[N / 2] == 1 && values[N - 1] == 1;
    finish(job);
    ck_assert(has_ended);
}
END_TEST

/* Both callbacks sync the stream that both calls are on. They also use a vector that waiting calls want, of
 * which there are more than can be listed. */
START_TEST(callbacks_that_use_the_library_do_not_deadlock) {
    enum { WAITING = 280 };
    gv_vec *x = VECTOR(GV_I32, 0, 0, 0);
    stop_calls_in_a_callback(slice_of(x, 2, 1, 1));
    background *jobs[2 + WAITING] = {start_and_stop(slice_of(x, 0, 1, 1))};
    jobs[1] = start_and_stop(slice_of(x, 1, 1, 1));
    for (int i = 0; i < WAITING; i++) jobs[2 + i] = start(increment, x);
    sem_post(&may_go_on), sem_post(&may_go_on);
    for (size_t i = 0; i < COUNT_OF(jobs); i++) finish(jobs[i]);
    HOLDS(x, WAITING + 1, WAITING + 1, WAITING + 2);
}
END_TEST

START_TEST(a_forked_child_does_not_wait_for_its_parents_threads) {
    gv_vec *x = VECTOR(GV_I32, 0, 0);
    int status = 1;
    stop_calls_in_a_callback(NULL);
    background *stopped = start_and_stop(x);
    pid_t child = fork();
    if (child == 0) {
        alarm(60);
        _exit(increment(x) || sync_its_stream(x));
    }
    sem_post(&may_go_on);
    finish(stopped);
    ck_assert(child > 0 && waitpid(child, &status, 0) == child && status == 0);
}
END_TEST

/* The plan has more vectors than are tracked one by one. */
static bool run_the_plan_or_add(int thread, int round) {
    (void)round;
    return (thread % 2 ? gv_plan_run(race.plan) : increment(race.total)) == GV_OK;
}

START_TEST(a_plan_of_many_vectors_is_ordered_with_the_last) {
    gv_vec *others[200];
    prepare_race(true);
    for (size_t i = 0; i < COUNT_OF(others); i++) others[i] = new_vector(GV_I32, 2);
    OK(gv_record_begin(test_stream));
    for (size_t i = 0; i < COUNT_OF(others); i++) OK(gv_fill(others[i], 1));
    OK(increment(race.total) || gv_record_end(test_stream, &race.plan));
    run_race(run_the_plan_or_add);
    gv_plan_free(race.plan);
    expect_every_total(THREADS * rounds());
}
END_TEST

void add_ordering_tests(TCase *tests) {
    tcase_add_loop_test(tests, no_update_is_lost, 0, 2);
    tcase_add_loop_test(tests, no_call_sees_half_of_another, 0, 2);
    if (on_gpu()) return;
    tcase_add_loop_test(tests, an_op_and_the_copy_of_its_input_are_one_call, 0, 2);
    tcase_add_loop_test(tests, calls_that_mix_streams_in_opposite_orders_do_not_deadlock, 0, 2);
    tcase_add_test(tests, only_calls_on_the_same_memory_wait);
    tcase_add_test(tests, a_sync_waits_for_another_threads_call);
    tcase_add_test(tests, callbacks_that_use_the_library_do_not_deadlock);
    tcase_add_test(tests, a_forked_child_does_not_wait_for_its_parents_threads);
    tcase_add_test(tests, a_plan_of_many_vectors_is_ordered_with_the_last);
}
