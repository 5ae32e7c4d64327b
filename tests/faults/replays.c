/* Scenarios of calls that are recorded, held back, captured or repeated. */
#include <cuda_runtime_api.h>
#include <unistd.h>

#include "cuda/kernels/tuning.h"
#include "fixture.h"
#include "inject.h"

void plans_scenario(int device) {
    if (!begin(device)) return;
    gv_stream *other;
    gv_plan *inner, *outer;
    DO(gv_stream_create(&other, device));
    gv_vec *y = create(stream, GV_F32, N), *one = other ? create(other, GV_F32, 1) : NULL;
    DO(gv_fill(one, 1));
    DO(gv_copy(y, x));
    DO(gv_record_begin(stream));
    DO(GV_EVAL("old = y; y = y + one; y = old + (min(y) - min(old))", y, one));
    DO(gv_record_end(stream, &inner));
    DO(gv_record_begin(stream));
    DO(gv_plan_run(inner));
    DO(GV_EVAL("y = y + x * 2", y, x));
    DO(gv_record_end(stream, &outer));
    gv_plan_free(inner);
    DO(gv_plan_run(outer));
    DO(GV_PREPARE("y = y + x * 2", y, x)); /* so that the next run builds the graph again */
    DO(gv_plan_run(outer));
    gv_plan_free(outer);
    gv_stream_free(other);
    CHECK(has_failed || is_ramp(y, 2, 5));
    finish();
}

/* A plan of one long kernel has no graph. */
void plain_plan_scenario(int device) {
    if (device == GV_DEVICE_CPU || !begin(device)) return;
    enum { LENGTH = GVI_SHORT_REDUCTION + 1 };
    gv_vec *ones = create(stream, GV_F32, LENGTH), *total = create(stream, GV_F32, 1);
    gv_plan *plan = NULL;
    float got = 0;
    DO(gv_fill(ones, 1));
    DO(gv_record_begin(stream));
    DO(GV_EVAL("total = sum(ones)", total, ones));
    DO(gv_record_end(stream, &plan));
    DO(gv_plan_run(plan));
    gv_plan_free(plan);
    DO(gv_download(&got, total, 1));
    CHECK(has_failed || got == LENGTH);
    finish();
}

/* A call that succeeds takes effect, unless the device fails, however long the stream has to hold it. */
void fusion_scenario(int device) {
    if (!begin(device)) return;
    gv_vec *y = create(stream, GV_F32, N);
    DO(gv_copy(y, x));
    float factor = 1;
    bool is_lost = has_failed;
    DO(gv_stream_set_fusion(stream, 1));
    for (int call = 0; call < 8 && !is_lost; call++) {
        double sum = 0;
        const gv_status status = call % 4 < 3 ? gv_add(y, y, x) : gv_sum(&sum, y);
        judge(status, "a call on a fusing stream");
        factor += (float)(call % 4 < 3 && status == GV_OK);
        is_lost = status == GV_ERR_DEVICE;
        CHECK(call % 4 < 3 || status != GV_OK || sum == (double)factor * N * (N - 1) / 2);
    }
    pause_faults();
    is_lost |= gv_flush(stream) != GV_OK;
    resume_faults();
    CHECK(is_lost || is_ramp(y, 0, factor));
    finish();
}

void batches_scenario(int device) {
    if (device == GV_DEVICE_CPU || !begin(device)) return;
    enum { PARTS = 5 };
    gv_vec *y = create(stream, GV_F32, N), *parts[PARTS];
    gv_plan *plan = NULL;
    DO(gv_copy(y, x));
    DO(gv_set_jit(GV_JIT_ALWAYS));
    DO(gv_record_begin(stream));
    for (size_t i = 0, start = 0; i < PARTS; start += gv_vec_length(parts[i++])) {
        parts[i] = slice(y, start, N / PARTS + 2 * i - (PARTS - 1), 1);
        DO(gv_scale(parts[i], parts[i], 2));
    }
    DO(gv_record_end(stream, &plan));
    DO(gv_plan_run(plan));
    DO(gv_stream_set_fusion(stream, 1));
    for (size_t i = 0; i < PARTS; i++) DO(gv_scale(parts[i], parts[i], 2));
    DO(gv_flush(stream));
    DO(gv_set_jit(GV_JIT_AUTO));
    gv_plan_free(plan);
    CHECK(has_failed || is_ramp(y, 0, 4));
    finish();
}

#define OWN(call) (pause_faults(), own_error = (call), resume_faults(), CHECK(own_error == cudaSuccess))

void capture_scenario(int device) {
    if (device == GV_DEVICE_CPU || !begin(device)) return;
    cudaError_t own_error;
    cudaStream_t native = gv_stream_native(stream);
    cudaGraph_t graph;
    cudaGraphExec_t runnable;
    gv_stream *wrapper;
    gv_vec *y = create(stream, GV_F32, N);
    DO(gv_stream_wrap(&wrapper, device, native));
    gv_stream_free(wrapper);
    OWN(cudaSetDevice(device));
    OWN(cudaStreamBeginCapture(native, cudaStreamCaptureModeGlobal));
    DO(gv_copy(y, x));
    DO(GV_EVAL("old = y; y = y + 1; y = old + min(y)", y));
    DO(gv_copy(slice(y, N - 1, N, -1), y));
    OWN(cudaStreamEndCapture(native, &graph));
    OWN(cudaGraphInstantiateWithFlags(&runnable, graph, 0));
    if (!has_failed) OWN(cudaGraphLaunch(runnable, native));
    OWN(cudaGraphExecDestroy(runnable));
    OWN(cudaGraphDestroy(graph));
    CHECK(has_failed || is_ramp(y, N, -1));
    finish();
}

/* The faults begin just before the calls are repeated often enough to be relaunched as graphs. */
void hot_calls_scenario(int device) {
    if (device == GV_DEVICE_CPU || !begin(device)) return;
    enum { CALLS = GVI_HOT_FROM + 3, QUIET = GVI_HOT_FROM - 2 };
    gv_vec *y = create(stream, GV_F32, N);
    double sum = 0;
    DO(gv_fill(y, 0));
    for (int call = 0; call < CALLS; call++) {
        if (call < QUIET) pause_faults();
        DO(gv_add(y, y, x));
        DO(gv_sum(&sum, y));
        if (call < QUIET) resume_faults();
    }
    CHECK(has_failed || (is_ramp(y, 0, CALLS) && sum == CALLS * N * (N - 1.0) / 2));
    finish();
}

/* The kernel is compiled while a plan goes on running. Its calls launch nothing, but count towards compiling.
 */
void background_scenario(int device) {
    if (device == GV_DEVICE_CPU || !begin(device)) return;
    enum { CALLS = GVI_PLAN_CHECK_NANOSECONDS / GVI_LAUNCH_NANOSECONDS, MAX_RUNS = 10000 };
    static bool is_compiled; /* by an earlier run in this process */
    static const char source[] = "y = y * 2 + 1";
    gv_vec *y = create(stream, GV_F32, N), *none = slice(y, 0, 0, 1);
    gv_plan *plan = NULL;
    DO(gv_copy(y, x));
    pause_faults();
    bool has_plan = !has_failed && gv_record_begin(stream) == GV_OK;
    for (int call = 0; call < CALLS && has_plan; call++) DO(GV_EVAL(source, gv_arg_vec("y", none)));
    if (has_plan) DO(gv_record_end(stream, &plan));
    resume_faults();
    size_t before = gv_compile_count();
    for (int run = 0; plan && !is_compiled && gv_compile_count() == before && !first_fault(); run++) {
        CHECK(run < MAX_RUNS);
        DO(gv_plan_run(plan));
        DO(gv_sync(stream));
        usleep(2000);
    }
    gv_plan_free(plan);
    DO(GV_PREPARE(source, y)); /* which leaves nothing with the helper */
    DO(GV_EVAL(source, y));
    is_compiled = true;
    CHECK(has_failed || is_ramp(y, 1, 2));
    finish();
}
