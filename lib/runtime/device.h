/* Chooses devices, and finds their backends. */
#ifndef GVI_RUNTIME_DEVICE_H
#define GVI_RUNTIME_DEVICE_H

#include "backend/backend.h"

/* Turns GV_DEVICE_AUTO into a real device, and finds that device's backend. */
gv_status gvi_resolve_device(int *device, const gvi_backend **backend);

/* "the CPU" or "GPU 1" */
typedef struct {
    char text[24];
} gvi_device_name;
gvi_device_name gvi_name_device(int device);

#endif
