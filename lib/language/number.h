/* Number literals, which read as in C whatever the caller's locale and rounding mode. */
#ifndef GVI_LANGUAGE_NUMBER_H
#define GVI_LANGUAGE_NUMBER_H

#include "language/token.h"

/* Completes a token of `text` that starts with a number. */
gv_status gvi_read_number(gvi_token *token, const char *text);

#endif
