/* Scenarios of expressions, with shapes, indices and loops. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "fixture.h"
#include "inject.h"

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

void expressions_scenario(int device) {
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
void inspection_scenario(int device) {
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

void shapes_scenario(int device) {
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

void new_vectors_scenario(int device) {
    if (!begin(device)) return;
    gv_vec *m = as_matrix(x), **y = slot(), **tops = slot();
    *y = *tops = x; /* a failure must leave NULL */
    gv_status status = GV_EVAL("tops = max(m, axis=1); y = m - tops[:, None] + m[:, -1:]", m,
                               gv_arg_new("y", y), gv_arg_new("tops", tops));
    DO(status);
    CHECK(status == GV_OK ? has_failed || is_ramp(*y, 0, 1) : !*y && !*tops);
    finish();
}

void rows_and_columns_scenario(int device) {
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
void kept_values_scenario(int device) {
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

void planned_rows_scenario(int device) {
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

void host_rows_scenario(int device) {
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
void scatters_scenario(int device) {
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

void scans_scenario(int device) {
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

void host_indices_scenario(int device) {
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
void bad_index_scenario(int device) {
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

void loops_scenario(int device) {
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
