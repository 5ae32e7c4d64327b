/* Bad input gets its status and a sentence that names the cause, and changes nothing. */
#include <pthread.h>

#include "support/support.h"

START_TEST(null_arguments) {
    gv_vec *x = VECTOR(GV_F32, 1, 2), *made = x;
    float host[2];
    FAILS(gv_add(NULL, x, x), GV_ERR_INVALID, "gv_add: out is NULL");
    FAILS(gv_sub(x, NULL, x), GV_ERR_INVALID, "gv_sub: a is NULL");
    FAILS(gv_div(x, x, NULL), GV_ERR_INVALID, "gv_div: b is NULL");
    FAILS(gv_scale(x, NULL, 2), GV_ERR_INVALID, "gv_scale: x is NULL");
    FAILS(gv_axpy(NULL, 2, x), GV_ERR_INVALID, "gv_axpy: y is NULL");
    FAILS(gv_fill(NULL, 2), GV_ERR_INVALID, "gv_fill: out is NULL");
    FAILS(gv_copy(x, NULL), GV_ERR_INVALID, "gv_copy: x is NULL");
    FAILS(gv_upload(NULL, host, 2), GV_ERR_INVALID, "dst is NULL");
    FAILS(gv_upload(x, NULL, 2), GV_ERR_INVALID, "src is NULL");
    FAILS(gv_download(NULL, x, 2), GV_ERR_INVALID, "dst is NULL");
    FAILS(gv_download(host, NULL, 2), GV_ERR_INVALID, "src is NULL");
    FAILS(gv_vec_create(NULL, test_stream, GV_F32, 1), GV_ERR_INVALID, "vec is NULL");
    FAILS(gv_vec_slice(NULL, x, 0, 1, 1), GV_ERR_INVALID, "view is NULL");
    FAILS(gv_vec_slice(&made, NULL, 0, 1, 1), GV_ERR_INVALID, "vec is NULL");
    ck_assert_ptr_null(made);
    made = x;
    FAILS(gv_vec_from_host(&made, test_stream, GV_F32, 2, NULL), GV_ERR_INVALID,
          "gv_vec_from_host: data is NULL");
    ck_assert_ptr_null(made);
    FAILS(gv_stream_create(NULL, test_device), GV_ERR_INVALID, "stream is NULL");
    FAILS(gv_stream_device(test_stream, NULL), GV_ERR_INVALID, "device is NULL");
    FAILS(gv_device_count(NULL), GV_ERR_INVALID, "gpus is NULL");
    FAILS(gv_device_info(test_device, NULL), GV_ERR_INVALID, "props is NULL");
    FAILS(gv_device_memory(test_device, GV_MEMORY_FREE, NULL), GV_ERR_INVALID, "bytes is NULL");
    FAILS(gv_timer_create(NULL, test_stream), GV_ERR_INVALID, "timer is NULL");
    FAILS(gv_timer_start(NULL), GV_ERR_INVALID, "timer is NULL");
    HOLDS(x, 1, 2);
}
END_TEST

START_TEST(unequal_vectors) {
    gv_vec *x = VECTOR(GV_F32, 1, 2, 3), *shorter = VECTOR(GV_F32, 1, 2), *wider = VECTOR(GV_F64, 1, 2, 3);
    FAILS(gv_add(x, x, shorter), GV_ERR_LENGTH, "b has 2 elements", "out has 3");
    FAILS(gv_add(slice_of(x, 0, 1, 1), shorter, shorter), GV_ERR_LENGTH, "a has 2 elements", "out has 1");
    FAILS(gv_axpy(x, 1, wider), GV_ERR_TYPE, "x is f64", "y is f32", "gv_copy");
    FAILS(gv_upload(x, (float[4]){0}, 4), GV_ERR_LENGTH, "n is 4", "dst has only 3");
    FAILS(gv_download((float[4]){0}, x, SIZE_MAX), GV_ERR_LENGTH, "n is 18446744073709551615",
          "src has only 3");
    HOLDS(x, 1, 2, 3);
    OK(gv_add(x, x, x));
    HOLDS(x, 2, 4, 6);
}
END_TEST

START_TEST(impossible_sizes_and_dtypes) {
    gv_vec *made = new_vector(GV_F32, 1);
    FAILS(gv_vec_create(&made, test_stream, GV_F32, SIZE_MAX / 4 + 2), GV_ERR_LIMIT,
          "n is 4611686018427387905", "f32", "overflows");
    ck_assert_ptr_null(made);
    FAILS(gv_vec_create(&made, test_stream, GV_U8, SIZE_MAX), GV_ERR_LIMIT, "overflows");
    FAILS(gv_vec_create(&made, test_stream, (gv_dtype)0, 1), GV_ERR_TYPE, "dtype is 0");
    FAILS(gv_vec_create(&made, test_stream, (gv_dtype)18, 1), GV_ERR_TYPE, "dtype is 18");
    FAILS(gv_vec_create(&made, test_stream, GV_F64, (size_t)1 << 50), GV_ERR_NO_MEMORY,
          "n = 1125899906842624 f64", "9007199254740992 bytes", "are free");
    ck_assert_ptr_null(made);
    HOLDS(VECTOR(GV_F32, 5), 5);
}
END_TEST

START_TEST(slices_out_of_range) {
    gv_vec *x = new_vector(GV_F32, 10), *view;
    FAILS(gv_vec_slice(&view, x, 0, 2, 0), GV_ERR_INVALID, "step is 0");
    FAILS(gv_vec_slice(&view, x, 4, 4, 2), GV_ERR_LENGTH, "start = 4, n = 4 and step = 2", "10 elements");
    const struct {
        size_t start, n;
        ptrdiff_t step;
    } outside[] = {{0, 11, 1},
                   {10, 1, 1},
                   {11, 0, 1},
                   {3, 5, -1},
                   {10, 2, -1},
                   {SIZE_MAX, 2, 1},
                   {1, SIZE_MAX, 1},
                   {0, 3, PTRDIFF_MIN},
                   {0, 2, PTRDIFF_MAX},
                   {0, 5, (ptrdiff_t)1 << 62},
                   {0, ((size_t)1 << 63) + 1, 2}};
    for (size_t i = 0; i < COUNT_OF(outside); i++)
        FAILS(gv_vec_slice(&view, x, outside[i].start, outside[i].n, outside[i].step), GV_ERR_LENGTH,
              "reach outside");
}
END_TEST

START_TEST(devices_that_do_not_exist) {
    const gv_device_props *props;
    gv_stream *stream = test_stream;
    size_t bytes;
    FAILS(gv_stream_create(&stream, -3), GV_ERR_NO_DEVICE, "device -3 does not exist");
    ck_assert_ptr_null(stream);
    FAILS(gv_device_info(1000, &props), GV_ERR_NO_DEVICE, on_gpu() ? "GPU 1000 does not exist" : "GPU");
    ck_assert_ptr_null(props);
    FAILS(gv_pool_trim(INT32_MAX), GV_ERR_NO_DEVICE, "GPU");
    FAILS(gv_device_memory(test_device, (gv_memory_figure)9, &bytes), GV_ERR_INVALID, "figure is 9");
}
END_TEST

static void *fail_elsewhere(void *was_clean) {
    *(bool *)was_clean = gv_take_error(NULL) == GV_OK && !*gv_last_error();
    gv_scale(NULL, NULL, 1);
    return NULL;
}

START_TEST(the_first_and_last_errors_are_kept_for_each_thread) {
    gv_vec *x = VECTOR(GV_F32, 1, 2);
    const char *message;
    gv_upload(x, "", 3);
    gv_fill(NULL, 0);
    OK(gv_fill(x, 0));
    pthread_t thread;
    bool was_clean = false;
    ck_assert(pthread_create(&thread, NULL, fail_elsewhere, &was_clean) == 0 &&
              pthread_join(thread, NULL) == 0 && was_clean);
    ck_assert_str_eq(gv_last_error(), "gv_fill: out is NULL");
    ck_assert_int_eq(gv_take_error(&message), GV_ERR_LENGTH);
    ck_assert_str_eq(message, "gv_upload: n is 3, but dst has only 2 elements");
    ck_assert_int_eq(gv_take_error(&message), GV_OK);
    ck_assert_str_eq(message, "");
    ck_assert_str_eq(gv_status_name(GV_ERR_NO_MEMORY), "GV_ERR_NO_MEMORY");
    ck_assert_str_eq(gv_status_name((gv_status)-1), "unknown status");
}
END_TEST

void add_bad_input_tests(TCase *tests) {
    tcase_add_test(tests, null_arguments);
    tcase_add_test(tests, unequal_vectors);
    tcase_add_test(tests, impossible_sizes_and_dtypes);
    tcase_add_test(tests, slices_out_of_range);
    tcase_add_test(tests, devices_that_do_not_exist);
    tcase_add_test(tests, the_first_and_last_errors_are_kept_for_each_thread);
}
