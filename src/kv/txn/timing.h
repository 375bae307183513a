/* Where transactions stand in the serial order, for checkers. Timestamps start at 1. */
#pragma once

#include "kv/txn/transaction.h"

/* It sees the commits with this timestamp and lower ones. */
uint64_t transaction_snapshot(const Transaction *transaction);

/* 0 unless it has written, and is known to have committed. */
uint64_t transaction_commit_timestamp(const Transaction *transaction);

/* 0 unless it has committed. One that has not ended is aborted. 40003 if it is no longer known. */
Error *kv_commit_timestamp(Kv *kv, Arena *arena, TransactionId id, uint64_t *timestamp);
