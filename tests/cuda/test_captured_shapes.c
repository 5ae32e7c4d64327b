/* Calls with shapes in CUDA graphs: the user's own, a plan's, and those of a call that is repeated. */
#include "support/by_rows.h"
#include "support/cuda.h"
#include "support/kernel_kinds.h"

/* The graph runs twice, so what the first run leaves in its scratch memory must not matter. */
static gv_status eval_captured(const char *source, const gv_arg *args, size_t count) {
    OK(gv_prepare(source, args, count));
    begin_capture(test_stream);
    gv_status status = gv_eval(source, args, count);
    launch_and_destroy(test_stream, end_capture(test_stream), 2);
    return status;
}

static gv_status eval_in_a_captured_plan(const char *source, const gv_arg *args, size_t count) {
    gv_plan *plan = NULL;
    OK(gv_record_begin(test_stream) || gv_eval(source, args, count) || gv_record_end(test_stream, &plan));
    begin_capture(test_stream);
    gv_status status = gv_plan_run(plan);
    launch_and_destroy(test_stream, end_capture(test_stream), 2);
    OK(gv_sync(test_stream));
    gv_plan_free(plan);
    return status;
}

static gv_status eval_until_relaunched(const char *source, const gv_arg *args, size_t count) {
    gv_status status = GV_OK;
    for (int call = 0; call < 80 && status == GV_OK; call++) status = gv_eval(source, args, count);
    return status;
}

START_TEST(rows_and_columns_are_captured) {
    evaluator *const ways[] = {eval_captured, eval_in_a_captured_plan};
    gv_set_jit((gv_jit_mode)_i);
    for (size_t i = 0; i < COUNT_OF(ways); i++) {
        check_by_rows(&softmax_by_rows, (row_case){.dtype = GV_F32, {2, {9, 33}}, 2, .evaluate = ways[i]});
        check_by_rows(&softmax_by_rows, (row_case){.dtype = GV_F32, {2, {2, 50257}}, 2, .evaluate = ways[i]});
        check_by_rows(&some_reductions, (row_case){.dtype = GV_F32, {2, {8193, 3}}, 1, .evaluate = ways[i]});
    }
}
END_TEST

/* One source meets other shapes, which may need other kernels and grids than its graph has. */
START_TEST(a_repeated_call_follows_its_shapes) {
    static const shape shapes[] = {{2, {5, 33}}, {2, {9, 33}}, {2, {2, 700}}, {2, {40, 3}}, {2, {5, 33}}};
    gv_set_jit((gv_jit_mode)_i);
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        row_case at = {.dtype = GV_F32, shapes[i], 2, .evaluate = eval_until_relaunched};
        if (!skips_case(shapes[i].lengths[1] == 33)) check_by_rows(&softmax_by_rows, at);
        at.axes = 1;
        if (!skips_case(false)) check_by_rows(&some_reductions, at);
    }
}
END_TEST

START_TEST(a_stencil_in_place_is_captured) {
    gv_set_jit((gv_jit_mode)_i);
    if (skips_case(false)) return;
    gv_vec *u = reshaped(VECTOR(GV_I32, 1, 0, 0, 8, 2, 0, 0, 16), GV_SHAPE(2, 4));
    OK(eval_captured("u[:, 1:-1] = u[:, :-2] + u[::-1, 2:]", (gv_arg[]){gv_arg_vec("u", u)}, 1));
    HOLDS(u, 1, 9, 17, 8, 2, 18, 10, 16);
}
END_TEST

void add_captured_shapes_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, use_cuda, NULL);
    add_test_for_each_kernel_kind(tests, rows_and_columns_are_captured);
    add_test_for_each_kernel_kind(tests, a_repeated_call_follows_its_shapes);
    add_test_for_each_kernel_kind(tests, a_stencil_in_place_is_captured);
}
