#ifndef GVI_BACKEND_CALL_H
#define GVI_BACKEND_CALL_H

#include "backend/backend.h"
#include "base/error.h"

/* Works out the call's scalars unless it has them, finds memory for its temporaries, and hands it to the
 * queue's backend. */
gv_status gvi_run(gvi_queue *queue, gvi_call *call);

/* The parts of that which a saved call does too. The first checks the call, and needs the default float mode.
 * If a guard fails, it succeeds, and leaves that as the faulty instruction. */
gv_status gvi_work_out_scalars(gvi_value *scalars, gvi_call *call);
size_t gvi_temporary_bytes(const gvi_call *call, unsigned number);

bool gvi_keeps_temporaries_on_host(const gvi_call *call);

/* After a failure, waits for what is already queued, and keeps that failure's message. */
GVI_RARE void gvi_drain(gvi_queue *queue);

#endif
