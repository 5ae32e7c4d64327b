/* libgpuvec: elementwise math on NVIDIA GPUs, and on the CPU where there is none.
 *
 * These rules hold for every function unless it says otherwise:
 *  - It may be called from any thread. Don't free a handle while another thread is using that handle.
 *  - It returns GV_OK, or a status with a sentence in gv_last_error(). It never aborts or exits.
 *  - A call that is refused has changed nothing, and a failed constructor stores NULL.
 *  - Handles may be freed in any order, and freeing NULL does nothing.
 *  - Counts are in elements.
 *  - The output comes first, except where a device, stream or timer is asked for something.
 *  - The caller's current CUDA device, locale and floating-point environment are left as found. */
#ifndef GPUVEC_H
#define GPUVEC_H

#include "gpuvec/device.h"
#include "gpuvec/dlpack.h"
#include "gpuvec/eval.h"
#include "gpuvec/eval_macros.h"
#include "gpuvec/host.h"
#include "gpuvec/ops.h"
#include "gpuvec/plan.h"
#include "gpuvec/reductions.h"
#include "gpuvec/shape.h"
#include "gpuvec/status.h"
#include "gpuvec/stream.h"
#include "gpuvec/vector.h"

#endif
