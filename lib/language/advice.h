/* Advice on formulas that were written for another language, from the tokens around the trouble. */
#ifndef GVI_LANGUAGE_ADVICE_H
#define GVI_LANGUAGE_ADVICE_H

#include "language/lexer.h"

#define GVI_COMMENT_HINT "; if this is a comment, start it with #"

/* What follows the message when the current token was not expected. It may be empty. */
const char *gvi_hint_for(const gvi_lexer *lexer);

/* These replace the pending error where they know better. The first is for an unknown name. The second is for
 * a syntax error after `divider`, if that is a // or % that was meant to start a comment. */
void gvi_advise_on_name(const char *text, gvi_word before, gvi_word name, gvi_word after);
void gvi_advise_on_comment(const char *text, gvi_word divider);

/* These note a warning if the current token, a ^ or a %, was probably meant otherwise. */
void gvi_note_xor_as_power(gvi_warning *warning, const gvi_lexer *lexer);
void gvi_note_percentage(gvi_warning *warning, const gvi_lexer *lexer);

#endif
