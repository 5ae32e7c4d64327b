/* An expression's text, and what is bound to its names. */
#ifndef GVI_LANGUAGE_SOURCE_H
#define GVI_LANGUAGE_SOURCE_H

#include "base/layout.h"
#include "ir/instruction.h"

enum { GVI_MAX_SOURCE_BYTES = 65536, GVI_MAX_NESTING = 256, GVI_LONGEST_NAME = 127 };
enum { GVI_MAX_ITEMS = 64 }; /* of a tuple, a subscript, or a list of parameters, targets or values */
enum { GVI_MAX_FUNCTIONS = 256, GVI_MAX_EXPANDED_NODES = 1 << 17 };
enum { GVI_MAX_VISITED_NODES = 1 << 20 }; /* in all the tries at loops' bodies */

typedef enum {
    GVI_BINDS_VECTOR,
    GVI_BINDS_SINGLE,
    GVI_BINDS_RESULT,
    GVI_BINDS_SCALAR,
    GVI_BINDS_NEW
} gvi_binding_kind;

/* All that a program may take for granted of a bound name. */
typedef struct {
    const char *name;
    uint8_t kind, dtype;
    uint8_t number; /* of its scalar argument, or its variable: those are numbered as they first appear */
    bool is_const;
    uint8_t rank, varying_axes; /* of a vector */
    const gvi_layout *layout;   /* likewise; what typing takes from this, it guards */
} gvi_binding;

typedef enum { GVI_LENGTH_UNKNOWN, GVI_LENGTH_ONE, GVI_LENGTH_OTHER } gvi_length_class;

typedef struct {
    const char *text;
    size_t bytes; /* of the text: at most GVI_MAX_SOURCE_BYTES */
    const gvi_binding *bindings;
    unsigned binding_count;
    gvi_length_class length_class;
    bool is_flat; /* each vector has one element, or one axis of the call's length */
    bool has_range;
    /* These two are guarded too. The length is the range's, else that of a flat call's vectors. */
    size_t length;
    const gvi_value *arguments; /* a complex one's imaginary part is GVI_MAX_VARIABLES further on */
    gvi_budget budget;          /* likewise; it is only filled once a program with loops has been found */
    uint64_t failed_guards; /* a hash of those that other programs of this source have failed in this call */
} gvi_source;

#define gvi_refuse_more_parts()                                                                              \
    gvi_fail(                                                                                                \
        GV_ERR_LIMIT,                                                                                        \
        "more than %d vectors and results are bound, counting each complex one twice; split the expression", \
        GVI_MAX_VARIABLES)

#endif
