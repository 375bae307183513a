/* Each machine's directory of files, in memory. */
#pragma once

#include "host/sim/cluster.h"
#include "host/sim/file_image.h"

/* Lives while it has a name or is open. */
struct HostFile {
    Machine *machine;
    char *name; /* NULL once removed */
    size_t open_count;
    FileImage *image;
};

extern const HostDisk simulated_disk;

void simulated_disk_close_all(Machine *machine);

/* Removes every file, open or not. */
void simulated_disk_wipe(Machine *machine);
