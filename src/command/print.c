#include "print.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#include "array_files.h"
#include "commands.h"

/* With the fewest digits that read back as the same value, and no exponent for a whole number that fits. */
static void print_float(double value, bool is_f64, bool shows_plus) {
    char text[40];
    for (int digits = is_f64 ? DBL_DIG : FLT_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, isnan(value) ? (double)NAN : value);
        if ((is_f64 ? strtod(text, NULL) : (double)strtof(text, NULL)) == value) break;
    }
    printf("%s%s", shows_plus && *text != '-' ? "+" : "", text);
}

typedef union {
    int64_t integers[MAX_PRINTED];
    double parts[MAX_PRINTED][2];
} wide_elements;

static void print_element(const wide_elements *elements, size_t at, gv_dtype dtype) {
    const bool is_f64 = dtype == GV_F64 || dtype == GV_C128;
    if (dtype == GV_BOOL)
        fputs(elements->integers[at] ? "true" : "false", stdout);
    else if (dtype == GV_U64)
        printf("%" PRIu64, (uint64_t)elements->integers[at]);
    else if (dtype < GV_U64)
        printf("%" PRId64, elements->integers[at]);
    else
        print_float(elements->parts[at][0], is_f64, false);
    if (dtype != GV_C64 && dtype != GV_C128) return;
    print_float(elements->parts[at][1], is_f64, true);
    putchar('j');
}

int print_array(const char *name, const gv_vec *array) {
    static wide_elements elements;
    const gv_dtype dtype = gv_vec_dtype(array);
    gv_shape_dtype wide = {dtype <= GV_U64 ? GV_I64 : GV_C128, .rank = gv_vec_rank(array)};
    gv_vec *copy;
    for (int axis = 0; axis < wide.rank; axis++) wide.shape[axis] = gv_vec_shape(array)[axis];
    TRY(wrap_array(&copy, &elements, &wide));
    const gv_status status = gv_copy(copy, array);
    gv_vec_free(copy);
    if (status != GV_OK) return fail_library();
    const size_t count = gv_vec_length(array), row = wide.rank ? wide.shape[wide.rank - 1] : 1;
    if (name) printf("%s =%c", name, count > row || count == 0 ? '\n' : ' ');
    for (size_t at = 0; at < count; at++) {
        print_element(&elements, at, dtype);
        putchar((at + 1) % row ? ' ' : '\n');
    }
    return EXIT_SUCCESS;
}
