/* Two builds of the library in one process. against_rows.c has the rows, and against.c checks and times them.
 */
#ifndef BENCH_AGAINST_H
#define BENCH_AGAINST_H

#include <gpuvec.h>

#include "rows.h"

/* The functions that are called, less their gv_. One that a build lacks is NULL. */
/* clang-format off */
#define FUNCTIONS(X) \
    X(take_error) X(dtype_name) X(stream_create) X(sync) X(set_jit) X(last_bodies) X(arg_vec) X(eval) X(prepare) \
    X(vec_create) X(vec_wrap) X(vec_slice) X(vec_data) X(vec_free) X(download) X(copy) X(fill) \
    X(record_begin) X(record_end) X(plan_run) X(plan_free) \
    X(add) X(scale) X(axpy) X(exp) X(sum) X(dot) X(norm) X(argmax) X(mean) X(var) X(std)
/* clang-format on */

/* One build, with its own handles to the memory that both use. Each is aligned alike. */
typedef struct {
#define MEMBER(name) __typeof__(gv_##name) *name;
    _Alignas(4096) void *library;
    FUNCTIONS(MEMBER)
#undef MEMBER
    gv_stream *stream;
    gv_vec *x, *y, *out; /* x and y are random in [0.5, 1.5], and `out` starts as OUT_AT_FIRST */
    const char *source;
    gv_arg args[3]; /* out, x and y */
    size_t arg_count;
    gv_plan *plan;
    double result; /* of a reduction */
    char problem[256];
} build;

enum { OUT_AT_FIRST = 7 };

/* What a right answer is worked out from: one element of each input, and totals over all of them. */
typedef struct {
    double x, y;
    double n, sum, sum_of_squares, sum_of_exp, dot, argmax;
} inputs;

typedef struct {
    const char *group, *name;
    gv_dtype dtypes[2]; /* these two lists end at a 0 */
    int log2s[4];
    void (*run)(build *gv);
    double (*expected)(const inputs *in); /* `result` if the row sets that, else an element of `out` */
    void (*set_up)(build *gv);            /* optional, as are the rest */
    const char *source;
    unsigned wrong_bodies; /* with one of these gv_body, the row would not time what its name says */
    const char *needs;     /* a function that older builds lack, such as "gv_sort" */
} row;

extern const row rows[];
extern const size_t row_count;

#endif
