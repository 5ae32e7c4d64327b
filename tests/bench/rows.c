#include "rows.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static char **chosen;

void choose_rows(char **names) {
    chosen = names;
}

bool is_chosen(const char *row) {
    for (char **name = chosen; *name; name++) {
        if (strcmp(*name, row) == 0) return true;
        if (strcmp(*name, "--list") == 0) puts(row);
    }
    return !*chosen;
}

double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static int ascending(const void *left, const void *right) {
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

double quantile(double *values, size_t count, double share) {
    qsort(values, count, sizeof *values, ascending);
    size_t at = (size_t)(share * (double)count);
    return values[at < count ? at : count - 1];
}
