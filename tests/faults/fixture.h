/* What the scenarios share: checks that allow for a fault, and a stream with an input of 0, 1, 2, ... */
#ifndef FAULTS_FIXTURE_H
#define FAULTS_FIXTURE_H

#include <gpuvec.h>
#include <stdbool.h>

#include "scenarios.h"

enum { N = 600, ROWS = 20, COLUMNS = N / ROWS };

void judge(gv_status status, const char *call);

#define DO(call) judge(call, #call)
#define CHECK(condition) ((condition) ? (void)0 : give_up("wrong", #condition))

extern gv_stream *stream;
extern gv_vec *x;
extern float ramp[N];

/* Makes the stream and x. False if a fault prevented that. */
bool begin(int device);

/* Checks that x and the ramp are unchanged, and frees the stream and the vectors that those below made. */
void finish(void);

gv_vec **slot(void);
gv_vec *create(gv_stream *on, gv_dtype dtype, size_t n);
gv_vec *slice(gv_vec *vec, size_t start, size_t n, ptrdiff_t step);
gv_vec *wrap(float *data, size_t n);

/* Whether it is offset + factor * i, or cannot be read because the GPU has failed. */
bool is_ramp(const gv_vec *vec, float offset, float factor);

#endif
