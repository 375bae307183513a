/* The directives that cause and end faults, and set versions. */
#pragma once

#include "harness/script/script.h"
#include "host/sim/faults.h"

/* The type's variant is a FaultKind. */
HeaderReader fault_read;
Performer fault_perform;

HeaderReader restart_read;
Performer restart_perform;

HeaderReader heal_read;
Performer heal_perform;

HeaderReader flow_version_read;
Performer flow_version_perform;

/* What `restart` and `heal` do. Neither runs the cluster. */
void driver_restart(Driver *driver, NodeSet nodes);
void driver_heal(Driver *driver, NodeSet nodes);
