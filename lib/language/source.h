/* An expression's text, and what is bound to its names. */
#ifndef GVI_LANGUAGE_SOURCE_H
#define GVI_LANGUAGE_SOURCE_H

#include "base/layout.h"

enum { GVI_MAX_SOURCE_BYTES = 65536, GVI_MAX_NESTING = 256, GVI_LONGEST_NAME = 127 };

typedef enum { GVI_BINDS_VECTOR, GVI_BINDS_SINGLE, GVI_BINDS_RESULT, GVI_BINDS_SCALAR } gvi_binding_kind;

/* All that typing may know of a bound name. */
typedef struct {
    const char *name;
    uint8_t kind, dtype;
    uint8_t number; /* of its scalar argument, or its variable: those are numbered as they first appear */
    bool is_const;
    uint8_t varying_axes;     /* of a vector */
    const gvi_layout *layout; /* likewise; it is only for messages */
} gvi_binding;

typedef enum { GVI_LENGTH_UNKNOWN, GVI_LENGTH_ONE, GVI_LENGTH_OTHER } gvi_length_class;

typedef struct {
    const char *text;
    size_t bytes; /* of the text: at most GVI_MAX_SOURCE_BYTES */
    const gvi_binding *bindings;
    unsigned binding_count;
    gvi_length_class length;
    uint8_t varying_axes;     /* of the shape that the vectors broadcast to */
    bool is_multidimensional; /* its rank is 2 or more */
    const gvi_layout *shape;  /* that shape, for messages alone */
} gvi_source;

#endif
