/* Real time, which no run may depend on. */
#pragma once

#include "runtime/runtime.h"

Nanoseconds clock_real_time(void);

/* Of this process, and of the workers that have ended. */
double clock_cpu_seconds(void);
