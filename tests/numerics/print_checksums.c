/* Prints what sample_checksums.inc should hold, from the default device. */
#include <inttypes.h>
#include <stdio.h>

#include "samples.h"

int main(void) {
    puts("/* Written by print_checksums.c. */\n/* clang-format off */");
    for (gv_dtype dtype = GV_BOOL; gv_dtype_size(dtype); dtype++) {
        sampled_op found[MAX_SAMPLED_OPS];
        const size_t count = sample_ops(found, NULL, dtype, false);
        if (count == 0) return fprintf(stderr, "%s\n", gv_last_error()), 1;
        for (size_t i = 0; i < count; i++)
            printf("{\"%s\", \"%s\", 0x%016" PRIx64 "U},\n", gv_dtype_name(dtype), found[i].op,
                   found[i].checksum);
    }
    return fflush(stdout) != 0;
}
