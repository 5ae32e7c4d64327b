/* Short or awaited calls that a stream keeps making go through graphs, with the results of plain launches. */
#include "cuda/graph/hot_calls.h"
#include "emulator/controls.h"
#include "runtime/handles.h"
#include "support/cuda.h"
#include "support/kernel_kinds.h"
#include "support/shaped.h"

enum { CALLS = 2 * GVI_HOT_FROM };

static int graphs_of(const gv_vec *vec) {
    const gvi_hot_calls *hot = gvi_gpu_queue_of(vec->stream->queue)->hot;
    int count = 0;
    for (int i = 0; hot && i < GVI_HOT_CALLS; i++) count += hot->calls[i].made.runnable != NULL;
    return count;
}

/* On a stream that has made no call that counts. */
static gv_vec *filled(size_t n, double value) {
    gv_vec *vec = on_a_new_stream(GV_I32, n);
    OK(gv_fill(vec, value));
    return vec;
}

static gv_vec *ones_beside(gv_vec *other, size_t n) {
    gv_vec *vec;
    OK(gv_vec_create(&vec, gv_vec_stream(other), GV_I32, n) || gv_fill(vec, 1));
    return kept(vec);
}

/* The views move, so their alignment and the number of blocks change too. */
START_TEST(queued_calls_keep_their_order_vectors_and_scalars) {
    enum { N = 512, PLACES = 37 };
    uint32_t want[N + PLACES];
    gv_vec *y = filled(N + PLACES, 1), *ones = ones_beside(y, N);
    for (size_t i = 0; i < COUNT_OF(want); i++) want[i] = 1;
    fill_slowly(ones, 1);
    for (uint32_t call = 0; call < CALLS; call++) {
        size_t start = call % PLACES, other = call * 7 % PLACES;
        OK(gv_scale(slice_of(y, start, N, 1), slice_of(y, start, N, 1), 2 * call + 3));
        OK(gv_axpy(slice_of(y, other + N - 1, N, -1), call, ones));
        for (size_t i = 0; i < N; i++) want[start + i] *= 2 * call + 3;
        for (size_t i = 0; i < N; i++) want[other + i] += call;
    }
    ck_assert(graphs_of(y) > 0 && gv_last_launches() == 1);
    ck_assert_mem_eq(downloaded(y), want, sizeof want);
}
END_TEST

START_TEST(each_awaited_result_is_its_own) {
    size_t n = _i ? 4 * GVI_SHORT_REDUCTION + 1 : 5;
    gv_vec *x = filled(n, 0);
    for (int call = 1; call <= CALLS; call++) {
        double sum = 0;
        OK(gv_fill(x, call) || gv_sum(&sum, x));
        EXPECT(sum == (double)n * call, "call %d gave %g", call, sum);
    }
    ck_assert(graphs_of(x) == 2 && gv_last_bodies() == GV_BODY_DIRECT);
}
END_TEST

/* It has three passes, with a temporary and reductions between them. */
START_TEST(the_passes_of_a_call_stay_in_order) {
    enum { N = GVI_SINGLE_BLOCK_LENGTH + 1 };
    static const char source[] = "old = x; x = x + k; top = max(x); x = old + min(x - top + 1) * k";
    gv_vec *x = filled(N, 5);
    gv_set_jit(GV_JIT_ALWAYS);
    for (unsigned k = 1; k <= CALLS; k++) OK(GV_EVAL(source, x, k));
    ck_assert(graphs_of(x) == 1 && gv_last_launches() == 3 && gv_last_bodies() == GV_BODY_GENERATED);
    const uint32_t *got = downloaded(x);
    for (size_t i = 0; i < N; i++) EXPECT(got[i] == 5 + CALLS * (CALLS + 1) / 2, "x[%zu] is %u", i, got[i]);
}
END_TEST

START_TEST(a_change_of_mode_reaches_a_hot_call) {
    gv_vec *x = filled(1, 0);
    for (int round = 0; round < 4; round++) {
        gv_set_jit(round % 2 ? GV_JIT_NEVER : GV_JIT_ALWAYS);
        for (int call = 0; call < CALLS; call++) OK(GV_EVAL("x = (x ^ 0) + 1", x));
        ck_assert_uint_eq(gv_last_bodies(), round % 2 ? GV_BODY_INTERPRETER : GV_BODY_GENERATED);
    }
    ck_assert_int_eq(graphs_of(x), 1);
    HOLDS(x, 4 * CALLS);
}
END_TEST

/* Makes more expressions than the caches of programs and kernels hold, on that vector's stream. */
static void flood_the_caches(gv_vec *beside) {
    gv_vec *x = ones_beside(beside, 2), *y = ones_beside(beside, 2);
    for (long number = 1; number <= SOURCES_TO_FLUSH_CACHES; number++)
        OK(GV_EVAL(source_numbered(number).text, y, x));
}

START_TEST(a_graph_keeps_a_kernel_that_the_caches_have_dropped) {
    gv_vec *y = filled(2, 0);
    for (int round = 0; round < 2; round++) {
        size_t compiled = gv_compile_count();
        OK(GV_PREPARE("y = (y | 0) + 3", y));
        ck_assert_uint_eq(gv_compile_count(), compiled + 1);
        for (int call = 0; call < CALLS; call++) OK(GV_EVAL("y = (y | 0) + 3", y));
        flood_the_caches(y);
    }
    ck_assert_int_eq(graphs_of(y), 2);
    HOLDS(y, 6 * CALLS, 6 * CALLS);
}
END_TEST

static void add_at_each_length(gv_vec *y, size_t shortest, size_t longest, int rounds) {
    gv_vec *views[2 * GVI_HOT_CALLS], *ones[2 * GVI_HOT_CALLS];
    for (size_t n = shortest; n <= longest; n++) {
        views[n - shortest] = slice_of(y, 0, n, 1);
        ones[n - shortest] = ones_beside(y, n);
    }
    for (int round = 0; round < rounds; round++)
        for (size_t i = 0; i <= longest - shortest; i++) OK(gv_add(views[i], views[i], ones[i]));
}

START_TEST(new_calls_take_the_places_of_old_ones) {
    enum { CROWD = GVI_HOT_CALLS + 2, LAST = CROWD + GVI_HOT_CALLS + 1 };
    gv_vec *y = filled(LAST, 0);
    add_at_each_length(y, 2, CROWD + 1, CALLS);
    ck_assert_int_eq(graphs_of(y), GVI_HOT_CALLS);
    add_at_each_length(y, CROWD + 2, LAST, 4 * CALLS);
    const gvi_hot_calls *hot = gvi_gpu_queue_of(y->stream->queue)->hot;
    for (int i = 0; i < GVI_HOT_CALLS; i++)
        ck_assert(hot->calls[i].length > CROWD + 1 && hot->calls[i].made.runnable);
    ck_assert(element_at(y, 0) == (CROWD + 4 * GVI_HOT_CALLS) * CALLS &&
              element_at(y, LAST - 1) == 4 * CALLS);
}
END_TEST

START_TEST(a_short_call_among_long_ones_is_launched_plainly) {
    gv_vec *few = filled(2, 0), *many = ones_beside(few, GVI_SHORT_REDUCTION + 1), *top = ones_beside(few, 1),
           *step = ones_beside(few, 2);
    for (int call = 0; call < CALLS; call++)
        OK(GV_EVAL("top = max(many)", top, many) || gv_add(few, few, step));
    ck_assert_int_eq(graphs_of(few), 0);
    HOLDS(few, CALLS, CALLS);
}
END_TEST

START_TEST(a_hot_call_can_be_captured_and_another_stream_goes_on) {
    gv_vec *y = filled(1, 0), *one = ones_beside(y, 1), *elsewhere = filled(1, 0);
    gv_stream *stream = gv_vec_stream(y);
    for (int call = 0; call < CALLS; call++) OK(gv_add(y, y, one));
    begin_capture(stream);
    for (int call = 0; call < 3; call++) OK(gv_add(y, y, one));
    add_at_each_length(elsewhere, 1, 1, CALLS);
    launch_and_destroy(stream, end_capture(stream), 2);
    ck_assert(graphs_of(y) == 1 && graphs_of(elsewhere) == 1);
    HOLDS(y, CALLS + 6);
    HOLDS(elsewhere, CALLS);
}
END_TEST

START_TEST(calls_outlive_their_stream_and_its_graphs) {
    uint32_t *memory, got = 0, want = 1;
    gv_stream *stream;
    gv_vec *y;
    CUDA_OK(cudaMalloc((void **)&memory, sizeof *memory));
    OK(gv_stream_wrap(&stream, test_device, NULL) ||
       gv_vec_wrap(&y, stream, GV_I32, 1, memory, GV_WRAP_DEVICE));
    fill_slowly(y, 1);
    for (uint32_t factor = 1; factor < 2 * CALLS; factor += 2) {
        OK(gv_scale(y, y, factor));
        want *= factor;
    }
    ck_assert_int_eq(graphs_of(y), 1);
    gv_vec_free(y);
    gv_stream_free(stream);
    CUDA_OK(cudaMemcpyAsync(&got, memory, sizeof got, cudaMemcpyDefault, cudaStreamLegacy));
    CUDA_OK(cudaStreamSynchronize(cudaStreamLegacy));
    CUDA_OK(cudaFree(memory));
    ck_assert_uint_eq(got, want);
}
END_TEST

static int refuse_memory_to_graphs(const char *function) {
    return strcmp(function, "cudaGraphLaunch") == 0 ? cudaErrorMemoryAllocation : 0;
}

START_TEST(a_graph_with_no_room_gives_way_to_plain_launches) {
    gv_vec *y = filled(1, 0);
    emulator.fault = refuse_memory_to_graphs;
    add_at_each_length(y, 1, 1, CALLS + 1);
    emulator.fault = NULL;
    ck_assert_int_eq(graphs_of(y), 0);
    HOLDS(y, CALLS + 1);
}
END_TEST

/* The graph is the last to hold the kernel, and unloading that would wait for every stream. */
START_TEST(an_op_that_takes_a_graphs_place_does_not_wait) {
    gv_vec *y = filled(2 * GVI_HOT_CALLS + 1, 0), *x = ones_beside(y, 2);
    OK(GV_PREPARE("x = (x | 0) + 5", x));
    for (int call = 0; call < CALLS; call++) OK(GV_EVAL("x = (x | 0) + 5", x));
    flood_the_caches(y);
    OK(gv_pool_trim(test_device));
    size_t waits = emulator.host_waits, unloaded = emulator.modules_unloaded;
    add_at_each_length(y, 2, 2 * GVI_HOT_CALLS + 1, 4 * CALLS);
    ck_assert(emulator.host_waits == waits && emulator.modules_unloaded == unloaded);
    OK(gv_pool_trim(test_device));
    ck_assert_uint_eq(emulator.modules_unloaded, unloaded + 1);
}
END_TEST

/* Its rounds, its scalar and its vector each change now and then, and it has temporaries. */
START_TEST(a_loop_of_many_launches_is_one_graph) {
    enum { ROWS = 5, COLUMNS = 4 };
    gv_vec *all = filled((size_t)2 * ROWS * COLUMNS, 0);
    int32_t want[2] = {0, 0};
    gv_set_jit(GV_JIT_ALWAYS);
    for (int call = 0; call < CALLS; call++) {
        const int which = call / 3 % 2, step = call / 5, rounds = call < CALLS - 3 ? 4 : call % 3;
        gv_vec *x = reshaped(slice_of(all, (size_t)which * ROWS * COLUMNS, (size_t)ROWS * COLUMNS, 1),
                             GV_SHAPE(ROWS, COLUMNS));
        OK(GV_EVAL("for k in range(rounds) { x = max(x, axis=0) + min(x - x[0, 0], axis=1)[:, None] + step }",
                   x, rounds, step));
        want[which] += rounds * step;
    }
    ck_assert_int_eq(graphs_of(all), 1);
    ck_assert(element_at(all, 0) == want[0] && element_at(all, 2 * ROWS * COLUMNS - 1) == want[1]);
}
END_TEST

START_TEST(a_call_that_has_stopped_soon_loses_its_place) {
    gv_vec *y = filled(GVI_HOT_CALLS + 2, 0);
    add_at_each_length(y, 2, GVI_HOT_CALLS + 1, CALLS);
    add_at_each_length(y, GVI_HOT_CALLS + 2, GVI_HOT_CALLS + 2, GVI_STALE_AFTER + CALLS);
    const gvi_hot_calls *hot = gvi_gpu_queue_of(y->stream->queue)->hot;
    int found = 0;
    for (int i = 0; i < GVI_HOT_CALLS; i++)
        found += hot->calls[i].length == GVI_HOT_CALLS + 2 && hot->calls[i].made.runnable;
    ck_assert_int_eq(found, 1);
}
END_TEST

static void add_generated_tests(TCase *tests) {
    if (!runs_generated_kernels()) return;
    if (is_emulated()) tcase_add_test(tests, an_op_that_takes_a_graphs_place_does_not_wait);
    tcase_add_test(tests, the_passes_of_a_call_stay_in_order);
    tcase_add_test(tests, a_loop_of_many_launches_is_one_graph);
    tcase_add_test(tests, a_change_of_mode_reaches_a_hot_call);
    if (!is_brief()) tcase_add_test(tests, a_graph_keeps_a_kernel_that_the_caches_have_dropped);
}

/* So they differ in their kernels, and in the size of their parameters. */
START_TEST(calls_of_one_length_may_differ_in_shape) {
    gv_set_jit((gv_jit_mode)_i);
    gv_vec *y = filled(8, 0), *x = ones_beside(y, 8);
    gv_vec *outs[] = {y, reshaped(y, GV_SHAPE(4, 2)), reshaped(y, GV_SHAPE(2, 2, 2))},
           *ins[] = {x, transposed(reshaped(x, GV_SHAPE(2, 4))), transposed(reshaped(x, GV_SHAPE(2, 2, 2)))};
    OK(gv_arange(x, 0, 1));
    for (int call = 0; call < 3 * CALLS; call++) OK(gv_add(outs[call % 3], outs[call % 3], ins[call % 3]));
    const int32_t *got = downloaded(y), want[] = {0, 9, 5, 14, 7, 16, 12, 21};
    for (int i = 0; i < 8; i++) ck_assert_int_eq(got[i], (intmax_t)want[i] * CALLS);
}
END_TEST

/* A graph always walks memory the same way, so only a plain launch reverses the queue's direction. */
static bool run_reverses_direction(gv_plan *plan, const gv_vec *vec) {
    const gvi_gpu_queue *queue = gvi_gpu_queue_of(vec->stream->queue);
    const bool before = queue->backwards;
    OK(gv_plan_run(plan));
    return queue->backwards != before;
}

START_TEST(only_a_plan_of_one_long_kernel_is_launched_plainly) {
    enum { LONG = GVI_SHORT_LENGTH + 3, RUNS = 3 };
    static const struct {
        const char *source;
        size_t length, launches;
    } cases[] = {{"y = y * 3 + 1; total = sum(y)", LONG, 1},
                 {"y = y * 3 + 1; total = sum(y)", 5, 1},
                 {"y = y * 2 + min(y) + 1; total = sum(y)", LONG, 2}};
    gv_set_jit((gv_jit_mode)_i);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        gv_vec *y = filled(cases[i].length, 1), *total;
        gv_stream *stream = gv_vec_stream(y);
        OK(gv_vec_create(&total, stream, GV_I64, 1));
        gv_plan *plan;
        size_t calls, launches, want = 1;
        OK(gv_record_begin(stream) || GV_EVAL(cases[i].source, y, total) || gv_record_end(stream, &plan));
        OK(gv_plan_counts(plan, &calls, &launches));
        EXPECT(launches == cases[i].launches, "case %zu has %zu launches", i, launches);
        for (int run = 0; run < RUNS; run++, want = want * 3 + 1) {
            ck_assert(run_reverses_direction(plan, y) == (i == 0));
            ck_assert(gv_last_launches() == 1 && !ran_the_wrong_kind());
        }
        gv_plan_free(plan);
        HOLDS(total, (long double)(want * cases[i].length));
        gv_vec_free(total);
    }
}
END_TEST

void add_relaunch_tests(TCase *tests) {
    if (!on_gpu() || gvi_driver.version < GVI_GRAPHS_FROM_DRIVER) return;
    tcase_add_checked_fixture(tests, use_cuda, NULL);
    tcase_add_test(tests, queued_calls_keep_their_order_vectors_and_scalars);
    tcase_add_loop_test(tests, each_awaited_result_is_its_own, 0, 2);
    tcase_add_test(tests, new_calls_take_the_places_of_old_ones);
    tcase_add_test(tests, a_call_that_has_stopped_soon_loses_its_place);
    tcase_add_test(tests, a_short_call_among_long_ones_is_launched_plainly);
    tcase_add_test(tests, a_hot_call_can_be_captured_and_another_stream_goes_on);
    tcase_add_test(tests, calls_outlive_their_stream_and_its_graphs);
    if (is_emulated()) tcase_add_test(tests, a_graph_with_no_room_gives_way_to_plain_launches);
    add_generated_tests(tests);
    add_test_for_each_kernel_kind(tests, calls_of_one_length_may_differ_in_shape);
    add_test_for_each_kernel_kind(tests, only_a_plan_of_one_long_kernel_is_launched_plainly);
}
