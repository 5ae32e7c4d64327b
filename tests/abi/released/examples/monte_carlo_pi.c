/* Estimates pi from the share of random points in the unit square that fall within the unit circle. */
#include <gpuvec.h>
#include <math.h>
#include <stdio.h>

enum { N = 1 << 24 };

int main(void) {
    gv_vec *x, *y, *one, *inside;
    gv_vec_create(&x, NULL, GV_F32, N);
    gv_vec_create(&y, NULL, GV_F32, N);
    gv_vec_create(&inside, NULL, GV_BOOL, N);
    gv_vec_from_host(&one, NULL, GV_F32, 1, &(float){1}); /* length 1, so it broadcasts */

    double share = 0;
    gv_uniform(x, 1);
    gv_uniform(y, 2);
    gv_hypot(x, x, y);
    gv_less(inside, x, one);
    gv_mean(&share, inside);
    gv_vec_free(x);
    gv_vec_free(y);
    gv_vec_free(one);
    gv_vec_free(inside);

    const char *why;
    if (gv_take_error(&why)) {
        fprintf(stderr, "%s\n", why);
        return 1;
    }
    double estimate = 4 * share, standard_error = 4 * sqrt(share * (1 - share) / N);
    printf("pi is about %.5f, give or take %.5f\n", estimate, standard_error);
    return fabs(estimate - 3.14159265358979) < 5 * standard_error ? 0 : 1;
}
