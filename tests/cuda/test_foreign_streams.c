/* The user's own streams and device memory. */
#include "support/cuda.h"
#include "support/dlpack.h"

enum { N = 1000, BYTES = N * sizeof(float) };

static cudaStream_t new_cuda_stream(void) {
    cudaStream_t stream;
    CUDA_OK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    return stream;
}

START_TEST(calls_take_their_turn_on_a_wrapped_stream) {
    cudaStream_t theirs = _i ? new_cuda_stream() : NULL;
    float *memory, *host = pinned_scratch(BYTES);
    gv_stream *stream;
    gv_vec *x;
    CUDA_OK(cudaMalloc((void **)&memory, BYTES));
    OK(gv_stream_wrap(&stream, test_device, theirs) ||
       gv_vec_wrap(&x, stream, GV_F32, N, memory, GV_WRAP_DEVICE));
    ck_assert(gv_stream_native(stream) == (theirs ? theirs : cudaStreamLegacy) && gv_vec_data(x) == memory);
    fill_slowly(x, 3);
    CUDA_OK(cudaMemsetAsync(memory, 0, sizeof *memory, theirs));
    OK(GV_EVAL("x = x + sum(x)", x));
    CUDA_OK(cudaMemcpyAsync(host, memory, BYTES, cudaMemcpyDefault, theirs));
    gv_vec_free(x);
    gv_stream_free(stream);
    CUDA_OK(cudaStreamSynchronize(theirs)); /* so both are still theirs */
    CUDA_OK(cudaFree(memory));
    if (theirs) CUDA_OK(cudaStreamDestroy(theirs));
    ck_assert(host[0] == 3 * (N - 1) && host[N - 1] == 3 * N);
}
END_TEST

START_TEST(a_query_never_waits_and_leaves_no_error) {
    int idle = 1;
    fill_slowly(new_vector(GV_F32, N), 1);
    cudaGetLastError();
    OK(gv_stream_query(test_stream, &idle));
    ck_assert(!is_emulated() || idle == 0);
    CUDA_OK(cudaGetLastError());
    CUDA_OK(cudaStreamSynchronize(gv_stream_native(test_stream)));
    OK(gv_stream_query(test_stream, &idle));
    ck_assert_int_eq(idle, 1);
}
END_TEST

START_TEST(a_priority_reaches_cuda) {
    const gv_device_props *props;
    gv_stream *urgent;
    int priority = 0;
    OK(gv_device_info(test_device, &props) ||
       gv_stream_create_with_priority(&urgent, test_device, props->greatest_stream_priority));
    CUDA_OK(cudaStreamGetPriority(gv_stream_native(urgent), &priority));
    gv_stream_free(urgent);
    ck_assert(priority < 0 && priority == props->greatest_stream_priority);
}
END_TEST

START_TEST(bad_streams_and_pointers_are_refused) {
    gv_stream *stream;
    gv_vec *x;
    char *memory;
    CUDA_OK(cudaMalloc((void **)&memory, BYTES));
    FAILS(gv_stream_wrap(&stream, test_device, cudaStreamPerThread), GV_ERR_UNSUPPORTED,
          "cudaStreamPerThread");
    FAILS(gv_vec_wrap(&x, test_stream, GV_F32, 1, memory + 2, GV_WRAP_DEVICE), GV_ERR_INVALID,
          "multiple of 4");
    FAILS(gv_vec_wrap(&x, test_stream, GV_F32, 1 << 30, memory, GV_WRAP_DEVICE), GV_ERR_LENGTH,
          "past the end of its allocation");
    CUDA_OK(cudaFree(memory));
}
END_TEST

START_TEST(a_consumer_sees_what_was_queued_before_the_export) {
    cudaStream_t own = new_cuda_stream(),
                 consumers[] = {own, cudaStreamLegacy, cudaStreamLegacy, cudaStreamPerThread, own};
    gv_vec *x = new_vector(GV_F32, N);
    float *host = pinned_scratch(BYTES);
    dl_managed *tensor;
    fill_slowly(x, 5 + _i);
    OK(gv_vec_to_dlpack(&tensor, x, _i < 4 ? _i - 1 : (intptr_t)own));
    if (_i == 0) OK(gv_sync(test_stream));
    CUDA_OK(cudaMemcpyAsync(host, tensor->dl_tensor.data, BYTES, cudaMemcpyDefault, consumers[_i]));
    CUDA_OK(cudaStreamSynchronize(consumers[_i]));
    CUDA_OK(cudaStreamDestroy(own));
    tensor->deleter(tensor);
    ck_assert(host[0] == (float)(5 + _i) && host[N - 1] == host[0]);
}
END_TEST

START_TEST(exported_storage_is_not_reused_under_a_reader) {
    gv_stream *reader;
    gv_vec *x, *delay;
    float *host = pinned_scratch(BYTES);
    dl_managed *tensor;
    OK(gv_stream_create(&reader, test_device) || gv_vec_create(&delay, reader, GV_F32, 1));
    OK(gv_vec_create(&x, test_stream, GV_F32, N) || gv_fill(x, 7) || gv_sync(test_stream) ||
       gv_vec_to_dlpack(&tensor, x, -1));
    fill_slowly(kept(delay), 0);
    CUDA_OK(
        cudaMemcpyAsync(host, tensor->dl_tensor.data, BYTES, cudaMemcpyDefault, gv_stream_native(reader)));
    gv_vec_free(x);
    tensor->deleter(tensor);
    for (int i = 0; i < 4; i++) OK(gv_fill(new_vector(GV_F32, N), -1));
    OK(gv_sync(test_stream) || gv_sync(reader));
    gv_stream_free(reader);
    ck_assert(host[0] == 7 && host[N - 1] == 7);
}
END_TEST

void add_foreign_streams_tests(TCase *tests) {
    if (!on_gpu()) return;
    tcase_add_checked_fixture(tests, use_cuda, NULL);
    tcase_add_loop_test(tests, calls_take_their_turn_on_a_wrapped_stream, 0, 2);
    tcase_add_test(tests, a_query_never_waits_and_leaves_no_error);
    tcase_add_test(tests, a_priority_reaches_cuda);
    tcase_add_test(tests, bad_streams_and_pointers_are_refused);
    tcase_add_loop_test(tests, a_consumer_sees_what_was_queued_before_the_export, 0, 5);
    tcase_add_test(tests, exported_storage_is_not_reused_under_a_reader);
}
