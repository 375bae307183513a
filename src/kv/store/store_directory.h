/* What a node's disk holds before the library sees it: a store, none, or half of a new one. */
#pragma once

#include "kv/store/store_logs.h"

/*
 * Checks the files of an existing store and opens `logs`, or else clears the way for a new store.
 * That one is cleared away again after a crash, until directory_finish_creation.
 */
Error *directory_open(Logs *logs, bool *is_new);
Error *directory_finish_creation(const Logs *logs);
