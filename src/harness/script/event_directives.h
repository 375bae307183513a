/* The directives that choose events and print them. */
#pragma once

#include "harness/script/script.h"

HeaderReader watch_read;
Performer watch_perform;

HeaderReader events_read;
Performer events_perform;
