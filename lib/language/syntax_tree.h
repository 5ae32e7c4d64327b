/* A source as it was written, before any name is looked up or any type is known. */
#ifndef GVI_LANGUAGE_SYNTAX_TREE_H
#define GVI_LANGUAGE_SYNTAX_TREE_H

#include "base/list.h"
#include "language/functions.h"
#include "language/token.h"
#include "scalar/op.h"

typedef enum {
    GVI_SYNTAX_NUMBER,
    GVI_SYNTAX_NAME,
    GVI_SYNTAX_OPERATOR, /* prefix, infix or ?: */
    GVI_SYNTAX_CALL,
    GVI_SYNTAX_ASSIGNMENT /* a statement, whose site is its target; y += e is held as y = y + e */
} gvi_syntax_kind;

typedef struct {
    gvi_syntax_kind kind;
    gvi_site site;
    unsigned child_count;
    uint32_t children[GVI_MAX_ARITY];
    union {
        struct {
            gv_dtype type;
            gvi_value value;
        } number;
        struct {
            gvi_word before, after; /* its neighbours, for advice; empty for the target of an update */
        } name;
        gvi_op op;
        gvi_function function;
    };
} gvi_syntax_node;

/* The nodes are in post-order, statement after statement. So a walk is a loop, and a + b + c + ... needs no
 * stack however long it is. */
typedef struct {
    GVI_LIST_OF(gvi_syntax_node) nodes;
    gvi_warning warning;
    size_t nodes_before_warning;
} gvi_syntax_tree;

#endif
