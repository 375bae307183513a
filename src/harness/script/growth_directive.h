/* The directive `add-node`. */
#pragma once

#include "harness/script/script.h"

HeaderReader add_node_read;
Performer add_node_perform;

/* Until every node that has been added is admitted, and the last one up. */
Error *driver_await_applicants(Driver *driver, Arena *arena);
