/* Gathers, scatters and scans in CUDA graphs, and when a GPU's bad index reaches the host. */
#include "cuda/driver/device.h"
#include "support/cuda.h"
#include "support/kernel_kinds.h"

enum { N = 5000 }; /* over a segment, so that a scan needs all its launches */

static const char everything[] = "h[k] += v; y = cumsum(t[k]); chosen = compress(k == 2, index(k))";

typedef struct {
    gv_vec *h, *k, *v, *t, *y, *chosen;
} vectors;

static vectors make_vectors(void) {
    vectors made = {VECTOR(GV_F32, 0, 0, 0, 0),       new_vector(GV_I32, N), new_vector(GV_F32, N),
                    VECTOR(GV_I32, 1, 10, 100, 1000), new_vector(GV_I64, N), new_vector(GV_I32, N)};
    OK(gv_fill(made.v, 0.5));
    return made;
}

static gv_status run_everything(gv_status (*run)(const char *, const gv_arg *, size_t), vectors of) {
    const gv_arg args[] = {gv_arg_vec("h", of.h), gv_arg_vec("k", of.k), gv_arg_vec("v", of.v),
                           gv_arg_vec("t", of.t), gv_arg_vec("y", of.y), gv_arg_vec("chosen", of.chosen)};
    return run(everything, args, COUNT_OF(args));
}

static gv_status set_indices(gv_vec *k, int last) {
    return GV_EVAL("k = index(k) == size(k) - 1 ? last : index(k) % 4", k, last);
}

/* After a run with good indices, one whose last index is bad, and another good one. */
static void check_three_runs(vectors of) {
    HOLDS(of.h, 3 * N / 8.0L, 3 * N / 8.0L, 3 * N / 8.0L, 3 * N / 8.0L - 0.5L);
    ck_assert(element_at(of.y, N - 1) == 1111 * N / 4.0L && element_at(of.chosen, N / 4 - 1) == N - 2);
}

START_TEST(a_plan_reports_each_run_that_meets_a_bad_index) {
    gv_set_jit((gv_jit_mode)_i);
    if (skips_case(false)) return;
    vectors of = make_vectors();
    gv_plan *plan = NULL;
    OK(gv_record_begin(test_stream) || run_everything(gv_eval, of) || gv_record_end(test_stream, &plan));
    OK(set_indices(of.k, 3) || gv_plan_run(plan) || gv_sync(test_stream));
    OK(set_indices(of.k, 4) || gv_plan_run(plan));
    FAILS(gv_sync(test_stream), GV_ERR_INDEX, "index 4", "length 4");
    OK(set_indices(of.k, -1) || gv_plan_run(plan) || gv_sync(test_stream));
    check_three_runs(of);
    gv_plan_free(plan);
}
END_TEST

/* With nothing prepared, the stream first needs its record of a bad index while it is being captured. */
START_TEST(so_does_a_users_graph) {
    gv_set_jit((gv_jit_mode)_i);
    if (skips_case(false)) return;
    vectors of = make_vectors();
    if (_i == GV_JIT_ALWAYS) OK(run_everything(gv_prepare, of));
    begin_capture(test_stream);
    OK(run_everything(gv_eval, of));
    cudaGraphExec_t graph = end_capture(test_stream);
    OK(set_indices(of.k, 3));
    CUDA_OK(cudaGraphLaunch(graph, gv_stream_native(test_stream)));
    OK(gv_sync(test_stream) || set_indices(of.k, -5));
    CUDA_OK(cudaGraphLaunch(graph, gv_stream_native(test_stream)));
    FAILS(gv_sync(test_stream), GV_ERR_INDEX, "index -5", "length 4");
    OK(set_indices(of.k, 3));
    launch_and_destroy(test_stream, graph, 1);
    check_three_runs(of);
}
END_TEST

START_TEST(so_does_a_call_that_is_repeated) {
    gv_set_jit((gv_jit_mode)_i);
    gv_vec *h = VECTOR(GV_I32, 0, 0), *good = VECTOR(GV_I32, 0, 1, 1), *bad = VECTOR(GV_I32, 0, 2, 1);
    for (int call = 0; call < 100; call++) {
        gv_vec *k = call == 90 ? bad : good;
        OK(GV_EVAL("h[k] += 1", h, k));
        if (call == 89) OK(gv_sync(test_stream));
    }
    FAILS(gv_sync(test_stream), GV_ERR_INDEX, "index 2");
    HOLDS(h, 100, 199);
}
END_TEST

static gv_status gather_at(gv_vec *y, int index) {
    gv_vec *k = NULL, *t = NULL;
    OK(gv_vec_create(&k, gv_vec_stream(y), GV_I32, 2) || gv_vec_create(&t, gv_vec_stream(y), GV_I32, 3) ||
       gv_fill(k, index) || gv_fill(t, 7));
    gv_status status = GV_EVAL("y = t[k]", y, t, k);
    gv_vec_free(k);
    gv_vec_free(t);
    return status;
}

START_TEST(the_next_wait_on_that_stream_reports_it_once_and_does_its_work) {
    gv_vec *y = new_vector(GV_I32, 2), *other = on_a_new_stream(GV_I32, 2);
    OK(gather_at(y, 3) || gather_at(other, 2) || gv_sync(gv_vec_stream(other)) || GV_EVAL("y += 5", y));
    int64_t total = 0;
    FAILS(GV_EVAL("total = sum(y)", y, &total), GV_ERR_INDEX, "index 3", "length 3");
    ck_assert_int_eq(total, 10);
    OK(gv_sync(test_stream) || gather_at(y, -4));
    int32_t values[2] = {1, 1};
    FAILS(gv_download(values, y, 2), GV_ERR_INDEX, "index -4");
    ck_assert(values[0] == 0 && values[1] == 0);
    OK(gv_sync(test_stream));
}
END_TEST

/* Those that earlier tests' streams have left, so that the next stream gets one from this test. */
static void use_up_spare_records(void) {
    gvi_gpu *gpu;
    OK(gvi_open_gpu(test_device, &gpu));
    CUDA_OK(cudaDeviceSynchronize());
    while (gpu->spare_index_records || gpu->closed_index_records)
        OK(gather_at(on_a_new_stream(GV_I32, 2), 0));
}

/* Each stream is freed with its bad index unreported, and perhaps not yet met. */
START_TEST(a_freed_streams_bad_index_reaches_no_other) {
    size_t pinned_bytes = 0;
    cudaStream_t native;
    CUDA_OK(cudaStreamCreateWithFlags(&native, cudaStreamNonBlocking));
    use_up_spare_records();
    for (int round = 0; round < 12; round++) {
        gv_stream *stream;
        gv_vec *y;
        OK(gv_stream_wrap(&stream, test_device, native) || gv_vec_create(&y, stream, GV_I32, 2) ||
           gather_at(y, 0) || gv_sync(stream));
        fill_slowly(y, 0);
        OK(gather_at(y, 9));
        gv_vec_free(y);
        gv_stream_free(stream);
        if (round % 2) CUDA_OK(cudaDeviceSynchronize());
        if (round == 3 && is_emulated()) pinned_bytes = emulator.pinned_bytes;
    }
    if (is_emulated()) ck_assert_uint_eq(emulator.pinned_bytes, pinned_bytes);
    CUDA_OK(cudaStreamDestroy(native));
}
END_TEST

START_TEST(nor_does_that_of_a_graph_that_outlives_its_stream) {
    gv_vec *lasting = VECTOR(GV_I32, 9, 9), *x, *other = on_a_new_stream(GV_I32, 2);
    gv_stream *stream;
    use_up_spare_records();
    OK(gv_sync(test_stream) || gv_stream_create(&stream, test_device) ||
       gv_vec_wrap(&x, stream, GV_I32, 2, gv_vec_data(lasting), GV_WRAP_DEVICE));
    begin_capture(stream);
    OK(GV_EVAL("x = arange(3)[x]", x));
    cudaGraphExec_t graph = end_capture(stream);
    gv_vec_free(x);
    gv_stream_free(stream);
    CUDA_OK(cudaDeviceSynchronize());
    OK(gather_at(other, 0));
    launch_and_destroy(test_stream, graph, 1);
    HOLDS(lasting, 0, 0);
    OK(gv_sync(gv_vec_stream(other)));
}
END_TEST

static int refuse_to_pin(const char *function) {
    return strcmp(function, "cudaHostAlloc") == 0 ? cudaErrorMemoryAllocation : 0;
}

START_TEST(a_call_is_refused_if_no_record_can_be_pinned) {
    gv_vec *y = on_a_new_stream(GV_I32, 2);
    OK(gv_fill(y, 1));
    use_up_spare_records();
    emulator.fault = refuse_to_pin;
    gv_status status = gather_at(y, 0);
    emulator.fault = NULL;
    FAILS(status, GV_ERR_NO_MEMORY, "cannot pin", "out of range");
    HOLDS(y, 1, 1);
    OK(gather_at(y, 0));
    HOLDS(y, 7, 7);
}
END_TEST

void add_captured_indices_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, use_cuda, NULL);
    add_test_for_each_kernel_kind(tests, a_plan_reports_each_run_that_meets_a_bad_index);
    add_test_for_each_kernel_kind(tests, so_does_a_users_graph);
    add_test_for_each_kernel_kind(tests, so_does_a_call_that_is_repeated);
    tcase_add_test(tests, the_next_wait_on_that_stream_reports_it_once_and_does_its_work);
    tcase_add_test(tests, a_freed_streams_bad_index_reaches_no_other);
    tcase_add_test(tests, nor_does_that_of_a_graph_that_outlives_its_stream);
    if (is_emulated()) tcase_add_test(tests, a_call_is_refused_if_no_record_can_be_pinned);
}
