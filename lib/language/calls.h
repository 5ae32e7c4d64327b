/* The types and values of calls to the built-in functions. */
#ifndef GVI_LANGUAGE_CALLS_H
#define GVI_LANGUAGE_CALLS_H

#include "language/functions.h"
#include "language/term.h"

/* args[0] = function(args...). `args` has room for two terms, even if there are fewer. */
gv_status gvi_call_function(gvi_typer *typer, gvi_site site, gvi_function function, gvi_term *args,
                            unsigned count);

#endif
