/* A sparse matrix in compressed rows, times a vector. Each row loops over its own entries. */
#include <gpuvec.h>
#include <stdint.h>
#include <stdio.h>

enum { N = 20000, MAX_PER_ROW = 12 };

static int32_t starts[N + 1], columns[N * MAX_PER_ROW];
static double values[N * MAX_PER_ROW], xs[N], want[N], got[N];

int main(void) {
    int32_t count = 0;
    for (int row = 0; row < N; row++) xs[row] = row % 17 - 8;
    for (int row = 0; row < N; starts[++row] = count) {
        const int entries = row * 7 % (MAX_PER_ROW + 1); /* some rows are empty */
        for (int entry = 0; entry < entries; entry++, count++) {
            columns[count] = (row * 31 + entry * 1009) % N;
            values[count] = (entry + 1) / 4.0;
            want[row] += values[count] * xs[columns[count]];
        }
    }
    gv_vec *start, *column, *value, *x, *y;
    gv_vec_from_host(&start, NULL, GV_I32, N + 1, starts);
    gv_vec_from_host(&column, NULL, GV_I32, (size_t)count, columns);
    gv_vec_from_host(&value, NULL, GV_F64, (size_t)count, values);
    gv_vec_from_host(&x, NULL, GV_F64, N, xs);
    GV_EVAL("y = 0; for k in range(start[:-1], start[1:]) { y += value[k] * x[column[k]] }", &y, start, value,
            x, column);
    gv_download(got, y, N);
    gv_vec *all[] = {start, column, value, x, y};
    for (size_t i = 0; i < sizeof all / sizeof all[0]; i++) gv_vec_free(all[i]);

    const char *why;
    if (gv_take_error(&why)) {
        fprintf(stderr, "%s\n", why);
        return 1;
    }
    int wrong = 0;
    for (int row = 0; row < N; row++) wrong += got[row] != want[row];
    printf("%d rows with %d entries, %d wrong\n", N, (int)count, wrong);
    return wrong != 0;
}
