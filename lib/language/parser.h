/* Reads statements into a syntax tree. */
#ifndef GVI_LANGUAGE_PARSER_H
#define GVI_LANGUAGE_PARSER_H

#include "language/syntax_tree.h"

#define GVI_RESULT_NAME "result"

/* `tree` starts as zeros, and the caller frees its lists. After a failure it holds those that were complete.
 * With `has_result`, a statement may be an expression alone, which is assigned to GVI_RESULT_NAME. */
gv_status gvi_parse(gvi_syntax_tree *tree, const char *text, bool has_result);

#endif
