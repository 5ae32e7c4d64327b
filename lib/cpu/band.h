/* Runs one pass over the rows of a band, and reduces each of them in the documented order. */
#ifndef GVI_CPU_BAND_H
#define GVI_CPU_BAND_H

#include "cpu/blocking.h"

/* A thread's own memory. */
typedef struct {
    char *slots, *kept;
    gvi_partials partials; /* gvi_partials_needed for each reduction */
} gvi_band_memory;

size_t gvi_partials_needed(const gvi_blocking *blocking);

/* The room that a kept value needs for a band, in elements. */
size_t gvi_kept_length(const gvi_blocking *blocking);

/* Runs elements `first` to `end` of each row: all of it, or an aligned 2^k tiles or what it has of those. A
 * reduction's partials then start with one for each row. */
void gvi_run_band(const gvi_cpu_pass *run, const gvi_blocking *blocking, const gvi_band_memory *memory,
                  const gvi_rectangle *band, size_t first, size_t end);

/* Combines lines of partials in pairs, and those in pairs, and so on, into the first. */
void gvi_merge_lines(const gvi_combiner_loops *loops, gvi_partials lines, size_t pitch, size_t width,
                     size_t height);

/* Writes a reduction's results for the rows of a band. */
void gvi_finish_band(const gvi_cpu_pass *run, const gvi_blocking *blocking, const gvi_rectangle *band,
                     unsigned reduction, gvi_partials partials);

#endif
