/*
 * What a gateway knows of each of its transactions, from its start until its intents are resolved.
 * Whoever meets an intent asks here first, and so need not abort a transaction to learn its fate.
 */
#pragma once

#include "kv/txn/kv_parts.h"
#include "runtime/fiber.h"

typedef enum Phase {
    PHASE_OPEN,
    PHASE_TIMING,   /* it has asked for its commit timestamp */
    PHASE_DECIDING, /* it has one */
    PHASE_ENDED,
    PHASE_UNKNOWN, /* only its record can tell */
} Phase;

struct Coordinator {
    Kv *kv;
    Arena *arena;
    TransactionId id;
    Timestamp floor; /* its snapshot is no older */
    Phase phase;
    Timestamp commit_timestamp; /* 0 once it is aborted */
    size_t key_count;           /* written, counting repeats */
    BytesList written;          /* the first of them */
    size_t room_for_keys;       /* in bytes */
    Hull unlisted;              /* covers the others */
    uint64_t reverts;

    Arena *waits_arena;
    IdList waits_for;
    uint64_t waits_version;

    Condition changed;
    size_t pins;
    Coordinator *older;
    Coordinator *younger;
};

/* From a StatusRequest to a StatusResponse. */
extern const RpcMethod status_method;

void coordinators_start(Kv *kv);

/* Open it before asking for the snapshot, so that no collection passes that meanwhile. */
Coordinator *coordinator_open(Kv *kv, size_t room_for_keys);
TransactionId coordinator_take_id(Coordinator *coordinator, Timestamp snapshot);
NodeId gateway_of(Bytes id);

void coordinator_enter(Coordinator *coordinator, Phase phase, Timestamp commit_timestamp);

/* Copies what it keeps of the request's keys. Uses `scratch` only meanwhile. */
void coordinator_note_writes(Coordinator *coordinator, Arena *scratch, const RangeRequest *request);

/* Forgets all written keys but the first `key_count`, and has waiting writers look again. */
void coordinator_note_revert(Coordinator *coordinator, size_t key_count);

/* Copies the list. */
void coordinator_wait_for(Coordinator *coordinator, IdList waits_for);

/* Once it has ended: resolves its intents in the background, and frees it. Does not yield. */
void coordinator_close(Coordinator *coordinator);
