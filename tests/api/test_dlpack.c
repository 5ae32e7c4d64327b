/* DLPack with tensors of the tests' own making. examples/share_tensors.py meets real producers and consumers.
 */
#include "support/dlpack.h"
#include "support/support.h"

typedef struct {
    dl_managed managed;
    int64_t shape[3], strides[3];
    int deletions;
    gv_vec *memory;
} lent;

/* It uses the library, as a real deleter may, and spoils the memory for any work that has not run yet. */
static void take_back(dl_managed *managed) {
    lent *tensor = managed->manager_ctx;
    tensor->deletions++;
    gv_fill(tensor->memory, -1);
    gv_sync(gv_vec_stream(tensor->memory));
}

/* Twelve i32, 0 to 11, which a stream of the lender's own holds. */
static lent *lend(int32_t ndim, const int64_t *shape, const int64_t *strides) {
    lent *tensor = scratch(sizeof *tensor);
    tensor->memory = on_a_new_stream(GV_I32, 12);
    OK(gv_arange(tensor->memory, 0, 1) || gv_sync(gv_vec_stream(tensor->memory)));
    for (int i = 0; i < ndim; i++) tensor->shape[i] = shape[i], tensor->strides[i] = strides ? strides[i] : 0;
    tensor->managed = (dl_managed){{1, 7},
                                   tensor,
                                   take_back,
                                   0,
                                   {gv_vec_data(tensor->memory),
                                    {on_gpu() ? DL_CUDA : DL_CPU, on_gpu() ? test_device : 0},
                                    ndim,
                                    {DL_INT, 32, 1},
                                    tensor->shape,
                                    strides ? tensor->strides : NULL,
                                    0}};
    return tensor;
}

#define LIST(...)       \
    (const int64_t[]) { \
        __VA_ARGS__     \
    }

static gv_vec *imported(lent *tensor) {
    gv_vec *vec;
    tensor->managed.deleter = NULL;
    OK(gv_vec_from_dlpack(&vec, test_stream, &tensor->managed));
    return kept(vec);
}

START_TEST(import_takes_any_stride_and_flattens_what_is_contiguous) {
    HOLDS(imported(lend(0, NULL, NULL)), 0);
    HOLDS(imported(lend(1, LIST(3), LIST(5))), 0, 5, 10);
    HOLDS(imported(lend(2, LIST(2, 2), NULL)), 0, 1, 2, 3);
    HOLDS(imported(lend(3, LIST(2, 1, 3), LIST(3, 99, 1))), 0, 1, 2, 3, 4, 5);
    HOLDS(imported(lend(2, LIST(3, 1), LIST(4, 1))), 0, 4, 8);
    ck_assert_uint_eq(gv_vec_length(imported(lend(3, LIST(INT64_MAX, INT64_MAX, 0), LIST(7, 7, 7)))), 0);
    lent *reversed = lend(1, LIST(3), LIST(-2)), *repeated = lend(1, LIST(700), LIST(0));
    reversed->managed.dl_tensor.byte_offset = repeated->managed.dl_tensor.byte_offset = 44;
    HOLDS(imported(reversed), 11, 9, 7);
    gv_vec *x = imported(repeated), *y = new_vector(GV_I32, 700);
    double sum;
    OK(gv_add(y, x, x) || GV_EVAL("sum = sum(x * y)", x, y, &sum));
    ck_assert(sum == 700 * 11 * 22 && element_at(x, 699) == 11);
    FAILS(gv_fill(x, 0), GV_ERR_INVALID, "read-only");
}
END_TEST

START_TEST(the_deleter_runs_once_after_the_views_and_the_queued_work) {
    lent *tensor = lend(1, LIST(12), NULL);
    gv_stream *own;
    gv_vec *x, *view, *y = new_vector(GV_I32, 2);
    OK(gv_stream_create(&own, test_device) || gv_vec_from_dlpack(&x, own, &tensor->managed) ||
       gv_vec_slice(&view, x, 10, 2, 1));
    gv_vec_free(x);
    OK(gv_sync(own));
    ck_assert_int_eq(tensor->deletions, 0);
    OK(gv_add(y, view, view));
    gv_vec_free(view);
    if (is_emulated()) ck_assert_int_eq(tensor->deletions, 0); /* so freeing has not waited */
    if (_i) OK(gv_sync(own));
    if (_i) ck_assert_int_eq(tensor->deletions, 1);
    gv_stream_free(own);
    ck_assert_int_eq(tensor->deletions, 1);
    HOLDS(y, 20, 22);
}
END_TEST

static void refused(lent *tensor, gv_status status, const char *phrase) {
    gv_vec *vec = tensor->memory;
    FAILS(gv_vec_from_dlpack(&vec, test_stream, &tensor->managed), status, phrase);
    OK(gv_sync(test_stream));
    ck_assert(!vec && tensor->deletions == 0);
}

static lent *changed;
#define WITH(field, value) (changed = lend(1, LIST(12), NULL), changed->managed.field = (value), changed)

START_TEST(a_refused_tensor_stays_the_callers) {
    refused(WITH(version.major, 2), GV_ERR_UNSUPPORTED, "version 2.7");
    refused(WITH(version.major, 0), GV_ERR_UNSUPPORTED, "version 0.7");
    refused(WITH(dl_tensor.dtype.code, DL_COMPLEX), GV_ERR_TYPE, "code 5");
    refused(WITH(dl_tensor.dtype.bits, 4), GV_ERR_TYPE, "4 bits");
    refused(WITH(dl_tensor.dtype.lanes, 4), GV_ERR_TYPE, "4 lanes");
    refused(WITH(dl_tensor.device.type, 7), GV_ERR_UNSUPPORTED, "device type is 7");
    refused(WITH(dl_tensor.ndim, -1), GV_ERR_INVALID, "ndim is -1");
    refused(WITH(dl_tensor.shape, NULL), GV_ERR_INVALID, "shape is NULL");
    refused(WITH(dl_tensor.data, NULL), GV_ERR_INVALID, "data is NULL");
    refused(WITH(dl_tensor.byte_offset, 2), GV_ERR_INVALID, "multiple of 4");
    refused(WITH(dl_tensor.byte_offset, UINT64_MAX), GV_ERR_LIMIT, "byte_offset");
    refused(on_gpu() ? WITH(dl_tensor.device.id, 40) : WITH(dl_tensor.device.type, DL_CUDA), GV_ERR_INVALID,
            "the tensor is on GPU");
    refused(lend(1, LIST(-3), NULL), GV_ERR_INVALID, "shape[0] is -3");
    refused(lend(2, LIST(3, 4), LIST(1, 3)), GV_ERR_UNSUPPORTED, "not contiguous");
    refused(lend(2, LIST(2, 2), LIST(4, 1)), GV_ERR_UNSUPPORTED, "strides[0] is 4, not 2");
    refused(lend(3, LIST(INT64_MAX, 2, 2), NULL), GV_ERR_LIMIT, "overflows");
    refused(lend(1, LIST(3), LIST(INT64_MIN / 2)), GV_ERR_LIMIT, "address space");
    refused(lend(1, LIST(3), LIST(-((int64_t)1 << 56))), GV_ERR_LIMIT, "address space");
    gv_vec *vec;
    FAILS(gv_vec_from_dlpack(&vec, test_stream, NULL), GV_ERR_INVALID, "tensor is NULL");
    FAILS(gv_vec_from_dlpack(NULL, test_stream, &changed->managed), GV_ERR_INVALID, "vec is NULL");
}
END_TEST

START_TEST(export_describes_each_dtype_and_comes_back_the_same) {
    static const uint8_t codes[] = {
        [GV_BOOL] = 6, [GV_U8] = 1, 1, 1, 1, [GV_F16] = 2, 4, 2, 2, [GV_C64] = 5, 5, [GV_F8E4M3] = 10, 12};
    gv_dtype dtype = (gv_dtype)_i;
    home where = _i % 2 ? ON_DEVICE : PAGEABLE;
    gv_vec *x = vector_in(where, dtype, 5, scratch(5 * gv_dtype_size(dtype))), *view = slice_of(x, 4, 3, -2),
           *back, *is_set = new_vector(GV_BOOL, 3);
    dl_managed *tensor;
    OK(gv_copy(x, VECTOR(GV_U8, 1, 0, 0, 0, 0)));
    OK(gv_vec_to_dlpack(&tensor, view, 0));
    const dl_plain *plain = &tensor->dl_tensor;
    ck_assert(tensor->version.major == 1 && tensor->flags == 0 && plain->ndim == 1 && plain->shape[0] == 3 &&
              plain->strides[0] == -2);
    ck_assert(plain->dtype.code == codes[dtype] && plain->dtype.bits == 8 * gv_dtype_size(dtype) &&
              plain->dtype.lanes == 1);
    ck_assert((char *)plain->data + plain->byte_offset == gv_vec_data(view));
    ck_assert_int_eq(plain->device.type, on_gpu() && where == ON_DEVICE ? DL_CUDA : DL_CPU);
    OK(gv_vec_from_dlpack(&back, test_stream, tensor));
    ck_assert(gv_vec_dtype(kept(back)) == dtype);
    ck_assert_uint_eq(tensor->version.minor, codes[dtype] >= 10);
    OK(GV_EVAL("is_set = back == 1", is_set, back));
    HOLDS(is_set, 0, 0, 1);
}
END_TEST

START_TEST(an_export_keeps_the_storage_and_the_read_only_flag) {
    size_t before = memory_figure(GV_MEMORY_IN_USE);
    gv_vec *x, *back;
    dl_managed *tensor, *again;
    OK(gv_vec_from_host(&x, test_stream, GV_F32, 2, (float[]){4, 5}) || gv_vec_to_dlpack(&tensor, x, -1));
    FAILS(gv_vec_to_dlpack(&again, x, -2), GV_ERR_INVALID, "consumer_stream is -2");
    FAILS(gv_vec_to_dlpack(&again, NULL, 0), GV_ERR_INVALID, "vec is NULL");
    FAILS(gv_vec_to_dlpack(NULL, x, 0), GV_ERR_INVALID, "tensor is NULL");
    gv_vec_free(x);
    tensor->flags |= DL_READ_ONLY;
    OK(gv_vec_from_dlpack(&back, test_stream, tensor) || gv_vec_to_dlpack(&again, back, -1));
    FAILS(gv_negative(back, back), GV_ERR_INVALID, "read-only");
    HOLDS(back, 4, 5);
    gv_vec_free(back);
    ck_assert(again->flags == DL_READ_ONLY && memory_figure(GV_MEMORY_IN_USE) == before + 8);
    again->deleter(again);
    OK(gv_sync(test_stream));
    ck_assert_uint_eq(memory_figure(GV_MEMORY_IN_USE), before);
}
END_TEST

START_TEST(a_shaped_import_keeps_shape_and_strides_and_exports_them_again) {
    lent *tensor = lend(2, LIST(2, 3), LIST(-1, 4));
    tensor->managed.dl_tensor.byte_offset = 4;
    gv_vec *x;
    dl_managed *again;
    OK(gv_vec_from_dlpack_shaped(&x, test_stream, &tensor->managed) || gv_vec_to_dlpack(&again, x, -1));
    HOLDS(x, 1, 5, 9, 0, 4, 8);
    gv_vec_free(x);
    const dl_plain *plain = &again->dl_tensor;
    ck_assert(plain->ndim == 2 && plain->shape[0] == 2 && plain->shape[1] == 3 && plain->strides[0] == -1 &&
              plain->strides[1] == 4 && again->flags == 0);
    again->deleter(again);
    OK(gv_sync(test_stream));
    ck_assert_int_eq(tensor->deletions, 1);
}
END_TEST

START_TEST(a_shaped_import_may_be_a_scalar_or_an_expanded_row) {
    lent *scalar = lend(0, NULL, NULL), *rows = lend(2, LIST(2, 3), LIST(0, 1));
    scalar->managed.deleter = rows->managed.deleter = NULL;
    gv_vec *x;
    OK(gv_vec_from_dlpack_shaped(&x, test_stream, &scalar->managed));
    ck_assert(gv_vec_rank(kept(x)) == 0 && gv_vec_length(x) == 1);
    OK(gv_vec_from_dlpack_shaped(&x, test_stream, &rows->managed));
    HOLDS(kept(x), 0, 1, 2, 0, 1, 2);
    FAILS(gv_fill(x, 0), GV_ERR_INVALID, "read-only", "(2, 3)");
}
END_TEST

START_TEST(a_shaped_import_refuses_nine_axes_and_wild_strides) {
    lent *nine = WITH(dl_tensor.ndim, 9), *wild = lend(2, LIST(3, 3), LIST(INT64_MAX / 2, INT64_MAX / 2));
    nine->managed.dl_tensor.shape = (int64_t[]){1, 1, 1, 1, 1, 1, 1, 1, 1};
    gv_vec *x;
    FAILS(gv_vec_from_dlpack_shaped(&x, test_stream, &nine->managed), GV_ERR_LIMIT, "9 dimensions");
    FAILS(gv_vec_from_dlpack_shaped(&x, test_stream, &wild->managed), GV_ERR_LIMIT, "address space",
          "(3, 3)");
    ck_assert(!x && nine->deletions == 0 && wild->deletions == 0);
}
END_TEST

void add_dlpack_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, emulate_lazily, NULL);
    tcase_add_test(tests, import_takes_any_stride_and_flattens_what_is_contiguous);
    tcase_add_loop_test(tests, the_deleter_runs_once_after_the_views_and_the_queued_work, 0, 2);
    tcase_add_test(tests, a_refused_tensor_stays_the_callers);
    tcase_add_loop_test(tests, export_describes_each_dtype_and_comes_back_the_same, GV_BOOL, GV_F8E5M2 + 1);
    tcase_add_test(tests, an_export_keeps_the_storage_and_the_read_only_flag);
    tcase_add_test(tests, a_shaped_import_keeps_shape_and_strides_and_exports_them_again);
    tcase_add_test(tests, a_shaped_import_may_be_a_scalar_or_an_expanded_row);
    tcase_add_test(tests, a_shaped_import_refuses_nine_axes_and_wild_strides);
}
