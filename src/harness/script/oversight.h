/* What a run does at the request of its sessions: SQL's fault functions, above all. */
#pragma once

#include "harness/script/script.h"

typedef struct Oversight Oversight;

/* Becomes the overseer of the driver's cluster, and lives in the driver's arena. */
Oversight *oversight_start(Driver *driver);

/* Whether a fault that SQL has asked for has yet to end. */
bool oversight_has_fault_in_force(const Oversight *oversight);

/* Whether the SQL may call one of those functions. */
bool sql_gives_orders(const char *sql);
