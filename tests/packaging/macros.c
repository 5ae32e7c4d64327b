/* GV_EVAL with each kind of argument and with the most arguments, and GV_SHAPE. It is built as C and as C++.
 */
#include <gpuvec.h>
#include <stdbool.h>

int main(void) {
    const float values[] = {1, 2};
    gv_vec *x, *y;
    gv_vec_from_host(&x, NULL, GV_F32, 2, values);
    gv_vec_from_host(&y, NULL, GV_F32, 2, values);
    const gv_vec *const z = y;
    const bool a = true;
    const char b = 1;
    const short c = 1;
    const unsigned d = 1;
    const long long e = 1;
    const size_t f = 1;
    const float g = 1;
    const double h = 1;
    const long double i = 1;
    const int j = 1, k = 1, l = 1, m = 1, n = 1, o = 1, p = 1, q = 1, r = 1, s = 1, t = 1, u = 1, v = 1,
              w = 1, A = 1, B = 1, C = 1;
    double total = 0;
    size_t place = 0;
    bool found = false;
    GV_PREPARE("x = 0", x);
    GV_EVAL("x += z + a+b+c+d+e+f+g+h+i+j+k+l+m+n+o+p+q+r+s+t+u+v+w+A+B+C+D; total = sum(x); place = "
            "argmax(x); found = all(x)",
            x, z, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, w, A, B, C,
            gv_arg_int("D", 1), &total, &place, &found);
#ifndef __cplusplus
    const float _Complex factor = 2;
    double _Complex root = 0;
    GV_EVAL("root = sqrt(-2 * factor - 1e-300j)", factor, &root);
    found = found && ((double *)&root)[1] == -2;
#endif
    gv_vec *shaped;
    int next = 2;
    gv_vec_create_shaped(&shaped, NULL, GV_U8, GV_SHAPE(next++, b, c, d, e, f, 1, 3));
    found = found && next == 3 && gv_vec_rank(shaped) == 8 && gv_vec_length(shaped) == 6;
    gv_vec_free(shaped);
    gv_vec_free(x);
    gv_vec_free(y);
    return gv_take_error(NULL) == GV_OK && total == 60 && place == 1 && found ? 0 : 1;
}
