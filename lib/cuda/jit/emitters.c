#include "cuda/jit/emitters.h"

#include "cuda/jit/columns.h"
#include "cuda/jit/flat_map.h"
#include "cuda/jit/persistent_loop.h"
#include "cuda/jit/rows.h"
#include "cuda/jit/scans.h"
#include "cuda/jit/scatter_map.h"
#include "cuda/jit/stencil_loop.h"
#include "cuda/jit/tiled_map.h"

const gvi_emitter *const gvi_emitters[] = {&gvi_columns,
                                           &gvi_crossed_rows,
                                           &gvi_held_rows,
                                           &gvi_looped_rows,
                                           &gvi_split_rows,
                                           &gvi_tiled_map,
                                           &gvi_flat_map,
                                           &gvi_scatter_map,
                                           &gvi_column_scan,
                                           &gvi_row_scan,
                                           NULL};

/* One block's barriers are quickest, and a stencil's launches need fewer waits than a grid's barriers. */
bool gvi_configure_loop(gvi_loop_kernel *kernel, const gvi_call *call, const gvi_pass_loop *loop,
                        gvi_card card) {
    gvi_card with_one_block = card;
    with_one_block.has_cooperative_launch = false;
    return gvi_configure_persistent_loop(kernel, call, loop, with_one_block) ||
           gvi_configure_stencil_loop(kernel, call, loop, card) ||
           gvi_configure_persistent_loop(kernel, call, loop, card);
}
