/* Loops over the BLAS functions whose addresses SciPy gives, so that OpenBLAS is called from C as the library
 * is. The signatures are Fortran's. */
typedef void axpy_function(const int *n, const void *alpha, const void *x, const int *x_step, void *y,
                           const int *y_step);
typedef float sdot_function(const int *n, const void *x, const int *x_step, const void *y, const int *y_step);
typedef double ddot_function(const int *n, const void *x, const int *x_step, const void *y,
                             const int *y_step);

static const int step = 1;

void repeat_axpy(axpy_function *axpy, int n, const void *alpha, const void *x, void *y, int calls) {
    for (int i = 0; i < calls; i++) axpy(&n, alpha, x, &step, y, &step);
}

void repeat_sdot(sdot_function *dot, int n, const void *x, const void *y, float *total, int calls) {
    for (int i = 0; i < calls; i++) *total = dot(&n, x, &step, y, &step);
}

void repeat_ddot(ddot_function *dot, int n, const void *x, const void *y, double *total, int calls) {
    for (int i = 0; i < calls; i++) *total = dot(&n, x, &step, y, &step);
}
