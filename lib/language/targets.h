/* Assignments whose elements the data chooses: through index arrays or a mask, or by compress. `site` is the
 * target's name. */
#ifndef GVI_LANGUAGE_TARGETS_H
#define GVI_LANGUAGE_TARGETS_H

#include "language/scope.h"
#include "language/subscripts.h"

gv_status gvi_assign_selection(gvi_scope *scope, gvi_site site, const gvi_selection *selection,
                               gvi_term target, gvi_term value);

gv_status gvi_assign_compressed(gvi_scope *scope, gvi_site site, gvi_term target, gvi_term values);

#endif
