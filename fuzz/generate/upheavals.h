/* Optional directives that make a range change its leader at bad moments. See spec/workloads.md. */
#pragma once

#include "fuzz/generate/draft.h"

/* The kinds of fault and of moment that one scenario has. */
typedef struct Upheavals Upheavals;

/* The clients' table has keys from 1 to `last_key`. */
Upheavals *upheavals_draw(Draft *draft, const char *table, int last_key);

/* For the next `check`. A draft that is to have no faults gets only changes of ranges. */
void upheavals_write(Draft *draft, const Upheavals *upheavals);
