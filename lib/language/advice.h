/* Advice on formulas that were written for another language, from the tokens around the trouble. */
#ifndef GVI_LANGUAGE_ADVICE_H
#define GVI_LANGUAGE_ADVICE_H

#include "language/lexer.h"

#define GVI_COMMENT_HINT "; if this is a comment, start it with #"

/* What follows the message when the current token was not expected. It may be empty. */
const char *gvi_hint_for(const gvi_lexer *lexer);

/* These replace the pending error where they know better. The first is for an unknown name, which is the
 * lexer's previous token and followed `before`. The second is for any syntax error in a statement whose
 * latest
 * // or % is `divider`, which may be empty. */
void gvi_advise_on_name(const gvi_lexer *lexer, gvi_word before);
void gvi_advise_on_comment(const gvi_lexer *lexer, gvi_word divider);

/* These note a warning if the current token, a ^ or a %, was probably meant otherwise. */
void gvi_note_xor_as_power(gvi_warning *warning, const gvi_lexer *lexer);
void gvi_note_percentage(gvi_warning *warning, const gvi_lexer *lexer);

#endif
