/* Places table readers. */
#include "dist/plan/node_planner.h"
#include "dist/plan/traffic.h"

enum {
    LEAST_LIMIT_HINT = 16,
    MOST_LIMIT_HINT = 1 << 20
};

/* PLAN-31: readers on the other nodes would read rows that the limit is not going to need. */
static bool wants_one_reader(Planner *planner, const PlanNode *scan, size_t partition_count)
{
    if (!planner->demand.is_limited)
        return false;
    bool first_is_enough = planner->demand.rows * (double)partition_count <= scan->estimated_rows;
    return planner->options.is_classic || (first_is_enough && !planner_has_whim(planner));
}

/* The node of the range that the scan starts in. */
static NodeId first_reader(const PlanNode *scan, PartitionList partitions)
{
    const Partition *first = partitions.items;
    EACH(partition, partitions) {
        if (scan->is_reverse &&
            bytes_compare(LAST(partition->spans).end, LAST(first->spans).end) > 0)
            first = partition;
    }
    return first->node;
}

/* PLAN-4 */
Error *plan_scan(Planner *planner, const PlanNode *scan, Streams *streams)
{
    Arena *arena = planner->arena;
    PartitionList partitions = {0};
    if (planner->is_distributed)
        TRY(partition_spans(planner->runtime, planner->kv, arena, scan->spans, &partitions));
    if (partitions.count == 0)
        APPEND(arena, &partitions, {planner->plan->gateway, scan->spans});
    if (wants_one_reader(planner, scan, partitions.count)) {
        partitions.items[0] = (Partition){first_reader(scan, partitions), scan->spans};
        partitions.count = 1;
    }

    streams->stage = stage_of_node(planner->plan, CORE_SPEC__CORE_TABLE_READER, scan);
    if (planner->demand.has_soft_limit) /* PLAN-32 */
        streams->stage->limit_hint =
            (uint64_t)MIN(MAX(planner->demand.rows, LEAST_LIMIT_HINT), MOST_LIMIT_HINT);
    EACH(partition, partitions)
        plan_add_source(planner->plan, streams, partition->node)->spans = partition->spans;
    streams->delay = demand_rows_read(planner->demand, scan->estimated_rows) * READ_ROW_COST /
                     (double)partitions.count;
    if (partitions.count > 1)
        streams->partitioning =
            partitioning_of_scan(arena, scan, routes_of_partitions(arena, scan, partitions));
    return NULL;
}
