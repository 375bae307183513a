/* What led to a failure, in a screenful. See spec/replay.md. */
#pragma once

#include "harness/replay/focus.h"

/* Appends whole lines, to follow the failure as `orrery test` shows it. */
void account_of_failure(Buffer *out, const Chronicle *chronicle, const Focus *focus);

/* REPLAY-9 */
void account_of_success(Buffer *out, const Chronicle *chronicle);
