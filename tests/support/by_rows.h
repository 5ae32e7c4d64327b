/* Checks a source with reductions along axes against the same source run on each row alone, in 1-D calls on
 * the CPU. A row is the elements that differ only along the reduced axes. */
#ifndef TESTS_BY_ROWS_H
#define TESTS_BY_ROWS_H

#include "shaped.h"

enum { MAX_ROW_VARIABLES = 20 };

typedef enum {
    EACH_ELEMENT,
    EACH_ROW,        /* without the reduced axes */
    EACH_ROW_KEPT,   /* with length 1 along them */
    ALONG_EVERY_ROW, /* with length 1 along the others */
} row_extent;

typedef struct {
    const char *name;
    row_extent extent;
    bool is_assigned;
    gv_dtype dtype; /* 0 for the case's */
} row_variable;

/* In a source, $ stands for ", axis=(...)", and @ for that with keepdims. For a row alone both are dropped.
 */
typedef struct {
    const char *source;
    row_variable variables[MAX_ROW_VARIABLES];
    /* Inputs are mostly those of fill_random. With this they have many sizes, so that any other order of a
     * sum would show, and some are 0, infinite or NaN. */
    bool has_wide_values;
} row_program;

typedef gv_status evaluator(const char *source, const gv_arg *args, size_t count);

typedef struct {
    gv_dtype dtype;
    shape shape;
    unsigned axes; /* bit k for axis k */
    arrangement arrangement;
    home home;
    evaluator *evaluate; /* NULL for gv_eval */
} row_case;

void check_by_rows(const row_program *program, row_case at);

/* Records the call, and runs the plan. */
evaluator eval_in_a_plan;

/* Every reduction; a few that combine in different ways; and three runs of passes. */
extern const row_program all_reductions, some_reductions, softmax_by_rows, layer_norm_by_rows,
    rms_norm_by_rows;

/* Those around which a kernel may change. */
extern const size_t row_lengths[];
extern const size_t row_length_count;

/* Enough for several blocks, and to leave the last one partly filled. */
size_t rows_for(size_t row_length);

#endif
