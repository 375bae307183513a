/* The few events that a real node writes to its log. */
#pragma once

#include "runtime/event.h"

/* Costs a few comparisons for any other event. */
void event_log_consider(Arena *scratch, const Event *event);
