/* Runs concurrent clients, and has their history judged. client_plans.h reads them. */
#pragma once

#include "harness/script/script.h"

/* Does nothing: a client waits for its `check`. */
Performer client_perform;

Performer check_perform;
