#include "harness/oracle/replicas.h"

#include <inttypes.h>

#include "base/buffer.h"
#include "base/sort.h"
#include "kv/range/key_space.h"

#define VIOLATION(arena, ...) error_new(arena, SQLSTATE_INTERNAL_ERROR, __VA_ARGS__)

enum {
    REPLICAS_OF_A_RANGE = 3,
};

static size_t replicas_wanted(size_t node_count)
{
    return node_count < REPLICAS_OF_A_RANGE ? 1 : REPLICAS_OF_A_RANGE;
}

static int compare_ids(const void *left, const void *right, void *context)
{
    (void)context;
    return THREE_WAY(((const PlacedReport *)left)->report->range_id,
                     ((const PlacedReport *)right)->report->range_id);
}

const ReplicaReport *range_newest_report(RangeReport range)
{
    const ReplicaReport *newest = range.items[0].report;
    EACH(replica, range) {
        if (replica->report->applied_index > newest->applied_index)
            newest = replica->report;
    }
    return newest;
}

static int compare_starts(const void *left, const void *right, void *context)
{
    (void)context;
    return bytes_compare(range_newest_report(*(const RangeReport *)left)->span.start,
                         range_newest_report(*(const RangeReport *)right)->span.start);
}

bool report_has_voter(const ReplicaReport *report, NodeId node)
{
    EACH(voter, report->voters) {
        if (*voter == node)
            return true;
    }
    return false;
}

RangeReportList report_by_range(Arena *arena, ClusterReport report)
{
    RangeReport replicas = {0};
    for (size_t i = 0; i < report.count; i++) {
        EACH(replica, report.items[i])
            APPEND(arena, &replicas, {(NodeId)i + 1, replica});
    }
    SORT(arena, replicas, compare_ids, NULL);

    RangeReportList ranges = {0};
    EACH(replica, replicas) {
        if (replica == replicas.items || compare_ids(replica - 1, replica, NULL) != 0)
            APPEND(arena, &ranges, {.items = replica});
        LAST(ranges).count++;
    }
    SORT(arena, ranges, compare_starts, NULL);
    return ranges;
}

static const char *key_text(Arena *arena, Bytes key)
{
    Buffer text = {.arena = arena};
    for (size_t i = 0; i < key.size; i++)
        buffer_format(&text, "%02x", key.data[i]);
    return buffer_text(&text);
}

/* The complaint, and a line for each replica. */
static Error *range_violation(Arena *arena, RangeReport range, const char *complaint)
{
    Buffer text = {.arena = arena};
    EACH(replica, range) {
        const ReplicaReport *report = replica->report;
        buffer_format(&text,
                      "\n  n%u [%s, %s) generation=%" PRIu64 " applied=%" PRIu64
                      " digest=%016" PRIx64 " intents=%" PRIu64 " members=%zu voters=",
                      replica->node, key_text(arena, report->span.start),
                      key_text(arena, report->span.end), report->generation, report->applied_index,
                      report->digest, report->intent_count, report->member_count);
        EACH(voter, report->voters)
            buffer_format(&text, "%sn%u", voter == report->voters.items ? "" : ",", *voter);
        buffer_append_text(&text, report->is_leader ? " leader" : "");
    }
    return VIOLATION(arena, "range %" PRIu64 " %s%s", range.items[0].report->range_id, complaint,
                     buffer_text(&text));
}

static bool states_equal(const ReplicaReport *left, const ReplicaReport *right)
{
    return left->digest == right->digest && left->generation == right->generation &&
           left->intent_count == right->intent_count &&
           bytes_equal(left->span.start, right->span.start) &&
           bytes_equal(left->span.end, right->span.end);
}

/* ORACLE-1 */
static Error *check_agreement(Arena *arena, RangeReport range)
{
    EACH(left, range) {
        for (const PlacedReport *right = range.items; right < left; right++) {
            if (left->report->applied_index == right->report->applied_index &&
                !states_equal(left->report, right->report))
                return range_violation(arena, range, "has replicas that disagree");
        }
    }
    return NULL;
}

Error *check_replicas_agree(Arena *arena, ClusterReport report)
{
    RangeReportList ranges = report_by_range(arena, report);
    EACH(range, ranges)
        TRY(check_agreement(arena, *range));
    return NULL;
}

static bool votes_are_held(RangeReport range, const ReplicaReport *report)
{
    size_t held = 0;
    EACH(replica, range)
        held += report_has_voter(report, replica->node);
    return held == range.count && held == report->voters.count && held == report->member_count;
}

bool ranges_can_lose_a_store(Arena *arena, ClusterReport report)
{
    RangeReportList ranges = report_by_range(arena, report);
    EACH(range, ranges) {
        if (range->count < REPLICAS_OF_A_RANGE ||
            !votes_are_held(*range, range_newest_report(*range)))
            return false;
    }
    return ranges.count > 0;
}

/* ORACLE-3, ORACLE-5 */
static Error *check_range_at_rest(Arena *arena, RangeReport range, size_t wanted)
{
    if (range.count != wanted)
        return range_violation(
            arena, range, arena_format(arena, "is on %zu nodes, not %zu", range.count, wanted));
    EACH(replica, range) {
        if (replica->report->applied_index != range.items[0].report->applied_index)
            return range_violation(arena, range, "has a replica that lags at rest");
        if (!votes_are_held(range, replica->report))
            return range_violation(arena, range, "has members that are not its voting replicas");
        if (replica->report->intent_count > 0)
            return range_violation(arena, range, "still holds intents at rest");
    }
    return check_agreement(arena, range);
}

static Error *gap_violation(Arena *arena, Bytes start, Bytes end)
{
    return VIOLATION(arena, "no range holds the keys [%s, %s)", key_text(arena, start),
                     key_text(arena, end));
}

/* ORACLE-2 */
static Error *check_tiling(Arena *arena, RangeReportList ranges)
{
    Bytes covered = bytes_of_text(FIRST_ADDRESS_PREFIX);
    EACH(range, ranges) {
        Span span = range->items[0].report->span;
        int order = bytes_compare(span.start, covered);
        if (order > 0)
            return gap_violation(arena, covered, span.start);
        if (order < 0 || span_is_empty(span))
            return range_violation(arena, *range, "is empty or overlaps the range before it");
        covered = span.end;
    }
    if (bytes_compare(covered, bytes_of_text(KV_END_KEY)) < 0)
        return gap_violation(arena, covered, bytes_of_text(KV_END_KEY));
    return NULL;
}

Error *check_ranges_at_rest(Arena *arena, ClusterReport report)
{
    RangeReportList ranges = report_by_range(arena, report);
    EACH(range, ranges)
        TRY(check_range_at_rest(arena, *range, replicas_wanted(report.count)));
    return check_tiling(arena, ranges);
}
