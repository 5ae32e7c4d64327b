/* A SUNDIALS 6 N_Vector whose elements are a gv_vec of f64.
 *
 * Most of SUNDIALS' ops return no status. So once one has failed, every reduction on that vector and its
 * clones gives NaN, which stops a solver, and gv_take_error gives the cause. */
#ifndef NVECTOR_GPUVEC_H
#define NVECTOR_GPUVEC_H

#include <gpuvec.h>
#include <sundials/sundials_nvector.h>

GV_BEGIN_DECLS

/* Makes a vector of that shape, which its clones have too, as in N_VNew_GpuVec(NULL, GV_SHAPE(n), context).
 * It turns fusion on for the stream, so that a solver's many small ops become a few kernels. It gives NULL on
 * failure. */
N_Vector N_VNew_GpuVec(gv_stream *stream, int rank, const size_t *shape, SUNContext context);

/* Its elements, for your own functions. They stay the N_Vector's. */
gv_vec *N_VGetVector_GpuVec(N_Vector vector);

GV_END_DECLS

#endif
