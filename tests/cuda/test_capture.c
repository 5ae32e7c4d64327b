/* Calls inside and beside the user's own graph capture, in CUDA's strictest mode. */
#include <unistd.h>

#include "emulator/controls.h"
#include "support/cuda.h"
#include "support/dlpack.h"
#include "support/kernel_kinds.h"
#include "support/shaped.h"

/* All of these are first uses, which load modules and allocate. */
START_TEST(calls_that_do_not_wait_are_captured_and_nothing_is_compiled) {
    gv_set_jit(GV_JIT_ALWAYS);
    gv_vec *x = VECTOR(GV_I32, 1, 1, 1, 1), *total = VECTOR(GV_I64, 0), *made;
    int32_t *host = pinned_scratch(4 * sizeof *host);
    gv_plan *plan;
    OK(gv_record_begin(test_stream) || gv_negative(x, x) || gv_record_end(test_stream, &plan));
    size_t compiled = gv_compile_count();
    begin_capture(test_stream);
    OK(gv_plan_run(plan) || gv_vec_create(&made, test_stream, GV_I32, 4) || gv_negative(made, x));
    OK(gv_add(slice_of(x, 1, 3, 1), slice_of(made, 1, 3, 1), slice_of(x, 0, 3, 1)));
    OK(GV_PREPARE("x = abs(made) * 2 - x", x, made));
    OK(GV_EVAL("old = x; x = made + 1; total = total + sum(old * sum(x))", x, made, total));
    OK(gv_download_async(host, slice_of(x, 3, 4, -1), 4));
    gv_vec_free(made);
    cudaGraphExec_t runnable = end_capture(test_stream);
    ck_assert_uint_eq(gv_compile_count(), compiled);
    HOLDS(x, 1, 1, 1, 1);
    for (int i = 0; i < 4; i++) OK(gv_fill(new_vector(GV_I32, 4), 99));
    launch_and_destroy(test_stream, runnable, 2);
    gv_plan_free(plan);
    HOLDS(total, -8 - 24);
    ck_assert_int_eq(host[0], 3);
}
END_TEST

START_TEST(calls_that_would_wait_are_refused_and_spoil_nothing) {
    gv_vec *x = VECTOR(GV_F64, 1), *host = vector_in(PINNED, GV_F64, 1, &(double){2}),
           *other = on_a_new_stream(GV_F64, 1), *on_cpu;
    gv_stream *cpu;
    gv_timer *timer;
    gv_plan *plan;
    dl_managed *tensor;
    double value = 0;
    OK(gv_timer_create(&timer, test_stream) || gv_stream_create(&cpu, GV_DEVICE_CPU) ||
       gv_vec_create(&on_cpu, cpu, GV_F64, 1));
    begin_capture(test_stream);
    OK(gv_negative(x, x));
    FAILS(gv_sum(&value, x), GV_ERR_UNSUPPORTED, "being captured", "host result");
    FAILS(gv_add(x, x, host), GV_ERR_UNSUPPORTED, "being captured", "host vectors");
    FAILS(gv_upload(x, gv_vec_data(host), 1), GV_ERR_UNSUPPORTED, "being captured");
    FAILS(gv_download_async(&value, x, 1), GV_ERR_UNSUPPORTED, "not pinned");
    FAILS(gv_copy(kept(on_cpu), x), GV_ERR_UNSUPPORTED, "being captured");
    FAILS(gv_sync(test_stream), GV_ERR_UNSUPPORTED, "being captured");
    FAILS(gv_stream_query(test_stream, &(int){0}), GV_ERR_UNSUPPORTED, "being captured");
    FAILS(gv_timer_start(timer), GV_ERR_UNSUPPORTED, "being captured");
    FAILS(gv_pinned_free(gv_vec_data(host)), GV_ERR_UNSUPPORTED, "being captured");
    FAILS(gv_add(x, x, other), GV_ERR_UNSUPPORTED, "gv_stream_wait");
    FAILS(gv_add(other, x, other), GV_ERR_UNSUPPORTED, "gv_stream_wait");
    FAILS(gv_stream_wait(test_stream, gv_vec_stream(other)), GV_ERR_UNSUPPORTED, "before the capture");
    FAILS(gv_vec_to_dlpack(&tensor, x, 1), GV_ERR_UNSUPPORTED, "before the capture");
    OK(gv_record_begin(test_stream));
    FAILS(gv_record_end(test_stream, &plan), GV_ERR_UNSUPPORTED, "make a plan");
    launch_and_destroy(test_stream, end_capture(test_stream), 1);
    gv_timer_free(timer);
    gv_stream_free(cpu);
    HOLDS(x, -1);
}
END_TEST

START_TEST(a_stream_that_waits_joins_the_capture) {
    gv_vec *x = VECTOR(GV_F64, 1, 2), *y = on_a_new_stream(GV_F64, 2);
    OK(gv_sync(gv_vec_stream(y)));
    begin_capture(test_stream);
    OK(gv_stream_wait(gv_vec_stream(y), test_stream));
    OK(GV_EVAL("y = x / sum(x) * 6", y, x) || gv_add(x, x, y));
    launch_and_destroy(test_stream, end_capture(test_stream), 1);
    HOLDS(x, 3, 6);
}
END_TEST

/* The graph's end is reported from a thread of CUDA's, so it is waited for. */
static bool memory_returns_to(size_t in_use) {
    for (int tries = 0; tries < 2000 && memory_figure(GV_MEMORY_IN_USE) != in_use; tries++) {
        OK(gv_sync(test_stream));
        usleep(1000);
    }
    return memory_figure(GV_MEMORY_IN_USE) == in_use;
}

START_TEST(work_on_other_streams_spoils_no_capture) {
    enum { N = 1 << 18 };
    gv_set_jit(GV_JIT_ALWAYS);
    gv_vec *x = VECTOR(GV_F64, 1), *exported;
    double *host = scratch(N * sizeof *host), sum = 0;
    dl_managed *tensor;
    OK(gv_vec_create(&exported, test_stream, GV_F64, 9) || gv_vec_to_dlpack(&tensor, exported, -1));
    size_t in_use = memory_figure(GV_MEMORY_IN_USE);
    gv_vec_free(exported);
    begin_capture(test_stream);
    OK(gv_negative(x, x));
    tensor->deleter(tensor);
    gv_vec *y = on_a_new_stream(GV_F64, N), *too_big;
    OK(gv_upload(y, host, N) || GV_EVAL("y = y + 2; sum = sum(y * y - y)", y, &sum) ||
       gv_download(host, y, 5));
    FAILS(gv_vec_create(&too_big, gv_vec_stream(y), GV_U8, memory_figure(GV_MEMORY_TOTAL)), GV_ERR_NO_MEMORY,
          "no room");
    OK(gv_pool_trim(test_device));
    launch_and_destroy(test_stream, end_capture(test_stream), 1);
    ck_assert(sum == 2 * N && host[4] == 2);
    HOLDS(x, -1);
    ck_assert(memory_returns_to(in_use - 72 + N * sizeof *host));
}
END_TEST

/* The storage is exported, or imported too; its stream is the captured one, or one that is given up
 * meanwhile. */
START_TEST(dlpack_storage_that_is_freed_during_a_capture_goes_after_it) {
    gv_vec *y = VECTOR(GV_F32, 0, 0), *x;
    size_t before = memory_figure(GV_MEMORY_IN_USE);
    bool imports = _i % 2, is_captured = _i < 4;
    gv_stream *own = test_stream;
    dl_managed *tensor;
    if (_i >= 2)
        OK(is_captured ? gv_stream_wrap(&own, test_device, gv_stream_native(test_stream))
                       : gv_stream_create(&own, test_device));
    OK(gv_vec_from_host(&x, own, GV_F32, 2, (float[]){3, 4}) || gv_vec_to_dlpack(&tensor, x, -1));
    if (imports) gv_vec_free(x);
    if (imports) OK(gv_vec_from_dlpack(&x, own, tensor));
    begin_capture(test_stream);
    OK(is_captured ? gv_add(y, x, x) : gv_arange(y, 6, 2));
    if (own != test_stream) gv_stream_free(own);
    gv_vec_free(x);
    if (!imports) tensor->deleter(tensor);
    cudaGraphExec_t runnable = end_capture(test_stream);
    OK(gv_sync(test_stream));
    ck_assert(!is_captured || memory_figure(GV_MEMORY_IN_USE) > before);
    launch_and_destroy(test_stream, runnable, 1);
    HOLDS(y, 6, 8);
    ck_assert(memory_returns_to(before));
}
END_TEST

START_TEST(a_graph_keeps_a_kernel_that_the_caches_have_dropped) {
    gv_vec *x = VECTOR(GV_I32, 1, 2), *spare = VECTOR(GV_I32, 1, 2);
    OK(GV_PREPARE("x = x * x + (x << 4)", x));
    begin_capture(test_stream);
    OK(GV_EVAL("x = x * x + (x << 4)", x));
    ck_assert_uint_eq(gv_last_bodies(), GV_BODY_GENERATED);
    cudaGraphExec_t runnable = end_capture(test_stream);
    for (int i = 0; i < SOURCES_TO_FLUSH_CACHES; i++)
        OK(GV_EVAL(source_numbered(i).text, gv_arg_vec("x", spare), gv_arg_vec("y", spare)));
    launch_and_destroy(test_stream, runnable, 1);
    HOLDS(x, 17, 36);
}
END_TEST

START_TEST(what_a_graph_kept_goes_with_it) {
    gv_vec *x = VECTOR(GV_F32, 1, 2);
    OK(gv_pool_trim(test_device));
    size_t before = emulator.device_bytes;
    begin_capture(test_stream);
    OK(GV_EVAL("old = x; x = x + 1; x = old * sum(x)", x));
    cudaGraphExec_t runnable = end_capture(test_stream);
    ck_assert_uint_gt(emulator.device_bytes, before);
    launch_and_destroy(test_stream, runnable, 1);
    HOLDS(x, 5, 10);
    OK(gv_pool_trim(test_device));
    ck_assert_uint_eq(emulator.device_bytes, before);
}
END_TEST

static void end_any_capture(void) {
    cudaGraph_t graph;
    if (gv_sync(test_stream) == GV_ERR_UNSUPPORTED)
        cudaStreamEndCapture(gv_stream_native(test_stream), &graph);
}

START_TEST(a_graph_keeps_the_shapes_of_its_calls) {
    gv_vec *m = counting(GV_I32, GV_SHAPE(2, 2)), *row = VECTOR(GV_I32, 10, 20), *t;
    begin_capture(test_stream);
    OK(gv_vec_permute(&t, m, NULL) || gv_add(m, t, row));
    gv_vec_free(t);
    launch_and_destroy(test_stream, end_capture(test_stream), 2);
    HOLDS(m, 20, 31, 32, 43);
}
END_TEST

void add_capture_tests(TCase *tests) {
    if (!on_gpu()) return;
    tcase_add_checked_fixture(tests, use_cuda, end_any_capture);
    tcase_add_test(tests, calls_that_do_not_wait_are_captured_and_nothing_is_compiled);
    tcase_add_test(tests, calls_that_would_wait_are_refused_and_spoil_nothing);
    tcase_add_test(tests, a_stream_that_waits_joins_the_capture);
    tcase_add_loop_test(tests, dlpack_storage_that_is_freed_during_a_capture_goes_after_it, 0, 6);
    tcase_add_test(tests, work_on_other_streams_spoils_no_capture);
    if (runs_generated_kernels() && !is_brief())
        tcase_add_test(tests, a_graph_keeps_a_kernel_that_the_caches_have_dropped);
    if (is_emulated()) tcase_add_test(tests, what_a_graph_kept_goes_with_it);
    tcase_add_test(tests, a_graph_keeps_the_shapes_of_its_calls);
}
