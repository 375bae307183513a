/* Real time, which no run may depend on. */
#pragma once

#include "runtime/runtime.h"

Nanoseconds clock_real_time(void);
uint64_t clock_real_milliseconds(void);

/* Of this process, and of the workers that have ended. */
Nanoseconds clock_cpu_time(void);
double clock_cpu_seconds(void);
