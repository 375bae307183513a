/* A node's part in the ranges, as the layer above sees it. */
#pragma once

#include "kv/range/report.h"
#include "kv/range/router.h"

typedef struct Ranges Ranges;

/* Opens or recovers the store, and starts its replicas. Yields. See kv_start for the origin. */
Ranges *ranges_start(Runtime *runtime, Arena *arena, const NodeOrigin *origin);

Router *ranges_router(const Ranges *ranges);
Liveness *ranges_liveness(const Ranges *ranges);
const Roster *ranges_roster(const Ranges *ranges);

/* Waits until the next round of heartbeats ends. */
void ranges_await_round(Ranges *ranges);

/*
 * Some writes that this node has sent may not be durable yet. After this they are, by the time that
 * a later write to `next_key` takes effect, or with NULL data for a key, at once.
 */
void ranges_secure_writes(Ranges *ranges, Bytes next_key);

bool ranges_leads_root(const Ranges *ranges);

/* Whether it leads a range whose lease another node could take. */
bool ranges_have_lease_to_give(const Ranges *ranges);

/* The ranges led here that hold intents, and have applied nothing for a multiple of `rounds`. */
SpanList ranges_with_idle_intents(const Ranges *ranges, Arena *arena, uint64_t rounds);

/* The peers know of this run, and every replica is quiet, knows its leader, and has no intent and
 * no chore. */
bool ranges_are_at_rest(Ranges *ranges);

ReplicaReportList ranges_report(const Ranges *ranges, Arena *arena, bool with_digests);
