#include "types.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

gv_dtype dtype_named(const char *name, size_t length) {
    for (gv_dtype dtype = GV_BOOL; gv_dtype_size(dtype); dtype++)
        if (strlen(gv_dtype_name(dtype)) == length && strncmp(gv_dtype_name(dtype), name, length) == 0)
            return dtype;
    return 0;
}

gv_shape_dtype read_shape(const char *text) {
    gv_shape_dtype read = {0};
    for (char *end; read.rank < GV_MAX_RANK && isdigit((unsigned char)*text); text = end + 1) {
        read.shape[read.rank++] = strtoull(text, &end, 10);
        if (!*end) return read;
        if (*end != 'x') break;
    }
    return (gv_shape_dtype){0};
}
