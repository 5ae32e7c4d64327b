/* Runs SUNDIALS' own tests of an N_Vector, which its package has as source, and supplies what they call. */
#include <nvector_gpuvec.h>
#include <stdbool.h>
#include <stdio.h>
#include <test_nvector.h>

int check_ans(realtype ans, N_Vector X, sunindextype local_length) {
    gv_vec *x = N_VGetVector_GpuVec(X);
    bool is_right = false;
    GV_EVAL("is_right = size(x) == local_length && all(abs(x - ans) <= 1e-15 * abs(ans))", x, ans,
            local_length, &is_right);
    return !is_right;
}

booleantype has_data(N_Vector X) {
    return N_VGetVector_GpuVec(X) != NULL;
}

void set_element_range(N_Vector X, sunindextype is, sunindextype ie, realtype val) {
    GV_EVAL("x[is : ie + 1] = val", gv_arg_vec("x", N_VGetVector_GpuVec(X)), is, ie, val);
}

void set_element(N_Vector X, sunindextype i, realtype val) {
    set_element_range(X, i, i, val);
}

realtype get_element(N_Vector X, sunindextype i) {
    double value = (double)NAN;
    GV_EVAL("value = x[i]", gv_arg_vec("x", N_VGetVector_GpuVec(X)), i, &value);
    return value;
}

double max_time(N_Vector X, double time) {
    (void)X;
    return time;
}

/* Waiting would keep the stream from fusing. */
void sync_device(N_Vector X) {
    (void)X;
}

static int count_failures(N_Vector x, N_Vector y, N_Vector z, sunindextype n) {
    int (*const of_one[])(N_Vector, sunindextype, int) = {Test_N_VClone,
                                                          Test_N_VConst,
                                                          Test_N_VMaxNorm,
                                                          Test_N_VMin,
                                                          Test_N_VL1Norm,
                                                          Test_N_VLinearCombination,
                                                          Test_N_VScaleAddMulti,
                                                          Test_N_VDotProdMulti,
                                                          Test_N_VLinearSumVectorArray,
                                                          Test_N_VScaleVectorArray,
                                                          Test_N_VConstVectorArray,
                                                          Test_N_VWrmsNormVectorArray,
                                                          Test_N_VWrmsNormMaskVectorArray,
                                                          Test_N_VScaleAddMultiVectorArray,
                                                          Test_N_VLinearCombinationVectorArray,
                                                          Test_N_VMaxNormLocal,
                                                          Test_N_VMinLocal,
                                                          Test_N_VL1NormLocal,
                                                          Test_N_VDotProdMultiLocal,
                                                          Test_N_VBufSize,
                                                          Test_N_VBufPack,
                                                          Test_N_VBufUnpack};
    int (*const of_two[])(N_Vector, N_Vector, sunindextype,
                          int) = {Test_N_VScale,        Test_N_VAbs,
                                  Test_N_VInv,          Test_N_VAddConst,
                                  Test_N_VDotProd,      Test_N_VWrmsNorm,
                                  Test_N_VWL2Norm,      Test_N_VCompare,
                                  Test_N_VInvTest,      Test_N_VMinQuotient,
                                  Test_N_VDotProdLocal, Test_N_VWSqrSumLocal,
                                  Test_N_VInvTestLocal, Test_N_VMinQuotientLocal};
    int (*const of_three[])(N_Vector, N_Vector, N_Vector, sunindextype,
                            int) = {Test_N_VLinearSum,      Test_N_VProd,       Test_N_VDiv,
                                    Test_N_VWrmsNormMask,   Test_N_VConstrMask, Test_N_VWSqrSumMaskLocal,
                                    Test_N_VConstrMaskLocal};
    int failures = Test_N_VGetVectorID(x, SUNDIALS_NVEC_CUSTOM, 0) + Test_N_VGetLength(x, 0) +
                   Test_N_VGetCommunicator(x, NULL, 0) + Test_N_VCloneEmpty(x, 0) +
                   Test_N_VCloneVectorArray(3, x, n, 0) + Test_N_VCloneEmptyVectorArray(3, x, 0);
    for (size_t i = 0; i < sizeof of_one / sizeof *of_one; i++) failures += of_one[i](x, n, 0);
    for (size_t i = 0; i < sizeof of_two / sizeof *of_two; i++) failures += of_two[i](x, y, n, 0);
    for (size_t i = 0; i < sizeof of_three / sizeof *of_three; i++) failures += of_three[i](x, y, z, n, 0);
    return failures;
}

int main(void) {
    enum { N = 10007 };
    Test_Init(NULL);
    N_Vector x = N_VNew_GpuVec(NULL, GV_SHAPE(N), sunctx), y = N_VClone(x), z = N_VClone(x),
             other = N_VNew_GpuVec(NULL, GV_SHAPE(2), sunctx);
    int failures = count_failures(x, y, z, N);
    const char *why;
    if (gv_take_error(&why)) failures++, puts(why);
    N_VConst(1, other);
    N_VScale(2, other, y);
    failures += !isnan(N_VL1Norm(x)) || N_VL1Norm(other) != 2 || gv_take_error(NULL) != GV_ERR_LENGTH;
    N_VDestroy(x), N_VDestroy(y), N_VDestroy(z), N_VDestroy(other);
    Test_Finalize();
    return failures != 0;
}
