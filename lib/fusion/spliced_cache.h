/* Remembers the program that each group of calls has become. */
#ifndef GVI_FUSION_SPLICED_CACHE_H
#define GVI_FUSION_SPLICED_CACHE_H

#include "fusion/group.h"

/* Gives a reference, or NULL if there is no memory. Unless `pays_at_once`, a group is only spliced when it
 * has been seen before. */
gvi_spliced *gvi_find_spliced(const gvi_group *group, bool repeats, bool pays_at_once);

#endif
