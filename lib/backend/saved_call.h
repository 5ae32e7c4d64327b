/* Calls that are kept to be run again and again. They have no host operands. */
#ifndef GVI_BACKEND_SAVED_CALL_H
#define GVI_BACKEND_SAVED_CALL_H

#include "backend/backend.h"
#include "backend/view.h"

/* Checks and copies `call`, with its scalars worked out. It may be a saved call itself. */
gv_status gvi_save_call(gvi_call *saved, gvi_call *call);
void gvi_free_saved_call(gvi_call *saved);

/* Lays its temporaries out from `memory`, which calls may share, and gives their bytes. With NULL it only
 * counts. */
size_t gvi_place_temporaries(gvi_call *saved, char *memory);

gvi_view gvi_view_of(const gvi_call *saved, unsigned variable);

/* How many of the first calls may run in any order: none writes what another uses, and none needs scratch. A
 * call with no program ends them. */
size_t gvi_count_independent(const gvi_call *saved, size_t count);

#endif
