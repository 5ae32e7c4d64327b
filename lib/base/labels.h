/* Phrases that are kept for good, so that a kernel can refer to one by a number after its call has gone. */
#ifndef GVI_BASE_LABELS_H
#define GVI_BASE_LABELS_H

#include <stdint.h>

/* Never 0. Once there is no room left, a new phrase reads as "an array". */
uint16_t gvi_label_for(const char *phrase);

const char *gvi_phrase_of(uint16_t label);

#endif
