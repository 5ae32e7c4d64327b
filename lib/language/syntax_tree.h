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
    /* An earlier value again: the target of an update that has a subscript, or a value of a, b = e, f. That
       is held as e, f, an assignment of each, and a GVI_SYNTAX_END_OF_VALUES. */
    GVI_SYNTAX_AGAIN,
    GVI_SYNTAX_END_OF_VALUES,
    /* A function is these three, with its statements and results before the last. */
    GVI_SYNTAX_DEFINITION,
    GVI_SYNTAX_PARAMETER,
    GVI_SYNTAX_RETURN,
    GVI_SYNTAX_EXPANSION, /* a call of one */
    /* A loop is these two, with its statements between. The first has the bounds, and the counter as its
       site. */
    GVI_SYNTAX_FOR,
    GVI_SYNTAX_END_OF_LOOP,
    GVI_SYNTAX_BREAK /* its child is the condition */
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
            bool is_updated;        /* the target of an update, with none */
        } name;
        struct {
            gvi_keyword name;
            gv_dtype dtype;
        } keyword;
        struct {
            unsigned length; /* of the body, in nodes */
            bool has_break;
        } loop;
        bool is_target;      /* a subscript of what is assigned */
        unsigned distance;   /* of a GVI_SYNTAX_AGAIN, down the stack */
        unsigned definition; /* of a GVI_SYNTAX_DEFINITION or GVI_SYNTAX_EXPANSION */
        gvi_op op;
        gvi_function function;
    };
} gvi_syntax_node;

typedef struct {
    gvi_word name;
    unsigned parameter_count, result_count;
    size_t first, end;     /* its nodes; `end` is 0 until all have been read */
    size_t expanded_count; /* the nodes that one call walks, with those of its own calls */
} gvi_definition;

/* The nodes are in post-order, statement after statement. So a walk is a loop, in which each node takes its
 * children from a stack, and a + b + c + ... needs no recursion however long it is. */
typedef struct {
    GVI_LIST_OF(gvi_syntax_node) nodes;
    GVI_LIST_OF(gvi_definition) definitions;
    size_t expanded_count; /* the nodes that calls outside functions add to the walk */
    gvi_warning warning;
    size_t nodes_before_warning;
    bool has_expression_alone;
} gvi_syntax_tree;

static inline void gvi_free_syntax_tree(gvi_syntax_tree *tree) {
    free(tree->nodes.items);
    free(tree->definitions.items);
}

#endif
