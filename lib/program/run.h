#ifndef GVI_RUN_H
#define GVI_RUN_H

#include "program/backend.h"

/* Works out the call's scalars, finds memory for its temporaries, and hands it to the queue's backend. */
gv_status gvi_run(gvi_queue *queue, gvi_call *call);

#endif
