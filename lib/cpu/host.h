/* What the operating system says about this machine. */
#ifndef GVI_CPU_HOST_H
#define GVI_CPU_HOST_H

#include "gpuvec.h"

const gv_device_props *gvi_host_props(void);

/* Memory that a new program could use without swapping. */
size_t gvi_host_available_bytes(void);

#endif
