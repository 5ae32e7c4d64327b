/* A filter and a group-by over columns, like TPC-H's first query, on made-up rows:
 *
 *   select sum(quantity), sum(price * (1 - discount)), sum(price * (1 - discount) * (1 + tax)),
 *          avg(discount), count(*)
 *   from items where shipped <= cutoff group by flag, status
 *
 * It also lists the rows that the filter leaves out. */
#include <gpuvec.h>
#include <math.h>
#include <stdio.h>

enum { ROWS = 200000, FLAGS = 3, STATUSES = 2, GROUPS = FLAGS * STATUSES, FIGURES = 5 };
static const int cutoff = 2400;

static struct {
    unsigned char flag[ROWS], status[ROWS];
    int shipped[ROWS], quantity[ROWS];
    double price[ROWS], discount[ROWS], tax[ROWS];
} items;

static double report[GROUPS][FIGURES];
static int late_rows[ROWS], late_count;

static gv_vec *column(gv_dtype dtype, const void *values) {
    gv_vec *vec;
    gv_vec_from_host(&vec, NULL, dtype, ROWS, values);
    return vec;
}

static void run_query(void) {
    gv_vec *flag = column(GV_U8, items.flag), *status = column(GV_U8, items.status),
           *shipped = column(GV_I32, items.shipped), *quantity = column(GV_I32, items.quantity),
           *price = column(GV_F64, items.price), *discount = column(GV_F64, items.discount),
           *tax = column(GV_F64, items.tax), *figures, *late;
    const int groups = GROUPS, statuses = STATUSES;

    /* Rows that fail the filter go to one more group, which is dropped. All five sums share their passes. */
    GV_EVAL("g = shipped <= cutoff ? flag * statuses + status : groups; n = groups + 1\n"
            "net = price * (1 - discount); count = bincount(g, n)\n"
            "figures = stack((segment_sum(quantity, g, n), segment_sum(net, g, n),\n"
            "                 segment_sum(net * (1 + tax), g, n),\n"
            "                 segment_sum(discount, g, n) / count, count), axis=1)[:-1]",
            flag, status, shipped, quantity, price, discount, tax, cutoff, groups, statuses, &figures);
    gv_download(report, figures, (size_t)GROUPS * FIGURES);

    gv_vec_create(&late, NULL, GV_I32, ROWS);
    GV_EVAL("is_late = shipped > cutoff; late = compress(is_late, index()); late_count = sum(is_late)",
            shipped, cutoff, late, &late_count);
    gv_download(late_rows, late, (size_t)late_count);

    gv_vec *all[] = {flag, status, shipped, quantity, price, discount, tax, figures, late};
    for (size_t i = 0; i < sizeof all / sizeof(gv_vec *); i++) gv_vec_free(all[i]);
}

static int count_wrong(void) {
    double want[GROUPS][FIGURES] = {{0}};
    int wrong = 0, late = 0;
    for (int i = 0; i < ROWS; i++) {
        if (items.shipped[i] > cutoff) {
            wrong += late_rows[late++] != i;
            continue;
        }
        double net = items.price[i] * (1 - items.discount[i]),
               terms[FIGURES] = {items.quantity[i], net, net * (1 + items.tax[i]), items.discount[i], 1};
        for (int j = 0; j < FIGURES; j++) want[items.flag[i] * STATUSES + items.status[i]][j] += terms[j];
    }
    for (int group = 0; group < GROUPS; group++) {
        want[group][3] /= want[group][4];
        for (int j = 0; j < FIGURES; j++) wrong += !(fabs(report[group][j] / want[group][j] - 1) < 1e-11);
    }
    return wrong + (late != late_count);
}

int main(void) {
    for (unsigned i = 0; i < ROWS; i++) {
        unsigned mixed = i * 2654435761U;
        items.flag[i] = (unsigned char)((mixed >> 8) % FLAGS);
        items.status[i] = (unsigned char)((mixed >> 20) % STATUSES);
        items.shipped[i] = (int)((mixed >> 4) % 2500);
        items.quantity[i] = (int)(1 + (mixed >> 12) % 50);
        items.price[i] = items.quantity[i] * (900 + i % 100000 / 100.0);
        items.discount[i] = i % 11 / 100.0;
        items.tax[i] = i % 9 / 100.0;
    }
    run_query();
    const char *why;
    if (gv_take_error(&why)) {
        fprintf(stderr, "%s\n", why);
        return 1;
    }
    puts("flag status  quantity            net        charged  discount  count");
    for (int group = 0; group < GROUPS; group++) {
        const double *row = report[group];
        printf("%4c %6c %9.0f %14.2f %14.2f %9.4f %6.0f\n", "ANR"[group / STATUSES], "FO"[group % STATUSES],
               row[0], row[1], row[2], row[3], row[4]);
    }
    int wrong = count_wrong();
    printf("%d of %d rows left out, %d wrong\n", late_count, ROWS, wrong);
    return wrong != 0;
}
