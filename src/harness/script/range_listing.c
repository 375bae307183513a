#include "harness/script/range_listing.h"

#include "harness/script/table.h"
#include "harness/script/words.h"

typedef enum RangeFact {
    FACT_LEASEHOLDER,
    FACT_REPLICAS,
    FACT_NODES,
    FACT_COUNT,
} RangeFact;

static const char *fact_names[FACT_COUNT] = {"leaseholder", "replicas", "nodes"};
const TextList range_fact_names = {.items = fact_names, .count = FACT_COUNT};

static const char *fact_text(Arena *arena, RangeReport range, RangeFact fact)
{
    const ReplicaReport *newest = range_newest_report(range);
    Buffer nodes = {.arena = arena};
    size_t count = 0;
    EACH(replica, range) {
        if (!report_has_voter(newest, replica->node))
            continue;
        if (fact == FACT_LEASEHOLDER && replica->report->is_leader &&
            replica->report->applied_index == newest->applied_index)
            return arena_format(arena, "n%u", replica->node);
        buffer_format(&nodes, "%sn%u", count++ > 0 ? "," : "", replica->node);
    }
    if (fact == FACT_LEASEHOLDER)
        return "none";
    return fact == FACT_NODES ? buffer_text(&nodes) : arena_format(arena, "%zu", count);
}

static BytesList row_of(Arena *arena, RangeReport range, const IndexKeys *index, IndexList facts)
{
    Span span = range_newest_report(range)->span;
    bool is_first = bytes_compare(span.start, index->span.start) <= 0;
    bool is_last = bytes_compare(span.end, index->span.end) >= 0;
    const char *start = is_first ? "start" : index_keys_decode(arena, index, span.start);
    const char *end = is_last ? "end" : index_keys_decode(arena, index, span.end);

    BytesList row = {0};
    APPEND(arena, &row, bytes_of_text(arena_format(arena, "[%s, %s)", start, end)));
    EACH(fact, facts) {
        const char *text = fact_text(arena, range, (RangeFact)*fact);
        APPEND(arena, &row, bytes_of_text(arena_format(arena, "%s=%s", fact_names[*fact], text)));
    }
    return row;
}

Bytes range_listing(Arena *arena, ClusterReport report, const IndexKeys *index, IndexList facts)
{
    RangeReportList ranges = report_by_range(arena, report);
    TextTable table = {0};
    EACH(range, ranges) {
        if (!span_is_empty(span_intersection(range_newest_report(*range)->span, index->span)))
            APPEND(arena, &table, row_of(arena, *range, index, facts));
    }
    Buffer text = {.arena = arena};
    join_parts(&text, text_table_align(arena, table, (TextTable){0}), "\n");
    return buffer_bytes(&text);
}
