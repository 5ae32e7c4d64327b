/* Making, slicing, moving and freeing vectors. */
#include "support/support.h"

START_TEST(a_vector_knows_its_length_and_dtype) {
    gv_vec *x = new_vector(GV_F64, 10), *view = slice_of(x, 9, 4, -3);
    ck_assert_uint_eq(gv_vec_length(x), 10);
    ck_assert_uint_eq(gv_vec_length(view), 4);
    ck_assert_int_eq(gv_vec_dtype(view), GV_F64);
    ck_assert_ptr_eq(gv_vec_stream(view), test_stream);
    ck_assert(gv_vec_length(NULL) == 0 && gv_vec_dtype(NULL) == 0 && !gv_vec_stream(NULL));
    ck_assert_str_eq(gv_dtype_name(GV_BF16), "bf16");
    ck_assert_str_eq(gv_dtype_name((gv_dtype)99), "invalid");
    ck_assert(gv_dtype_size(GV_I16) == 2 && gv_dtype_size((gv_dtype)0) == 0);
}
END_TEST

START_TEST(slices_of_slices) {
    gv_vec *x = VECTOR(GV_F32, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9), *odd = slice_of(x, 9, 5, -2);
    HOLDS(odd, 9, 7, 5, 3, 1);
    HOLDS(slice_of(odd, 4, 3, -2), 1, 5, 9);
    HOLDS(slice_of(slice_of(odd, 1, 1, PTRDIFF_MIN), 0, 1, PTRDIFF_MAX), 7);
    ck_assert_uint_eq(gv_vec_length(slice_of(x, 10, 0, 1)), 0);
}
END_TEST

START_TEST(partial_and_strided_transfers) {
    gv_vec *x = VECTOR(GV_F32, 0, 0, 0, 0, 0, 0);
    OK(gv_upload(x, (float[]){1, 2}, 2));
    OK(gv_upload(slice_of(x, 5, 3, -2), (float[]){7, 8}, 2));
    HOLDS(x, 1, 2, 0, 8, 0, 7);
    float got[3] = {-1, -1, -1};
    OK(gv_download(got, slice_of(x, 1, 3, 2), 2));
    ck_assert(got[0] == 2 && got[1] == 8 && got[2] == -1);
    OK(gv_upload(x, NULL, 0));
    OK(gv_download(NULL, vector_from(GV_F32, 0, NULL), 0));
}
END_TEST

START_TEST(handles_free_in_any_order) {
    size_t before = memory_figure(GV_MEMORY_IN_USE);
    gv_stream *stream;
    gv_vec *x, *view;
    OK(gv_stream_create(&stream, test_device));
    OK(gv_vec_from_host(&x, stream, GV_F32, 3, (float[]){1, 2, 3}));
    OK(gv_vec_slice(&view, x, 1, 2, 1));
    gv_stream_free(stream);
    gv_vec_free(x);
    ck_assert_uint_eq(memory_figure(GV_MEMORY_IN_USE), before + 12);
    OK(gv_scale(view, view, 2));
    HOLDS(view, 4, 6);
    gv_vec_free(view);
    ck_assert_uint_eq(memory_figure(GV_MEMORY_IN_USE), before);
    gv_vec_free(NULL);
    gv_stream_free(NULL);
    gv_timer_free(NULL);
}
END_TEST

START_TEST(the_pool_keeps_memory_until_trimmed) {
    enum { BYTES = 64 << 20 };
    OK(gv_fill(new_vector(GV_F32, BYTES / 4), 1));
    free_test_objects();
    OK(gv_sync(test_stream));
    size_t pooled = memory_figure(GV_MEMORY_POOLED);
    ck_assert(on_gpu() ? pooled >= BYTES : pooled == 0);
    OK(gv_pool_trim(test_device));
    ck_assert_uint_lt(memory_figure(GV_MEMORY_POOLED), BYTES);
    ck_assert_uint_le(memory_figure(GV_MEMORY_FREE), memory_figure(GV_MEMORY_TOTAL));
}
END_TEST

START_TEST(idle_pool_blocks_do_not_block_a_larger_vector) {
    size_t quarter = memory_figure(GV_MEMORY_FREE) / 4 / sizeof(float);
    new_vector(GV_F32, quarter);
    new_vector(GV_F32, quarter);
    free_test_objects();
    gv_vec *large = new_vector(GV_F32, 3 * quarter), *more;
    FAILS(gv_vec_create(&more, test_stream, GV_F32, 2 * quarter), GV_ERR_NO_MEMORY, "no room", "are free");
    OK(gv_fill(large, 7));
    ck_assert(element_at(large, 3 * quarter - 1) == 7);
    free_test_objects();
    OK(gv_pool_trim(test_device));
}
END_TEST

START_TEST(copy_crosses_devices) {
    gv_vec *there = vector_on(GV_DEVICE_CPU, GV_F32, 4), *here = new_vector(GV_F32, 4);
    OK(gv_arange(there, 1, 1));
    OK(gv_copy(here, slice_of(there, 3, 4, -1)));
    HOLDS(here, 4, 3, 2, 1);
    OK(gv_copy(there, slice_of(here, 1, 1, 1)));
    HOLDS(there, 3, 3, 3, 3);
    FAILS(gv_copy(there, slice_of(here, 0, 2, 1)), GV_ERR_LENGTH, "x has 2", "out has 4");
    if (on_gpu())
        FAILS(gv_add(here, here, there), GV_ERR_INVALID, "b is on the CPU", "out is on GPU", "gv_copy");
}
END_TEST

void add_vectors_tests(TCase *tests) {
    tcase_add_test(tests, a_vector_knows_its_length_and_dtype);
    tcase_add_test(tests, slices_of_slices);
    tcase_add_test(tests, partial_and_strided_transfers);
    tcase_add_test(tests, handles_free_in_any_order);
    tcase_add_test(tests, the_pool_keeps_memory_until_trimmed);
    if (on_gpu() && !is_brief()) tcase_add_test(tests, idle_pool_blocks_do_not_block_a_larger_vector);
    tcase_add_test(tests, copy_crosses_devices);
}
