#include "cuda/aot/lookup.h"

#include <stdio.h>

gvi_lookup gvi_match_lookup(const gvi_direct *direct) {
    gvi_lookup lookup = {""};
    gv_dtype dtype = direct->dtype;
#define IS_OP(name) || direct->op == GVI_OP_##name
    if (direct->module && (dtype == GV_F16 || dtype == GV_BF16) && direct->form[0] == 'v' &&
        (false GVI_LOOKUP_OPS(IS_OP)))
        (void)snprintf(lookup.name, sizeof lookup.name, "gv_%s_lookup_%s", gvi_ops[direct->op].name,
                       gvi_dtypes[dtype].token);
    return lookup;
}

bool gvi_can_look_up(const gvi_call *call, const gvi_pass *pass, const gvi_direct *direct) {
    gvi_operand in = gvi_locate(call, pass, direct->sources[0], NULL, NULL),
                out = gvi_locate(call, pass, direct->out, NULL, NULL);
    return !call->on_host && in.stride == 1 && out.stride == 1 &&
           ((uintptr_t)in.data | (uintptr_t)out.data) % (GVI_LOOKUP_WIDTH * sizeof(gvi_u16)) == 0;
}

gv_status gvi_launch_lookup(const gvi_launch *launch, const gvi_direct *direct, const gvi_kernel *kernel) {
    gvi_operand in = gvi_launch_operand(launch, direct->sources[0]),
                out = gvi_launch_operand(launch, direct->out);
    gvi_lookup_parameters parameters = {(void *)in.data, (void *)out.data,
                                        (gvi_i64)gvi_launch_length(launch)};
    size_t sm_count = (size_t)launch->gpu->sm_count,
           rounds = ((size_t)parameters.length - 1) / (sm_count * GVI_LOOKUP_SHARE) + 1;
    gvi_launch_config config = {(unsigned)(sm_count * rounds), GVI_LOOKUP_THREADS, GVI_LOOKUP_BYTES};
    return gvi_add_launch(launch->list, kernel, config, &parameters, sizeof parameters);
}
