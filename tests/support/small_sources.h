/* Tables of short sources over one small matrix, with what each gives or why it is refused. */
#ifndef TESTS_SMALL_SOURCES_H
#define TESTS_SMALL_SOURCES_H

#include <stdio.h>

#include "shaped.h"

/* m is the f32 [[0, 1, 2], [3, 4, 5]], and y is new. */
typedef struct {
    const char *source, *shape;
    gv_dtype dtype;
    long double values[12];
} example;

static inline void check_example(const example *test) {
    gv_vec *m = counting(GV_F32, GV_SHAPE(2, 3)), *y;
    char text[128] = "", *end = text;
    OK(GV_EVAL(test->source, m, &y));
    kept(y);
    for (int axis = 0; axis < gv_vec_rank(y); axis++)
        end += sprintf(end, axis ? "x%zu" : "%zu", gv_vec_shape(y)[axis]);
    ck_assert_str_eq(text, test->shape);
    ck_assert_int_eq(gv_vec_dtype(y), test->dtype);
    const char *difference = difference_from(y, gv_vec_length(y), test->values);
    EXPECT(!difference, "%s: %s", difference, test->source);
}

/* m is as before, v has shape (2,), c is a const m, k is 3 and y is new. The caret is under the text at `at`.
 */
typedef struct {
    const char *source;
    gv_status status;
    const char *at, *phrase;
} mistake;

static inline void check_mistake(const mistake *test) {
    gv_vec *m = counting(GV_F32, GV_SHAPE(2, 3)), *v = VECTOR(GV_F32, 7, 8), *y = v;
    const gv_vec *c = counting(GV_F32, GV_SHAPE(2, 3));
    const char *at = *test->at ? strstr(test->source, test->at) : strchr(test->source, 0);
    char place[48], text[160];
    sprintf(place, "line 2, column %td:", at - test->source + 1);
    sprintf(text, "v = v + k + c[0, 0] + m[0, 0]; m = 1\n%s", test->source);
    gv_status status = GV_EVAL(text, m, v, c, gv_arg_int("k", 3), &y);
    FAILS(status, test->status, place, test->phrase, "^");
    ck_assert_ptr_null(y);
    HOLDS(m, 0, 1, 2, 3, 4, 5);
    HOLDS(v, 7, 8);
}

#endif
