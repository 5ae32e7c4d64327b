#include "runtime/reports.h"

_Thread_local gvi_report gvi_last_report;
