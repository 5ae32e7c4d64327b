/* The types of values, and what ops make of them. */
#ifndef GVI_LANGUAGE_TYPING_H
#define GVI_LANGUAGE_TYPING_H

#include "language/term.h"

/* Brings `count` terms to the one dtype that they promote to within `domain`. If any is complex, and the
 * domain is not bool, all become so. */
gv_status gvi_unify(gvi_typer *typer, gvi_site site, unsigned domain, gvi_term *terms, unsigned count);

/* args[0] = op(args...) */
gv_status gvi_type_op(gvi_typer *typer, gvi_site site, gvi_op op, gvi_term *args);

/* Whoever writes 10**-3 or 10**20 means a float, and would otherwise get 0 or a wrapped integer. */
gv_status gvi_check_power(gvi_typer *typer, gvi_site site, const gvi_term args[2]);

/* Gives a weak term the compute type of `dtype`. A weak integer that `dtype` cannot hold is an error. */
gv_status gvi_resolve_weak(gvi_typer *typer, gvi_term *term, gv_dtype dtype);

/* Fails if the term is complex. `site` is what cannot take it. */
gv_status gvi_require_real(gvi_typer *typer, gvi_site site, gvi_term term);

/* Fails if `dtype` would drop the term's imaginary part. */
gv_status gvi_keep_imaginary_part(gvi_typer *typer, gvi_term term, gv_dtype dtype);

/* Does that for a term that is about to be stored in `dtype`, and resolves it if it is weak. */
gv_status gvi_resolve_for_store(gvi_typer *typer, gvi_term *term, gv_dtype dtype);

#endif
