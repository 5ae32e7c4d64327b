/* Integer arrays as indices, as in NumPy's advanced indexing. */
#ifndef GVI_LANGUAGE_INDEX_ARRAYS_H
#define GVI_LANGUAGE_INDEX_ARRAYS_H

#include "ir/views.h"
#include "language/arguments.h"

typedef struct {
    gvi_term index;
    int axis;         /* that it indexes, from the last */
    char phrase[160]; /* names that axis in a message; if it is empty, no index is reported */
    bool counts_from_end;
} gvi_index_array;

/* Names an axis of the term. */
void gvi_describe_axis(gvi_typer *typer, gvi_index_array *array, gvi_term of, int axis);

/* Works out where the arrays lead in `of`, and gives that the result's shape. The arrays' axes come after
 * `before` of its others. */
gv_status gvi_type_indexing(gvi_typer *typer, gvi_site site, gvi_indexing *indexing, gvi_term *of,
                            const gvi_index_array *arrays, unsigned count, unsigned before);

gv_status gvi_call_take(gvi_function_call *call);

#endif
