/* Where transactions stand in the serial order, for checkers. Timestamps start at 1. */
#pragma once

#include "kv/txn/transaction.h"

/* It sees the commits with this timestamp and lower ones. */
uint64_t transaction_snapshot(const Transaction *transaction);

/* 0 unless it has written, and is known to have committed. */
uint64_t transaction_commit_timestamp(const Transaction *transaction);

/* As kv_outcome. The timestamp is 0 for a transaction that has not committed. */
Error *kv_commit_timestamp(Kv *kv, Arena *arena, TransactionId id, uint64_t *timestamp);
