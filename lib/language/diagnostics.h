/* Failures and warnings that point into the source. */
#ifndef GVI_LANGUAGE_DIAGNOSTICS_H
#define GVI_LANGUAGE_DIAGNOSTICS_H

#include "base/error.h"
#include "language/words.h"

/* Puts the line and column of `offset` before the pending failure, and the line with a caret after it. */
void gvi_point_at(const char *text, size_t offset);

#define gvi_fail_at(text, offset, status, ...) \
    (gvi_set_error(__VA_ARGS__), gvi_point_at(text, offset), (status))

/* The first likely mistake in a source that is legal. */
typedef struct {
    size_t offset;
    char message[256]; /* empty if there is none */
} gvi_warning;

void gvi_note_warning(gvi_warning *warning, size_t offset, const char *format, ...) GVI_PRINTF(3);

/* Logs it, if there is one and this source has not been warned of. */
void gvi_log_warning(const gvi_warning *warning, const char *text);

/* Fails if another language's operator, such as .gt. or .^, starts at `at` in `text`. */
gv_status gvi_check_dotted_operator(const char *text, const char *at);

/* For owner.member, where the owner is a value or another language's module. */
gv_status gvi_refuse_member(const char *text, gvi_word owner, gvi_word member);

#endif
