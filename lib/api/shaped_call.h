/* A call of a program that has shapes. Its scalars are worked out first, since they say whether the program
 * serves it, and what shapes its new vectors have. */
#ifndef GVI_API_SHAPED_CALL_H
#define GVI_API_SHAPED_CALL_H

#include "api/arguments.h"

/* It may not be moved. */
typedef struct {
    gvi_call call; /* with no operands */
    gvi_layout layouts[GVI_MAX_VARIABLES];
    gvi_value few_scalars[256];
    void *many_scalars, *domains; /* or NULL */
} gvi_shaped_call;

/* If a guard fails, this succeeds, and that is the call's faulty instruction. It is to be ended even on
 * failure. */
gv_status gvi_start_shaped_call(gvi_shaped_call *shaped, gvi_program *program, gvi_arguments *sorted);
void gvi_end_shaped_call(gvi_shaped_call *shaped);

/* For gv_prepare and gv_explain, since a call that runs gets them when it is submitted. */
gv_status gvi_add_domains(gvi_shaped_call *shaped);

/* Of the new vector that is that variable. */
gv_dtype gvi_dtype_of_new(const gvi_program *program, unsigned number);
gvi_layout gvi_shape_of_new(const gvi_call *call, unsigned number);

/* Puts them in `sorted`. They are to be delivered even on failure. */
gv_status gvi_make_new_vectors(const gvi_shaped_call *shaped, gvi_arguments *sorted, gv_stream *stream);

/* Gives them to the caller, or frees them if `status` is a failure. */
void gvi_deliver_new_vectors(const gvi_arguments *sorted, gv_status status);

#endif
