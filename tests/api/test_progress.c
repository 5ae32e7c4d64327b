/* Reports of progress, and what a cancel leaves. */
#include <pthread.h>
#include <stdio.h>

#include "support/numbers.h"
#include "support/shaped.h"

/* Several chunks on each backend. */
#define MANY (wants_short_vectors() ? ((size_t)1 << 18) + 99 : ((size_t)5 << 22) + 99)

typedef struct {
    size_t reports, done, total, cancel_at;
    bool disorderly;
} watcher;

static int watch(size_t done, size_t total, void *user) {
    watcher *seen = user;
    seen->disorderly |=
        done > total || (seen->reports ? done <= seen->done || total != seen->total : done != 0);
    seen->reports++;
    seen->done = done;
    seen->total = total;
    return seen->reports == seen->cancel_at;
}

static watcher *new_watcher(size_t cancel_at) {
    watcher *seen = scratch(sizeof *seen);
    seen->cancel_at = cancel_at;
    OK(gv_stream_set_progress(test_stream, watch, seen));
    return seen;
}

static gv_vec *host_zeros(gv_dtype dtype, size_t n) {
    return vector_in(PAGEABLE, dtype, n, scratch(n * gv_dtype_size(dtype)));
}

START_TEST(reports_rise_to_the_length_of_every_pass_and_change_no_bit) {
    size_t n = MANY, index;
    gv_vec *x = host_zeros(GV_F64, n), *device = new_vector(GV_F64, n);
    double got, want;
    OK(gv_normal(device, 1) || gv_var(&want, device, 0));
    watcher *seen = new_watcher(0);
    OK(gv_fill(device, 0));
    ck_assert_uint_eq(seen->reports, 0);
    OK(gv_normal(x, 1));
    seen = new_watcher(0);
    OK(gv_var(&got, x, 0));
    ck_assert(got == want && seen->reports > 6 && seen->done == 2 * n && seen->total == 2 * n &&
              !seen->disorderly);
    ((double *)gv_vec_data(x))[n - 5] = 100;
    OK(gv_argmax(&index, x));
    ck_assert_uint_eq(index, n - 5);
    size_t reports = seen->reports;
    OK(gv_stream_set_progress(test_stream, NULL, NULL) || gv_fill(x, 1));
    ck_assert_uint_eq(seen->reports, reports);
}
END_TEST

/* A scan of one row, of rows and of columns; a scatter; and a compress. */
START_TEST(work_with_indices_reports_and_can_be_cancelled) {
    static const char *const sources[] = {
        "y = cumsum(x)", "reshaped = cumsum(reshape(x, (-1, 64)), axis=1); y = reshape(reshaped, -1)",
        "reshaped = cumsum(reshape(x, (-1, 64)), axis=0); y = reshape(reshaped, -1)", "y[x % 99] += x",
        "y = compress(x % 3 > 0, x)"};
    size_t n = (wants_short_vectors() ? MANY : MANY / 4) / 64 * 64;
    gv_vec *x = host_zeros(GV_I32, n), *y = host_zeros(GV_I32, n), *want = new_vector(GV_I32, n);
    OK(gv_arange(x, 0, 1) || gv_fill(want, 0));
    OK(GV_EVAL(sources[_i], gv_arg_vec("x", vector_from(GV_I32, n, gv_vec_data(x))), gv_arg_vec("y", want)));
    watcher *seen = new_watcher(0);
    OK(GV_EVAL(sources[_i], x, y));
    ck_assert(seen->reports > 2 && seen->done == seen->total && seen->total >= n && !seen->disorderly);
    seen = new_watcher(2);
    FAILS(GV_EVAL(sources[_i], x, gv_arg_vec("y", host_zeros(GV_I32, n))), GV_ERR_CANCELLED,
          "progress callback");
    ck_assert_uint_eq(seen->reports, 2);
    OK(gv_stream_set_progress(test_stream, NULL, NULL));
    ck_assert(memcmp(gv_vec_data(y), downloaded(want), n * sizeof(int32_t)) == 0);
}
END_TEST

START_TEST(a_cancel_leaves_new_values_then_old_ones_in_every_output) {
    size_t n = MANY;
    gv_vec *x = host_zeros(GV_F64, n), *y = vector_from(GV_F64, n, gv_vec_data(x));
    double sum = -1;
    watcher *seen = new_watcher((size_t)_i);
    FAILS(GV_EVAL("x = 1; y = 2; sum = sum(x)", x, y, &sum), GV_ERR_CANCELLED, "progress callback");
    size_t stopped = strtoull(strstr(gv_last_error(), "after ") + 6, NULL, 10);
    ck_assert(sum == -1 && seen->reports == (size_t)_i && stopped >= seen->done && stopped < n &&
              (stopped == 0) == (_i == 1));
    OK(gv_stream_set_progress(test_stream, NULL, NULL));
    const double *xs = gv_vec_data(x), *ys = downloaded(y);
    for (size_t i = 0; i < n; i++)
        EXPECT(xs[i] == (i < stopped) && ys[i] == 2 * xs[i], "element %zu of %zu", i, stopped);
    OK(gv_sum(&sum, x));
    ck_assert(sum == (double)stopped);
}
END_TEST

/* Many rows, a few long ones, and columns. */
static gv_vec *host_matrix(int which) {
    size_t other = which == 1 ? 2 : which == 0 ? MANY / 700 : 40;
    gv_vec *x = reshaped(host_zeros(GV_F64, MANY / other * other),
                         GV_SHAPE(which == 2 ? MANY / other : other, which == 2 ? other : MANY / other));
    OK(gv_normal(x, 1));
    return which == 2 ? transposed(x) : x;
}

static gv_vec *host_zeros_like(const gv_vec *x) {
    return reshaped(host_zeros(GV_F64, gv_vec_length(x)), gv_vec_rank(x), gv_vec_shape(x));
}

START_TEST(passes_with_rows_report_their_lengths_and_change_no_bit) {
    static const char source[] = "y = x - sum(x, axis=1, keepdims=true); few = 2 * few";
    gv_vec *x = host_matrix(_i), *y = host_zeros_like(x), *want = host_zeros_like(x),
           *few = host_zeros(GV_F64, 5);
    size_t n = gv_vec_length(x);
    OK(GV_EVAL(source, x, gv_arg_vec("y", want), few));
    watcher *seen = new_watcher(0);
    OK(GV_EVAL(source, x, y, few));
    ck_assert_uint_eq(seen->total, 2 * n + 5);
    ck_assert(seen->reports > 6 && seen->done == seen->total && !seen->disorderly);
    ck_assert(memcmp(gv_vec_data(y), gv_vec_data(want), n * sizeof(double)) == 0);
}
END_TEST

START_TEST(a_cancel_among_rows_leaves_later_passes_undone) {
    gv_vec *x = host_matrix(_i), *y = host_zeros_like(x);
    watcher *seen = new_watcher(2);
    FAILS(GV_EVAL("y = x - sum(x, axis=1, keepdims=true)", x, y), GV_ERR_CANCELLED, "progress callback");
    ck_assert(seen->reports == 2 && seen->done < gv_vec_length(x));
    const double *ys = gv_vec_data(y);
    for (size_t i = 0; i < gv_vec_length(y); i++) EXPECT(ys[i] == 0, "element %zu", i);
}
END_TEST

START_TEST(a_cancelled_transpose_stops_at_one_logical_index) {
    gv_vec *x = host_matrix(2), *y = host_zeros_like(x);
    new_watcher(2);
    FAILS(gv_copy(y, x), GV_ERR_CANCELLED, "progress callback");
    size_t stopped = strtoull(strstr(gv_last_error(), "after ") + 6, NULL, 10), n = gv_vec_length(x);
    ck_assert(stopped > 0 && stopped < n);
    const double *ys = gv_vec_data(y);
    for (size_t i = 0; i < n; i++) EXPECT((ys[i] != 0) == (i < stopped), "element %zu of %zu", i, stopped);
}
END_TEST

START_TEST(a_cancel_at_the_very_end_is_too_late) {
    gv_vec *x = host_zeros(GV_F32, 3);
    watcher *seen = new_watcher(2);
    OK(gv_fill(x, 4));
    ck_assert(seen->reports == 2 && ((float *)gv_vec_data(x))[2] == 4);
}
END_TEST

START_TEST(copies_report_and_can_be_cancelled) {
    size_t n = (size_t)130 << 20;
    char *host = memset(scratch(n), 1, n);
    gv_vec *x = new_vector(GV_U8, n);
    watcher *seen = new_watcher(0);
    OK(gv_upload(x, host, n));
    ck_assert(seen->reports == 3 && seen->done == n && !seen->disorderly);
    seen = new_watcher(2);
    FAILS(gv_download(memset(host, 0, n), x, n), GV_ERR_CANCELLED, "gv_download");
    ck_assert(host[seen->done - 1] == 1 && host[seen->done] == 0);
}
END_TEST

static int use_the_stream(size_t done, size_t total, void *counter) {
    (void)done, (void)total;
    return GV_EVAL("counter = sum(counter) + 1", gv_arg_vec("counter", counter)) ||
           gv_download(&(double){0}, counter, 1);
}

START_TEST(the_callback_may_use_the_same_stream) {
    size_t n = MANY;
    gv_vec *x = host_zeros(GV_F64, n), *counter = VECTOR(GV_F64, 0);
    double sum;
    OK(gv_stream_set_progress(test_stream, use_the_stream, counter));
    OK(GV_EVAL("x = 2; sum = sum(x * mean(x))", x, &sum) || gv_stream_set_progress(test_stream, NULL, NULL));
    ck_assert(on_gpu() || gv_last_launches() == 2);
    ck_assert(sum == 4 * (double)n && element_at(counter, 0) > 6);
}
END_TEST

static void *sync_and_return_status(void *status) {
    *(gv_status *)status = gv_sync(test_stream);
    return NULL;
}

static int wait_for_a_thread_that_syncs(size_t done, size_t total, void *status) {
    (void)done, (void)total;
    pthread_t thread;
    return pthread_create(&thread, NULL, sync_and_return_status, status) || pthread_join(thread, NULL);
}

START_TEST(the_callback_may_wait_for_a_thread_that_syncs_the_stream) {
    gv_vec *x = host_zeros(GV_F32, MANY);
    gv_status synced = GV_ERR_INVALID;
    OK(gv_stream_set_progress(test_stream, wait_for_a_thread_that_syncs, &synced) || gv_fill(x, 1));
    ck_assert_int_eq(synced, GV_OK);
}
END_TEST

START_TEST(the_callback_goes_with_the_streams_handle) {
    gv_stream *stream;
    gv_vec *x;
    watcher seen = {0};
    OK(gv_stream_create(&stream, test_device) || gv_stream_set_progress(stream, watch, &seen) ||
       gv_vec_wrap(&x, stream, GV_U8, 3, scratch(3), GV_WRAP_HOST));
    gv_stream_free(stream);
    OK(gv_fill(kept(x), 1));
    ck_assert(seen.reports == 0 && !gv_vec_data(slice_of(x, 3, 0, 1)));
}
END_TEST

void add_progress_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, emulate_lazily, NULL);
    tcase_add_loop_test(tests, work_with_indices_reports_and_can_be_cancelled, 0, 5);
    tcase_add_test(tests, reports_rise_to_the_length_of_every_pass_and_change_no_bit);
    tcase_add_loop_test(tests, a_cancel_leaves_new_values_then_old_ones_in_every_output, 1, 4);
    tcase_add_loop_test(tests, passes_with_rows_report_their_lengths_and_change_no_bit, 0, 3);
    tcase_add_loop_test(tests, a_cancel_among_rows_leaves_later_passes_undone, 0, 3);
    tcase_add_test(tests, a_cancelled_transpose_stops_at_one_logical_index);
    tcase_add_test(tests, a_cancel_at_the_very_end_is_too_late);
    tcase_add_test(tests, the_callback_goes_with_the_streams_handle);
    tcase_add_test(tests, copies_report_and_can_be_cancelled);
    tcase_add_test(tests, the_callback_may_use_the_same_stream);
    tcase_add_test(tests, the_callback_may_wait_for_a_thread_that_syncs_the_stream);
}
