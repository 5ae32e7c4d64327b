/* Lists of things that are to be freed once nothing uses them. Any thread may add to one, with no lock. */
#ifndef GVI_BASE_PENDING_FREES_H
#define GVI_BASE_PENDING_FREES_H

#include <stdatomic.h>
#include <stddef.h>

/* The start of each thing in a list. */
typedef struct gvi_pending_free {
    struct gvi_pending_free *next;
} gvi_pending_free;

typedef _Atomic(gvi_pending_free *) gvi_pending_frees;

static inline void gvi_add_pending_free(gvi_pending_frees *list, gvi_pending_free *item) {
    item->next = *list;
    while (!atomic_compare_exchange_weak(list, &item->next, item)) {
    }
}

/* Empties the list, and hands each item to `reclaim`, which frees it or adds it to a list again. */
static inline void gvi_reclaim_each(gvi_pending_frees *list, void (*reclaim)(void *item, void *context),
                                    void *context) {
    for (gvi_pending_free *item = atomic_exchange(list, NULL), *next; item; item = next) {
        next = item->next;
        reclaim(item, context);
    }
}

#endif
