#include "cuda/transfer/listed_terms.h"

#include <string.h>

/* A masked term goes to a spare element, since a branch on a mask is often mispredicted. Hosts are
 * little-endian. */
GVI_INLINE void put_terms(char *target, size_t size, bool adds, const gvi_listed_term *terms, size_t count) {
    gvi_u64 spare = 0;
    for (const gvi_listed_term *listed = terms; listed < terms + count; listed++) {
        char *element =
            listed->offset == GVI_NO_OFFSET ? (char *)&spare : target + listed->offset * (ptrdiff_t)size;
        gvi_u64 value = 0;
        if (adds) memcpy(&value, element, size);
        value += listed->term;
        memcpy(element, &value, size);
    }
}

void gvi_put_listed_terms(char *target, const gvi_instruction *scatter, const gvi_listed_term *terms,
                          size_t count) {
    bool adds = scatter->op != GVI_SCATTER_STORE;
    switch (gvi_size_of(scatter->type)) {
    case 1: put_terms(target, 1, adds, terms, count); break;
    case 2: put_terms(target, 2, adds, terms, count); break;
    case 4: put_terms(target, 4, adds, terms, count); break;
    default: put_terms(target, 8, adds, terms, count);
    }
}
