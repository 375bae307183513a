/* Fault points: places where the host may send the engine down a path that is otherwise rare. */
#pragma once

#include "runtime/runtime.h"

/*
 * Asks libfiu whether the point, a literal such as "range/stale-cache", fails now. Too slow for
 * a loop over rows. Does not yield.
 */
bool fault_fires(Runtime *runtime, const char *point);

/* A yield point that, when its fault fires, also sleeps for a time that the host chooses. On a host
 * without fault points it only counts as a little work. */
void fault_delay(Runtime *runtime, const char *point);
