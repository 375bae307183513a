/* What work on a range costs in virtual time. */
#pragma once

#include "kv/range/descriptor.h"

/* For one request or command that read or wrote these rows. May yield. */
void charge_for_rows(Runtime *runtime, KvRow *const *rows, size_t count);
