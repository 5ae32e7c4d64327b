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
    GVI_SYNTAX_CALL,     /* x.T is one too */
    GVI_SYNTAX_KEYWORD,  /* an argument with a name; dtype= has no child */
    GVI_SYNTAX_TUPLE,
    GVI_SYNTAX_SUBSCRIPT, /* the value, and then each item */
    GVI_SYNTAX_SLICE,     /* start, stop and step */
    GVI_SYNTAX_OMITTED,   /* one of those */
    GVI_SYNTAX_ELLIPSIS,
    /* A statement, whose site is its target's name. A target with a subscript is its first child. y += e is
       held as y = y + e. */
    GVI_SYNTAX_ASSIGNMENT,
    GVI_SYNTAX_TARGET /* the target with a subscript again, in an update */
} gvi_syntax_kind;

typedef struct {
    gvi_syntax_kind kind;
    gvi_site site;
    unsigned child_count;
    union {
        struct {
            gv_dtype type;
            gvi_value value;
        } number;
        struct {
            gvi_word before, after; /* its neighbours, for advice; empty for the target of an update */
            bool is_target;         /* that has a subscript */
        } name;
        struct {
            gvi_keyword name;
            gv_dtype dtype;
        } keyword;
        bool is_target; /* a subscript of what is assigned */
        gvi_op op;
        gvi_function function;
    };
} gvi_syntax_node;

/* The nodes are in post-order, statement after statement. So a walk is a loop, in which each node takes its
 * children from a stack, and a + b + c + ... needs no recursion however long it is. */
typedef struct {
    GVI_LIST_OF(gvi_syntax_node) nodes;
    gvi_warning warning;
    size_t nodes_before_warning;
} gvi_syntax_tree;

#endif
