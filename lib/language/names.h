/* What a source does with each of its top-level names, for callers that bind names for someone else. */
#ifndef GVI_LANGUAGE_NAMES_H
#define GVI_LANGUAGE_NAMES_H

#include "gpuvec.h"

/* As gv_list_names. */
gv_status gvi_list_names(gv_name **names, const char *text);

#endif
