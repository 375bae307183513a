/* The directives that set knobs and let time pass. */
#pragma once

#include "harness/script/script.h"

HeaderReader knob_read;
Performer knob_perform;

HeaderReader sleep_read;
Performer sleep_perform;

HeaderReader settle_read;
Performer settle_perform;
Performer calm_perform;
