/* The parts of an account that say what went on around a failure. Each may add nothing. */
#pragma once

#include "harness/replay/focus.h"

/* Those that were not at their defaults. */
void tell_knobs(Buffer *out, const Chronicle *chronicle, const Entry *until);

/* REPLAY-3: all of a few. Of many, those in force meanwhile, and then the latest before. */
void tell_faults(Buffer *out, const Chronicle *chronicle, const Entry *start, const Entry *until);

/* What was out of the ordinary, and is not in `chain`. */
void tell_meanwhile(Buffer *out, const Chronicle *chronicle, const Focus *focus, EntryList chain);

/* How often ranges split, leaders changed, statements were retried, and so on, in the whole run. */
void tell_upheavals(Buffer *out, const Chronicle *chronicle);

void tell_range(Buffer *out, const Chronicle *chronicle, int64_t range, const Entry *until);
