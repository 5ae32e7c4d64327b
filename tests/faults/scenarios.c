#include "scenarios.h"

#include <cuda_runtime_api.h>
#include <gpuvec.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "../support/dlpack.h"
#include "cuda/kernels/tuning.h"
#include "fixture.h"
#include "inject.h"

static void devices(int device) {
    const gv_device_props *props = NULL;
    size_t bytes;
    int number;
    DO(gv_device_count(&number));
    DO(gv_device_info(device, &props));
    CHECK(has_failed || props->device == device);
    for (gv_memory_figure figure = GV_MEMORY_TOTAL; figure <= GV_MEMORY_STAGING; figure++)
        DO(gv_device_memory(device, figure, &bytes));
    DO(gv_pool_trim(device));
    DO(gv_stream_device(NULL, &number));
    DO(gv_sync(NULL));
}

static void named_ops(int device) {
    if (!begin(device)) return;
    gv_vec *y = create(stream, GV_F32, N), *half = create(stream, GV_F16, N);
    double variance = 0;
    size_t index = 0;
    DO(gv_arange(half, 0, 1));
    DO(gv_copy(y, half));
    DO(gv_add(slice(y, N - 1, N, -1), y, x));
    DO(gv_axpy(y, 3, x));
    DO(gv_var(&variance, x, 1));
    DO(gv_argmax(&index, y));
    CHECK(has_failed || (variance == N * (N + 1) / 12.0 && index == N - 1 && is_ramp(y, 2 * (N - 1), 1)));
    finish();
}

static void sequences(int device) {
    if (!begin(device)) return;
    gv_vec *y = create(stream, GV_F32, N);
    double least = -1, greatest = 0;
    DO(gv_uniform(y, 1));
    DO(gv_min(&least, y));
    DO(gv_normal(y, 1));
    DO(gv_max(&greatest, y));
    DO(gv_linspace(y, 0, 2 * (N - 1)));
    CHECK(has_failed || (least >= 0 && greatest > 1 && is_ramp(y, 0, 2)));
    finish();
}

static void choices(int device) {
    if (!begin(device)) return;
    gv_vec *y = create(stream, GV_F32, N), *below = create(stream, GV_BOOL, N);
    double product = 0;
    int any = 0;
    DO(gv_clip(y, x, 1, N));
    DO(gv_less(below, x, y));
    DO(gv_where(y, below, x, y));
    DO(gv_any(&any, below));
    DO(gv_dot(&product, x, y));
    CHECK(has_failed || (any && product == (N - 1.0) * N * (2 * N - 1) / 6 && is_ramp(y, 0, 1)));
    finish();
}

static void streams(int device) {
    if (!begin(device)) return;
    gv_stream *other;
    gv_timer *timer;
    double seconds;
    int idle;
    DO(gv_stream_create_with_priority(&other, device, -1));
    DO(gv_timer_create(&timer, stream));
    DO(gv_timer_start(timer));
    gv_vec *y = other ? create(other, GV_F32, N) : NULL;
    DO(gv_scale(y, x, 2));
    if (other) DO(gv_stream_wait(stream, other));
    DO(gv_timer_stop(timer));
    DO(gv_stream_query(stream, &idle));
    DO(gv_timer_seconds(timer, &seconds));
    gv_timer_free(timer);
    gv_stream_free(other);
    CHECK(has_failed || is_ramp(y, 0, 2));
    finish();
}

/* It has too many live values for the stack or shared memory, and too many instructions for a kernel's
 * parameters. */
static const char *long_source(void) {
    enum { TERMS = 100 };
    static char source[TERMS * 40];
    char *at = source;
    for (int i = 0; i < TERMS; i++) at += sprintf(at, "t%d = x + %d;", i, i);
    at += sprintf(at, "y = 0");
    for (int i = 0; i < 4 * TERMS; i++) at += sprintf(at, i / TERMS % 2 ? "-t%d" : "+t%d", i % TERMS);
    sprintf(at, " + x");
    return source;
}

static void expressions(int device) {
    if (!begin(device)) return;
    gv_vec *y = create(stream, GV_F32, N);
    char *text = NULL;
    double top = 0;
    gv_set_jit(GV_JIT_NEVER);
    /* A program keeps its bytecode, which must not look like a leak where a compilation has failed. */
    DO(GV_EVAL("y = y + x * 2", y, x));
    DO(GV_EVAL("y = y - min(x)", y, x));
    DO(GV_EVAL(long_source(), x, y));
    gv_set_jit(GV_JIT_AUTO);
    DO(GV_PREPARE("y = y + x * 2", y, x));
    DO(GV_EVAL("y = y + x * 2", y, x));
    DO(GV_EVAL("old = y; y = x; y = old + (max(x) - 599); top = max(y)", x, y, &top));
    DO(GV_EVAL("old = y; y = old + 1; top = sum(old * min(y))", y, &top));
    DO(GV_PREPARE("y = y - min(x)", y, x)); /* one kernel for both passes */
    DO(GV_EVAL("y = y - min(x)", y, x));
    DO(gv_explain(&text, "y = y + x * 2", (gv_arg[]){gv_arg_vec("y", y), gv_arg_vec("x", x)}, 2,
                  GV_EXPLAIN_CUDA));
    CHECK(has_failed || (top == 1.5 * N * (N - 1) && is_ramp(y, 1, 3) && strstr(text, "Pass 1")));
    free(text);
    finish();
}

/* As a binding for another language would, with complex values and 8-bit floats. */
static void inspection(int device) {
    if (!begin(device)) return;
    static const char source[] = "z = x * 1j; f8e4m3(imag(z * z + z)[3]) * c64(z[2])";
    gv_name *names = NULL;
    gv_shape_dtype shapes[2] = {0};
    gv_vec *made = NULL;
    float got[2] = {0};
    const gv_arg args[] = {gv_arg_vec("x", x), gv_arg_new("result", &made)};
    DO(gv_list_names(&names, source));
    DO(gv_eval_shape(shapes, source, args, 2));
    DO(gv_eval(source, args, 2));
    if (made) DO(gv_download(got, made, 1));
    CHECK(has_failed || (names[2].flags & GV_NAME_OUTPUT && shapes[1].dtype == GV_C64 && got[1] == 6));
    gv_vec_free(made);
    free(names);
    finish();
}

static void copies(int device) {
    if (!begin(device)) return;
    enum { BYTES = (1 << 20) + 1 };
    static char from[BYTES], to[BYTES];
    float *pinned;
    gv_vec *large = create(stream, GV_U8, BYTES), *y = slice(create(stream, GV_F32, N), N - 1, N, -1);
    from[BYTES - 1]++;
    DO(gv_upload(large, from, BYTES));
    DO(gv_download(to, large, BYTES));
    DO(gv_pinned_alloc((void **)&pinned, stream, GV_F32, N));
    DO(gv_download_async(pinned, x, N));
    DO(gv_upload_async(y, pinned, N));
    DO(gv_pinned_free(pinned));
    CHECK(has_failed || (memcmp(from, to, BYTES) == 0 && is_ramp(y, 0, 1)));
    finish();
}

static int carry_on(size_t done, size_t total, void *user) {
    (void)user;
    return done > total;
}

static void host_vectors(int device) {
    if (!begin(device)) return;
    static float data[N];
    gv_vec *y = wrap(data, N), *low = create(stream, GV_F32, 1), **source = slot();
    double sum = 0;
    DO(gv_vec_wrap_const(source, stream, GV_F32, N, ramp, GV_WRAP_HOST));
    DO(gv_stream_set_progress(stream, carry_on, NULL));
    DO(gv_add(y, *source, x));
    DO(gv_copy(slice(y, N - 1, N, -1), y));
    DO(GV_EVAL("old = y; y = old + 1; low = min(y); sum = sum(old * low)", y, low, &sum));
    CHECK(has_failed || (sum == N * (N - 1) && data[0] == 2 * N - 1));
    finish();
}

static void shapes(int device) {
    if (!begin(device)) return;
    static float data[N];
    gv_vec **y = slot(), **t = slot(), **m = slot(), **row = slot(), **column = slot(), **host = slot();
    gv_plan *plan;
    DO(gv_vec_create_shaped(y, stream, GV_F32, GV_SHAPE(COLUMNS, ROWS)));
    DO(gv_vec_permute(t, *y, NULL));
    DO(gv_vec_reshape(m, x, GV_SHAPE(ROWS, COLUMNS)));
    DO(gv_vec_select(row, *m, 0, 0));
    DO(gv_vec_slice_axis(column, *m, 1, 0, 1, 1));
    DO(gv_vec_strided(host, wrap(data, N), 0, GV_SHAPE(ROWS, COLUMNS), (ptrdiff_t[]){1, ROWS}));
    DO(gv_upload(*t, ramp, N));
    DO(gv_add(*host, *row, *column));
    DO(gv_add(*t, *t, *host));
    DO(gv_record_begin(stream));
    DO(GV_EVAL("t += row + column", gv_arg_vec("t", *t), gv_arg_vec("row", *row),
               gv_arg_vec("column", *column)));
    DO(gv_record_end(stream, &plan));
    DO(gv_plan_run(plan));
    gv_plan_free(plan);
    CHECK(has_failed || is_ramp(*t, 0, 3));
    finish();
}

static gv_vec *as_matrix(gv_vec *vec) {
    gv_vec **made = slot();
    DO(gv_vec_reshape(made, vec, GV_SHAPE(ROWS, COLUMNS)));
    return *made;
}

/* Each of these gives the matrix again, the first by rows and the second by columns. */
static const char by_rows[] =
    "d = m - min(m, axis=1, keepdims=true); y = d + sum(m - d, axis=1, keepdims=true) / 30",
                  by_columns[] = "y = sum(m, axis=0) / 20 + (m[:, :1] - 285)";

static void new_vectors(int device) {
    if (!begin(device)) return;
    gv_vec *m = as_matrix(x), **y = slot(), **tops = slot();
    *y = *tops = x; /* a failure must leave NULL */
    gv_status status = GV_EVAL("tops = max(m, axis=1); y = m - tops[:, None] + m[:, -1:]", m,
                               gv_arg_new("y", y), gv_arg_new("tops", tops));
    DO(status);
    CHECK(status == GV_OK ? has_failed || is_ramp(*y, 0, 1) : !*y && !*tops);
    finish();
}

static void rows_and_columns(int device) {
    if (!begin(device)) return;
    gv_vec *m = as_matrix(x), *y = as_matrix(create(stream, GV_F32, N));
    gv_set_jit(GV_JIT_NEVER);
    DO(GV_EVAL(by_columns, y, m));
    CHECK(has_failed || is_ramp(y, 0, 1));
    DO(GV_EVAL(by_rows, y, m)); /* for its bytecode, as in `expressions` */
    DO(gv_fill(y, 0));
    gv_set_jit(GV_JIT_AUTO);
    DO(GV_PREPARE(by_rows, y, m));
    DO(GV_EVAL(by_rows, y, m));
    CHECK(has_failed || is_ramp(y, 0, 1));
    finish();
}

/* The call keeps values, since it reads what it writes. If it finds no memory for them, it changes nothing.
 */
static void kept_values(int device) {
    if (!begin(device)) return;
    gv_vec *y = as_matrix(create(stream, GV_F32, N));
    DO(gv_copy(y, as_matrix(x)));
    bool was_ramp = !has_failed;
    gv_set_jit(GV_JIT_NEVER);
    gv_status status =
        GV_EVAL("y += 1; t = y[::-1]; t[:, 1:] = t[:, :-1] + 1; y = roll(t[:, ::-1], 20, axis=0)", y);
    gv_set_jit(GV_JIT_AUTO);
    DO(status);
    CHECK(has_failed || is_ramp(y, N, -1));
    if (was_ramp && status == GV_ERR_NO_MEMORY && device == GV_DEVICE_CPU) CHECK(is_ramp(y, 0, 1));
    finish();
}

static void planned_rows(int device) {
    if (!begin(device)) return;
    gv_vec *m = as_matrix(x), *y = as_matrix(create(stream, GV_F32, N)),
           *z = as_matrix(create(stream, GV_F32, N));
    gv_plan *plan;
    DO(gv_record_begin(stream));
    DO(GV_EVAL(by_rows, y, m));
    DO(GV_EVAL(by_columns, gv_arg_vec("y", z), gv_arg_vec("m", y)));
    DO(gv_record_end(stream, &plan));
    DO(gv_plan_run(plan));
    gv_plan_free(plan);
    CHECK(has_failed || is_ramp(z, 0, 1));
    finish();
}

static void host_rows(int device) {
    if (!begin(device)) return;
    static float data[N];
    gv_vec *y = as_matrix(wrap(data, N)), *z = as_matrix(create(stream, GV_F32, N));
    DO(GV_EVAL(by_rows, y, gv_arg_vec("m", as_matrix(x))));
    DO(GV_EVAL(by_columns, gv_arg_vec("y", z), gv_arg_vec("m", y)));
    CHECK(has_failed || is_ramp(z, 0, 1));
    finish();
}

/* 0, 1, 2, ... backwards, as indices. */
static gv_vec *reversal(void) {
    int32_t indices[N];
    for (int i = 0; i < N; i++) indices[i] = N - 1 - i;
    gv_vec **k = slot();
    DO(gv_vec_from_host(k, stream, GV_I32, N, indices));
    return *k;
}

/* The second call has so many targets that it finds equal indices by hashing. */
static void scatters(int device) {
    if (!begin(device)) return;
    gv_vec *k = reversal(), *y = create(stream, GV_F32, N), *wide = create(stream, GV_F32, (size_t)8 * N);
    DO(gv_fill(wide, 1));
    gv_set_jit(GV_JIT_NEVER);
    DO(GV_EVAL("y = x[k]; y[k] += x", y, x, k));
    DO(GV_EVAL("wide[8*k] += y", wide, y, k));
    gv_set_jit(GV_JIT_AUTO);
    gv_vec *touched = slice(wide, 0, N, 8);
    CHECK(has_failed || is_ramp(touched, 1, 2));
    finish();
}

static void scans(int device) {
    if (!begin(device)) return;
    static const char source[] = "y = compress(x >= 0, cummax(x))";
    gv_vec *y = create(stream, GV_F32, N);
    gv_plan *plan;
    gv_set_jit(GV_JIT_NEVER);
    DO(GV_EVAL(source, y, x));
    CHECK(has_failed || is_ramp(y, 0, 1));
    DO(gv_fill(y, 0));
    gv_set_jit(GV_JIT_AUTO);
    DO(GV_PREPARE(source, y, x));
    DO(gv_record_begin(stream));
    DO(GV_EVAL(source, y, x));
    DO(gv_record_end(stream, &plan));
    DO(gv_plan_run(plan));
    gv_plan_free(plan);
    CHECK(has_failed || is_ramp(y, 0, 1));
    finish();
}

static void host_indices(int device) {
    if (!begin(device)) return;
    static float data[N];
    gv_vec *k = reversal(), *y = wrap(data, N), *z = create(stream, GV_F32, N);
    gv_set_jit(GV_JIT_NEVER);
    DO(GV_EVAL("y = cumsum(x >= 0)", y, x));
    DO(GV_EVAL("z = segment_sum(y, k, 600)", z, y, k));
    gv_set_jit(GV_JIT_AUTO);
    CHECK(has_failed || is_ramp(z, N, -1));
    finish();
}

/* Unless a fault is reported in its place, the index is, and the rest of the work is done. */
static void bad_index(int device) {
    if (!begin(device)) return;
    gv_vec *y = create(stream, GV_F32, N);
    gv_status status = GV_EVAL("y = x[x == 0 ? 600 : index(x)]", y, x);
    if (status == GV_OK) status = gv_sync(stream);
    if (status != GV_ERR_INDEX) DO(status);
    CHECK(has_failed || (status == GV_ERR_INDEX && is_ramp(y, 0, 1)));
    pause_faults();
    status = gv_sync(stream); /* a fault may have left the index for this call to report */
    resume_faults();
    CHECK(has_failed || status == GV_OK);
    finish();
}

static void loops(int device) {
    if (!begin(device)) return;
    static const char source[] = "y = 0; for k in range(9) { if (k == 2) break; y += x / 4 }\n"
                                 "for k in range(10**9) { y += x / 4; if (max(y) >= 599) break }";
    static float data[N];
    gv_vec *y = create(stream, GV_F32, N), *z = wrap(data, N);
    gv_plan *plan;
    gv_set_jit(GV_JIT_NEVER);
    DO(GV_EVAL(source, gv_arg_vec("y", z), x));
    DO(gv_record_begin(stream));
    DO(GV_EVAL(source, y, x));
    DO(gv_record_end(stream, &plan));
    DO(gv_plan_run(plan));
    gv_plan_free(plan);
    gv_set_jit(GV_JIT_AUTO);
    CHECK(has_failed || (is_ramp(y, 0, 1) && is_ramp(z, 0, 1)));
    finish();
}

static void across_devices(int device) {
    if (!begin(device)) return;
    gv_stream *cpu, *second = NULL;
    DO(gv_stream_create(&cpu, GV_DEVICE_CPU));
    DO(gv_stream_create(&second, device == GV_DEVICE_CPU ? device : 1));
    gv_vec *y = second ? create(second, GV_F64, N) : NULL, *z = cpu ? create(cpu, GV_F32, N) : NULL;
    DO(gv_copy(y, slice(x, N - 1, N, -1)));
    DO(gv_copy(z, y));
    gv_stream_free(cpu);
    gv_stream_free(second);
    CHECK(has_failed || is_ramp(z, N - 1, -1));
    finish();
}

static void plans(int device) {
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

/* A call that succeeds takes effect, unless the device fails, however long the stream has to hold it. */
static void fusion(int device) {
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

static void batches(int device) {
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

static void tensors(int device) {
    if (!begin(device)) return;
    gv_vec *y, *back = NULL, *z = create(stream, GV_F32, N);
    dl_managed *tensor;
    DO(gv_vec_create(&y, stream, GV_F32, N));
    DO(gv_copy(y, x));
    DO(gv_vec_to_dlpack(&tensor, y, 1));
    gv_vec_free(y);
    DO(gv_vec_from_dlpack(&back, stream, tensor));
    if (tensor && !back) tensor->deleter(tensor);
    DO(gv_add(z, back, x));
    gv_vec_free(back);
    DO(gv_sync(stream));
    CHECK(has_failed || is_ramp(z, 0, 2));
    finish();
}

#define OWN(call) (pause_faults(), own_error = (call), resume_faults(), CHECK(own_error == cudaSuccess))

static void capture(int device) {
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
static void hot_calls(int device) {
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
static void background(int device) {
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

/* Long enough for the workers. */
static void threads(int device) {
    if (device != GV_DEVICE_CPU || !begin(device)) return;
    enum { LONG = 1 << 20 };
    gv_vec *y = create(stream, GV_I32, LONG);
    double sum = 0;
    DO(gv_arange(y, 0, 1));
    DO(gv_sum(&sum, y));
    CHECK(has_failed || sum == LONG * (LONG - 1.0) / 2);
    finish();
}

#define ROW(name) \
    { #name, name }
const scenario scenarios[] = {ROW(devices),      ROW(named_ops),        ROW(sequences),
                              ROW(choices),      ROW(streams),          ROW(expressions),
                              ROW(copies),       ROW(host_vectors),     ROW(shapes),
                              ROW(new_vectors),  ROW(rows_and_columns), ROW(kept_values),
                              ROW(planned_rows), ROW(host_rows),        ROW(scatters),
                              ROW(scans),        ROW(host_indices),     ROW(bad_index),
                              ROW(loops),        ROW(across_devices),   ROW(plans),
                              ROW(fusion),       ROW(batches),          ROW(tensors),
                              ROW(capture),      ROW(hot_calls),        ROW(background),
                              ROW(threads),      ROW(inspection)};
const size_t scenario_count = sizeof scenarios / sizeof scenarios[0];
