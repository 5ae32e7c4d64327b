/* Sixteen threads at once, on shared and separate streams. CI runs this under TSan too. */
#include <pthread.h>
#include <stdio.h>

#include "support/dlpack.h"
#include "support/support.h"

enum { THREADS = 16 };

typedef struct {
    int number;
    gv_vec *common; /* 0, 1, 2, ..., which all of them read */
    gv_plan *plan;  /* adds 1 to `counter` */
    char problem[900];
} worker;

static size_t length(void) {
    return wants_short_vectors() ? 700 : on_gpu() ? 400000 : 140000;
}

static int rounds(void) {
    return is_brief() ? 2 : is_emulated() || is_sanitized() ? 8 : 40;
}

/* Some sources are shared and some are the thread's own, so caches are filled and kernels compiled in a race.
 */
static bool evaluate(const worker *self, gv_vec *y, int round) {
    char source[256], *end = stpcpy(source, "y = x");
    int terms = round % 2 ? self->number % 6 : round % 5;
    for (int i = 0; i < terms; i++) end = stpcpy(end, " + x");
    stpcpy(end, " + k; total = sum(y - min(y))");
    gv_vec *x = self->common;
    int64_t total = 0, k = self->number, n = (int64_t)length();
    if (round % 4 == 3) GV_PREPARE(source, y, x, k, &total);
    GV_EVAL(source, y, x, k, &total);
    return total == (terms + 1) * n * (n - 1) / 2;
}

static bool go_through_the_host(gv_stream *stream, gv_vec *y, int64_t *host) {
    size_t n = length();
    gv_vec *wrapped, *reversed;
    gv_vec_wrap(&wrapped, stream, GV_I64, n, host, GV_WRAP_HOST);
    gv_vec_slice(&reversed, wrapped, n - 1, n, -1);
    gv_vec_free(wrapped);
    gv_download(host, y, n);
    int64_t first = host[0];
    gv_negative(reversed, y);
    gv_upload(y, host, n);
    gv_vec_free(reversed);
    return host[n - 1] == -first;
}

static bool use_a_plan_and_a_tensor(gv_stream *own, gv_vec *x) {
    gv_vec *y, *back, *element;
    gv_plan *plan;
    dl_managed *tensor;
    double sum = 0;
    gv_vec_create(&y, own, GV_I64, 9);
    gv_vec_slice(&element, x, 3, 1, 1);
    gv_fill(y, 0);
    gv_record_begin(own);
    gv_add(y, y, element);
    gv_record_end(own, &plan);
    gv_vec_free(element);
    for (int i = 0; i < 2; i++) gv_plan_run(plan);
    gv_plan_free(plan);
    gv_vec_to_dlpack(&tensor, y, -1);
    gv_vec_free(y);
    gv_vec_from_dlpack(&back, own, tensor);
    gv_sum(&sum, back);
    gv_vec_free(back);
    return sum == 54;
}

static void *work(void *argument) {
    worker *self = argument;
    int64_t *host = calloc(length(), sizeof *host);
    for (int round = 0; round < rounds() && host && !self->problem[0]; round++) {
        const gv_device_props *props;
        gv_stream *own;
        gv_vec *y;
        gv_device_info(test_device, &props);
        gv_stream_create(&own, test_device);
        gv_stream *stream = (self->number + round) % 2 ? own : test_stream;
        gv_vec_create(&y, stream, GV_I64, length());
        bool right = evaluate(self, y, round) && go_through_the_host(stream, y, host) &&
                     use_a_plan_and_a_tensor(own, self->common);
        gv_plan_run(self->plan);
        if (round % 7 == self->number) gv_pool_trim(test_device);
        gv_stream_free(own);
        gv_vec_free(y);
        const char *why;
        if (gv_take_error(&why) || !right)
            snprintf(self->problem, sizeof self->problem, "round %d went wrong. %s", round, why);
    }
    free(host);
    return host ? self : NULL;
}

START_TEST(sixteen_threads_get_right_answers) {
    gv_vec *common = new_vector(GV_I64, length()), *counter = VECTOR(GV_I64, 0);
    gv_plan *plan;
    OK(gv_arange(common, 0, 1));
    OK(gv_record_begin(test_stream) || GV_EVAL("counter += 1", counter) || gv_record_end(test_stream, &plan));
    worker *workers = scratch(THREADS * sizeof *workers);
    pthread_t threads[THREADS];
    void *finished[THREADS];
    for (int i = 0; i < THREADS; i++) {
        workers[i] = (worker){.number = i, .common = common, .plan = plan};
        ck_assert_int_eq(pthread_create(&threads[i], NULL, work, &workers[i]), 0);
    }
    for (int i = 0; i < THREADS; i++) pthread_join(threads[i], &finished[i]);
    gv_plan_free(plan);
    for (int i = 0; i < THREADS; i++)
        ck_assert_msg(finished[i] && !workers[i].problem[0], "thread %d: %s", i, workers[i].problem);
    HOLDS(counter, THREADS * rounds());
}
END_TEST

void add_threads_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, emulate_lazily, NULL);
    tcase_add_test(tests, sixteen_threads_get_right_answers);
}
