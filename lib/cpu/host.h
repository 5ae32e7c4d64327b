/* What the operating system says about this machine. */
#ifndef GVI_CPU_HOST_H
#define GVI_CPU_HOST_H

#include "gpuvec.h"

const gv_device_props *gvi_host_props(void);

#endif
