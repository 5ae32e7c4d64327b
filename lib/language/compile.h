/* The expression language: from source text to a program. docs/expressions.md describes it. */
#ifndef GVI_LANGUAGE_COMPILE_H
#define GVI_LANGUAGE_COMPILE_H

#include "base/text.h"
#include "ir/program.h"
#include "language/source.h"

/* Unless `types` is NULL, it gets a line for each statement. */
gv_status gvi_compile(gvi_program **program, const gvi_source *source, gvi_text *types);

#endif
