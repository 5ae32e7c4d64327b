/* The expression language: from source text to a program. docs/expressions.md describes it. */
#ifndef GVI_LANGUAGE_LANGUAGE_H
#define GVI_LANGUAGE_LANGUAGE_H

#include "base/text.h"
#include "ir/program.h"

enum { GVI_MAX_SOURCE_BYTES = 65536, GVI_MAX_NESTING = 256 };

typedef enum { GVI_BINDS_VECTOR, GVI_BINDS_SINGLE, GVI_BINDS_RESULT, GVI_BINDS_SCALAR } gvi_binding_kind;

/* All that typing may know of a bound name. */
typedef struct {
    const char *name;
    uint8_t kind, dtype;
    uint8_t number; /* of its scalar argument, or its variable: those are numbered as they first appear */
    bool is_const;
} gvi_binding;

typedef enum { GVI_LENGTH_UNKNOWN, GVI_LENGTH_ONE, GVI_LENGTH_OTHER } gvi_length_class;

typedef struct {
    const char *text; /* at most GVI_MAX_SOURCE_BYTES */
    const gvi_binding *bindings;
    unsigned binding_count;
    gvi_length_class length;
} gvi_source;

/* Unless `types` is NULL, it gets a line for each statement. If `program` is NULL, the source is only
 * checked. */
gv_status gvi_compile(gvi_program **program, const gvi_source *source, gvi_text *types);

/* Puts the line and column of `offset` before the pending failure, and the line with a caret after it. */
void gvi_point_at(const char *text, size_t offset);

/* The length of the name that `text` starts with, or 0. */
size_t gvi_name_length(const char *text);

#endif
