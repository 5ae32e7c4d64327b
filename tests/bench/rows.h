/* What every benchmark program needs, with or without a link to the library: its choice of rows, and a clock.
 */
#ifndef BENCH_ROWS_H
#define BENCH_ROWS_H

#include <stdbool.h>
#include <stddef.h>

#define COUNT_OF(array) (sizeof(array) / sizeof(array)[0])

/* Takes the end of the command line: the names of rows, none for all, or --list. */
void choose_rows(char **names);

/* With --list this prints the name, and is false. */
bool is_chosen(const char *row);

double now(void); /* in seconds */

/* Sorts the values. 0.5 gives their median, and 1 the largest. */
double quantile(double *values, size_t count, double share);

#endif
