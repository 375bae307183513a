/* Tasks in fibers, and what they return. */
#pragma once

#include "host/sim/cluster.h"

/* Ends the jobs of a node that has gone down. */
void jobs_lose(Machine *machine);

/* Frees a job that has ended, and returns a copy of its result. */
Error *job_collect(Job *job, Arena *arena);
