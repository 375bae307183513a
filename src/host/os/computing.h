/* Keeps what computes for long from holding up the loop. See runtime/sharing.h. */
#pragma once

#include "host/os/os_state.h"

/* Sets `is_turn_over` after every few milliseconds of computing. One host of a process can. */
void computing_start(OsHost *host);

/* Also waits for the threads that still compute, since they use the node's memory. */
void computing_stop(OsHost *host);

/* As in HostOperations. */
bool compute_on_thread(Host *host, const Computation *computation);
