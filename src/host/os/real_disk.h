/* A node's disk as a folder of real files. */
#pragma once

#include "host/os/os_state.h"

extern const HostDisk real_disk;

/* Call it once no sync is under way. */
void real_disk_close_all(OsHost *host);
