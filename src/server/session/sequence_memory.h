/*
 * What a session has done to sequences. No rollback undoes that, so work which is run again is
 * given the same answers again, and a retry leaves no gap.
 */
#pragma once

#include "kv/txn/transaction.h"
#include "sql/catalog/object.h"
#include "sql/expr/function_session.h"

typedef struct SequenceMemory SequenceMemory;

/* It lives in `arena`. */
SequenceMemory *sequence_memory_create(Arena *arena);

/* A moment that it can go back to, until it settles. Moment 0 is when it last did. */
uint64_t sequence_memory_now(const SequenceMemory *memory);
void sequence_memory_rewind(SequenceMemory *memory, uint64_t moment);

/* Nothing so far will be run again, so it keeps only what currval and lastval need. */
void sequence_memory_settle(SequenceMemory *memory);

/* Forgets that too. */
void sequence_memory_discard(SequenceMemory *memory);

/* False if there is no such value yet. */
bool sequence_memory_current(const SequenceMemory *memory, ObjectId sequence, int64_t *value);

/* The sequence that was last taken from, or NO_OBJECT. */
ObjectId sequence_memory_latest(const SequenceMemory *memory);

/* The rest may yield, and several fibers may call them at once. */
typedef struct SequenceAccess {
    SequenceMemory *memory;
    Transaction *transaction;
    Arena *arena;
    const Object *sequence;
} SequenceAccess;

/* 2200H once it has run out. */
Error *sequence_take(SequenceAccess access, size_t count, int64_t *values);
Error *sequence_set(SequenceAccess access, SequenceState state);
Error *sequence_read(SequenceAccess access, SequenceState *state);
