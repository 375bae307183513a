#include "dist/plan/traffic.h"

#include "sql/catalog/keys.h"
#include "sql/opt/estimate.h"
#include "sql/types/encoding.h"

enum {
    WIDEST_STRING = 64,
    UNBOUNDED_STRING = 24,
    LEAST_HOT_STEPS = 3 /* of a histogram; fewer can be an accident of sampling */
};

/* PLAN-41 */
static double width_of(Type type)
{
    switch (type_representation(type.id)) {
    case AS_INTEGER:
        return 4;
    case AS_FLOAT:
    case AS_NUMERIC:
        return 8;
    case AS_INTERVAL:
        return 16;
    case AS_BYTES:
        return type.length > 0 ? MIN(type.length, WIDEST_STRING) : UNBOUNDED_STRING;
    }
    UNREACHABLE();
}

double traffic_of_row(const PhysicalPlan *plan, ColumnList columns)
{
    double width = 1;
    EACH(column, columns)
        width += width_of(plan->query.columns.items[*column].type);
    return width;
}

double traffic_of_streams(const PhysicalPlan *plan, Streams streams)
{
    return streams.rows * traffic_of_row(plan, streams.stage->columns);
}

/* The key goes there, and the key and the whole stored row come back. */
double traffic_of_lookup(const PhysicalPlan *plan, const PlanNode *join)
{
    double prefix = (double)index_span(plan->arena, join->table, join->index).start.size;
    double width = 2 * (prefix + traffic_of_row(plan, join->keys));
    for (uint32_t i = 0; i < join->table->columns.count; i++) {
        if (index_holds_column(join->table, join->index, i))
            width += width_of(join->table->columns.items[i].type);
    }
    return width;
}

/* NULL unless it is a column of a table that has statistics. */
static const ColumnFacts *facts_of(const PhysicalPlan *plan, ColumnId column)
{
    const Memo *memo = plan->query.memo;
    bool is_known = column < memo->facts.count && memo->facts.items[column].statistics;
    return is_known ? &memo->facts.items[column] : NULL;
}

static BytesList histogram_of(const PhysicalPlan *plan, ColumnId column)
{
    const ColumnFacts *facts = facts_of(plan, column);
    return facts ? facts->statistics->histogram : (BytesList){0};
}

static double null_share(const PhysicalPlan *plan, ColumnId column)
{
    const ColumnFacts *facts = facts_of(plan, column);
    if (!facts)
        return 0;
    double rows = estimate_table_rows(plan->query.memo, facts->table);
    return (double)facts->statistics->null_count / MAX(rows, 1);
}

Bytes traffic_null_key(const PhysicalPlan *plan, ColumnId column)
{
    Buffer key = {.arena = plan->arena};
    key_encode(&key, plan->query.columns.items[column].type.id, &(Value){.is_null = true}, false,
               false);
    return buffer_bytes(&key);
}

double traffic_share_of_keys(const PhysicalPlan *plan, ColumnId column, BytesList keys)
{
    BytesList histogram = histogram_of(plan, column);
    double nulls = null_share(plan, column);
    double share = 0;
    EACH(key, keys) {
        share += key_starts_with_null(*key) ? nulls : 0;
        EACH(step, histogram)
            share += bytes_equal(*step, *key) ? (1 - nulls) / (double)histogram.count : 0;
    }
    return share;
}

/* PLAN-45 */
BytesList traffic_hot_keys(const PhysicalPlan *plan, ColumnId column, size_t node_count)
{
    BytesList histogram = histogram_of(plan, column);
    double least_share = 1 / (double)node_count;
    double nulls = null_share(plan, column);
    BytesList hot = {0};
    for (size_t first = 0, end = 0; first < histogram.count; first = end) {
        Bytes value = histogram.items[first];
        while (end < histogram.count && bytes_equal(value, histogram.items[end]))
            end++;
        double share = (1 - nulls) * (double)(end - first) / (double)histogram.count;
        if (share >= least_share && end - first >= LEAST_HOT_STEPS &&
            value.size < MAX_HISTOGRAM_KEY_BYTES)
            APPEND(plan->arena, &hot, value);
    }
    if (nulls >= least_share)
        APPEND(plan->arena, &hot, traffic_null_key(plan, column));
    return hot;
}

/* Of all pairs of a stream and a node, how many are on different nodes. */
static double remote_pairs(Streams input, NodeList nodes)
{
    size_t pairs = input.processors.count * nodes.count;
    EACH(processor, input.processors)
        pairs -= list_has_index(nodes, (*processor)->node);
    return (double)pairs;
}

/* PLAN-41: rows that lie in ranges of a column move only where the routes differ from those.
 * `share` is the guess if nothing is known. */
static double share_rerouted(const PhysicalPlan *plan, Partitioning from, Dispatch to, double share)
{
    SortKey key = to.keys.items[0];
    if (from.kind != PARTITIONED_BY_RANGE ||
        !bitset_contains(from.keys.items[0].columns, key.column) ||
        from.keys.items[0].descending != key.descending)
        return share;
    if (routes_equal(from.routes, to.routes))
        return 0;
    BytesList histogram = histogram_of(plan, key.column);
    if (histogram.count == 0 || key.descending)
        return share;
    size_t moved = 0;
    EACH(value, histogram)
        moved += routes_find(from.routes, *value) != routes_find(to.routes, *value);
    return (double)moved / (double)histogram.count;
}

static bool stays(Dispatch dispatch, NodeList nodes)
{
    return dispatch.kind == ROUTER_SPEC__KIND__PASS_THROUGH && nodes.count > 1;
}

double traffic_share_moved(const PhysicalPlan *plan, Streams input, Dispatch dispatch,
                           NodeList nodes)
{
    if (stays(dispatch, nodes))
        return 0;
    double mirrored = remote_pairs(input, nodes) / (double)input.processors.count;
    double scattered = mirrored / (double)nodes.count;
    switch (dispatch.kind) {
    case ROUTER_SPEC__KIND__MIRROR:
        return mirrored;
    case ROUTER_SPEC__KIND__RANGE:
        return share_rerouted(plan, input.partitioning, dispatch, scattered);
    case ROUTER_SPEC__KIND__HASH_MIRRORING: {
        double hot = traffic_share_of_keys(plan, dispatch.keys.items[0].column, dispatch.hot_keys);
        return hot * mirrored + (1 - hot) * scattered;
    }
    default:
        return scattered;
    }
}

double traffic_of_dispatch(const PhysicalPlan *plan, Streams input, Dispatch dispatch,
                           NodeList nodes)
{
    if (stays(dispatch, nodes))
        return 0;
    return traffic_share_moved(plan, input, dispatch, nodes) * traffic_of_streams(plan, input) +
           remote_pairs(input, nodes) * STREAM_COST;
}

/* PLAN-91: a round lasts as long as its slowest stream, so one with few streams is shorter. */
double traffic_delay(Streams input, Dispatch dispatch, NodeList nodes)
{
    if (stays(dispatch, nodes) || remote_pairs(input, nodes) == 0)
        return input.delay;
    bool is_all_to_all = input.processors.count > 1 && nodes.count > 1;
    return input.delay + (is_all_to_all ? ROUND_COST : ROUND_COST / 2.0);
}
