/* The public conversions of f16 and bf16 on the host. */
#include "base/error.h"
#include "base/float_mode.h"
#include "cpu/loops.h"

static gv_status convert(void *dst, const void *src, size_t n, gv_dtype dtype, bool widens) {
    if (n == 0) return GV_OK;
    GVI_TRY(gvi_require(dst, "dst"));
    GVI_TRY(gvi_require(src, "src"));
    gvi_float_mode callers = gvi_enter_float_mode();
    if (widens)
        gvi_best_loops()->load[dtype](dst, (gvi_operand){(char *)src, 1}, n);
    else
        gvi_best_loops()->store[dtype]((gvi_operand){dst, 1}, (gvi_column){src, GVI_GROUP * sizeof(float)},
                                       n);
    gvi_leave_float_mode(callers);
    return GV_OK;
}

gv_status gv_f16_from_float(uint16_t *dst, const float *src, size_t n) {
    return gvi_finish(__func__, convert(dst, src, n, GV_F16, false));
}

gv_status gv_f16_to_float(float *dst, const uint16_t *src, size_t n) {
    return gvi_finish(__func__, convert(dst, src, n, GV_F16, true));
}

gv_status gv_bf16_from_float(uint16_t *dst, const float *src, size_t n) {
    return gvi_finish(__func__, convert(dst, src, n, GV_BF16, false));
}

gv_status gv_bf16_to_float(float *dst, const uint16_t *src, size_t n) {
    return gvi_finish(__func__, convert(dst, src, n, GV_BF16, true));
}
