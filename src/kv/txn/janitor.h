/* Resolves the intents that nobody meets, and forgets the records that nobody can need. */
#pragma once

#include "kv/txn/kv_parts.h"

void janitor_start(Kv *kv);
