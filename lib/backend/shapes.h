/* Works out a call's domains from its program's symbolic layouts. */
#ifndef GVI_BACKEND_SHAPES_H
#define GVI_BACKEND_SHAPES_H

#include "backend/backend.h"

size_t gvi_domain_bytes(const gvi_program *program);

/* Puts the domains and the temporaries' lengths in `memory`, and sets the call's length. The call has its
 * layouts and scalars. */
void gvi_find_domains(gvi_call *call, void *memory);

/* The last `rank` axes of one of the program's shapes, contiguous. */
gvi_layout gvi_evaluate_shape(const gvi_program *program, const gvi_value *scalars, unsigned shape, int rank);

#endif
