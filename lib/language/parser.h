/* Reads statements into a syntax tree. */
#ifndef GVI_LANGUAGE_PARSER_H
#define GVI_LANGUAGE_PARSER_H

#include "language/syntax_tree.h"

/* `tree` starts as zeros, and the caller frees its lists. After a failure it holds those that were complete.
 */
gv_status gvi_parse(gvi_syntax_tree *tree, const char *text);

#endif
