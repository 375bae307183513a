/* A node's key-value service: its store, its replicas, and the way to every range. */
#pragma once

#include "kv/range/node_traits.h"
#include "kv/range/origin.h"
#include "kv/range/report.h"
#include "kv/txn/transaction.h"

/*
 * Opens or recovers the node's store and starts serving, without waiting for another node. It lives
 * in `arena`, until the node ends. A node that has lost its disk must not be founding: it is filled
 * by its peers.
 */
Kv *kv_start(Runtime *runtime, Arena *arena, const NodeOrigin *origin);

/*
 * Adds a node to the cluster, or finds the one that was added with this token before. The roster is
 * in `arena`. 08006 if the root range is unavailable, after which it can be repeated; 54000 if the
 * cluster is full; 22023 for a token or address that is empty or too long.
 */
Error *kv_admit(Kv *kv, Arena *arena, Bytes token, const char *address, Admission *admission);

/* Whether this node believes that it can reach that one. Does not yield. */
bool kv_is_live(const Kv *kv, NodeId node);

/* Of the nodes that this one knows of, which are numbered from 1. It may grow at any yield. */
uint32_t kv_node_count(const Kv *kv);

/* Whether the node is known, or could have joined without this one having heard of it yet. */
bool kv_may_have_node(const Kv *kv, NodeId node);

/* What a node, this one too, last announced. Neither yields. */
NodeTraits kv_traits_of(const Kv *kv, NodeId node);
void kv_announce(Kv *kv, NodeTraits traits);

/* Whether it leads a range whose lease another could take, as they do once it is leaving. */
bool kv_has_lease_to_give(const Kv *kv);

typedef struct RangeLocation {
    Span span;
    NodeId leaseholder; /* a node that is believed live */
} RangeLocation;

/* Where this node believes `key` to be. The answer may be stale; reads work all the same. */
Error *kv_locate(Kv *kv, Arena *arena, Bytes key, RangeLocation *location);

/* Takes another node's word for where ranges are, unless this one knows better. Does not yield. */
void kv_learn_locations(Kv *kv, const MisplannedRanges *ranges);

/* Makes this node's next look-ups ask afresh. */
void kv_forget_locations(Kv *kv);

/*
 * These can be repeated, and return once the change is complete and its addresses are
 * published. After 08006 it may still be completed later.
 */

/* Makes `key` the start of a range, which then merges only on request. */
Error *kv_split(Kv *kv, Arena *arena, Bytes key);

/* Joins the range that holds `key` to the one before it, unless it is the first. */
Error *kv_merge(Kv *kv, Arena *arena, Bytes key);

/* Likewise for every range that starts within `span`. */
Error *kv_merge_span(Kv *kv, Arena *arena, Span span);

/* Gives `to` a replica of the range that holds `key`, and the lease whenever it is live. */
Error *kv_move(Kv *kv, Arena *arena, Bytes key, NodeId to);

/* Likewise for every range that overlaps `span`. */
Error *kv_move_span(Kv *kv, Arena *arena, Span span, NodeId to);

/* No transaction is open here, no intent or chore is left, and every replica is quiet. */
bool kv_is_at_rest(const Kv *kv);

/* For checkers. It does not yield, but call it from a fiber: a digest reads the whole replica. */
ReplicaReportList kv_report_replicas(Kv *kv, Arena *arena, bool with_digests);
