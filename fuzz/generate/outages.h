/* Progress while a fault lasts, where other scenarios ask for it only once faults have stopped. */
#pragma once

#include "fuzz/generate/draft.h"

/*
 * Takes out one node after another, and requires `write` to succeed in time during each outage. The
 * table's keys are from 1 to `last_key`. It ends the seeded faults for good, so it comes last.
 */
void outages_write(Draft *draft, const char *table, int last_key, const char *write);
