#include "base/random.h"
#include "kv/range/ranges.h"
#include "kv/range/replica.h"
#include "kv/store/mvcc_write.h"

static bool digest_version(void *context, const Version *version)
{
    uint64_t *digest = context;
    *digest = bytes_hash(version->value, bytes_hash(version->key, *digest));
    *digest = random_mix(random_mix(*digest, version->timestamp), version->is_tombstone);
    return true;
}

static uint64_t digest_of(const Replica *replica, Arena *arena)
{
    Span span = range_span(replica_range(replica));
    Usage measured = mvcc_measure(replica->area, arena, span);
    const Usage *counted = replica->state->usage;
    ASSERT(measured.bytes == counted->bytes && measured.intents == counted->intents &&
           measured.garbage == counted->garbage);

    uint64_t digest = bytes_hash(message_pack(arena, &replica->state->base), 0);
    store_walk(replica->area, span, digest_version, &digest);
    return digest;
}

static ReplicaReport report_of(const Replica *replica, Arena *arena, bool with_digest)
{
    const RangeDescriptor *range = range_copy(arena, replica_range(replica));
    ReplicaReport report = {
        .range_id = range->id,
        .generation = range->generation,
        .span = range_span(range),
        .member_count = range_member_count(range),
        .is_leader = raft_is_leader(replica->raft),
        .is_quiet = raft_is_quiet(replica->raft),
        .applied_index = replica->applied_index,
        .digest = with_digest ? digest_of(replica, arena) : 0,
        .bytes = replica->state->usage->bytes,
        .intent_count = replica->state->usage->intents,
    };
    for (size_t i = 0; i < range->members->n_voters; i++) {
        if (!liveness_is_lost(replica->ranges->liveness, range->members->voters[i]))
            APPEND(arena, &report.voters, member_node(range->members->voters[i]));
    }
    return report;
}

ReplicaReportList ranges_report(const Ranges *ranges, Arena *arena, bool with_digests)
{
    ReplicaReportList reports = {0};
    EACH_REPLICA(replica, ranges)
        APPEND(arena, &reports, report_of(replica, arena, with_digests));
    return reports;
}
