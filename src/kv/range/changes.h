/*
 * Splits and moves of a node's ranges, one at a time. Each takes effect in a single command, and is
 * then settled: the new leaseholder and the root range are told. If a crash comes between the two,
 * the node settles it before its next change or refusal. Every call but the first may yield.
 */
#pragma once

#include "kv/range/replicas.h"
#include "kv/range/router.h"

typedef struct Changes Changes;

/* Also starts taking the ranges that other nodes move here. */
Changes *changes_start(Arena *arena, Replicas *replicas, Router *router, uint32_t node_count);

/* Both set `*is_held`, and do nothing unless the node holds `key` when their turn comes. */
Error *changes_split(Changes *changes, Arena *arena, Bytes key, bool *is_held);
Error *changes_move(Changes *changes, Arena *arena, Bytes key, NodeId to, bool *is_held);

/* Splits the range that holds `key` if it has outgrown KNOB_RANGE_BYTES. */
Error *changes_split_if_large(Changes *changes, Arena *arena, Bytes key);

/* On success, the root range knows of every change that the node had made before the call. */
Error *changes_settle(Changes *changes, Arena *arena);

/* Waits while `key` is being copied to another node, since the copy could miss a write. */
void changes_await_writable(Changes *changes, Bytes key);
