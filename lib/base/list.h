/* Arrays that grow at their end. */
#ifndef GVI_BASE_LIST_H
#define GVI_BASE_LIST_H

#include <stdlib.h>
#include <string.h>

#include "base/error.h"

#define GVI_LIST_OF(type) \
    struct {              \
        type *items;      \
        size_t count;     \
    }

/* Makes room for one more item, and leaves the count to the caller. */
#define GVI_MAKE_ROOM(list, purpose) \
    gvi_make_room(&(list).items, (list).count, sizeof(__typeof__(*(list).items)), purpose)

/* The capacity is implied: it doubles whenever the count reaches a power of two. */
static inline gv_status gvi_make_room(void *items_field, size_t count, size_t size, const char *purpose) {
    if (count & (count - 1)) return GV_OK;
    void *items;
    size_t bytes = (count ? 2 * count : 1) * size;
    memcpy(&items, items_field, sizeof items);
    if (!(items = realloc(items, bytes))) return gvi_out_of_host_memory(bytes, purpose);
    memcpy(items_field, &items, sizeof items);
    return GV_OK;
}

#endif
