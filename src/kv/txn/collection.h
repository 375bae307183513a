/* Removing old versions on request. Ranges also do that by themselves. */
#pragma once

#include "kv/txn/transaction.h"

/* In each range that overlaps `span`, those that nobody could see as of the last heartbeats. */
Error *kv_collect(Kv *kv, Arena *arena, Span span);
