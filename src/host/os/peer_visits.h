/* What a node does with the greeting of another: link to it, admit it, or turn it away. */
#pragma once

#include "host/os/os_state.h"

/* Takes a connection whose other end has proved the cluster's key, and speaks that `version`. */
void peer_visits_receive(OsHost *host, TcpConnection *connection, int version);
