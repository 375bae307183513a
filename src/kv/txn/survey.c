#include "kv/txn/survey.h"

#include "kv/txn/kv_parts.h"

NodeSurveyList kv_survey_nodes(const Kv *kv, Arena *arena)
{
    NodeSurveyList nodes = {0};
    const Roster *roster = ranges_roster(kv->ranges);
    for (NodeId node = 1; node <= kv_node_count(kv); node++)
        APPEND(arena, &nodes,
               {node, arena_format(arena, "%s", roster_address(roster, node)), kv_is_live(kv, node),
                kv_traits_of(kv, node).is_draining});
    return nodes;
}

static IndexList nodes_of(Arena *arena, const RaftId *members, size_t count)
{
    IndexList nodes = {0};
    for (NodeId node = 1; nodes.count < count; node++) {
        for (size_t i = 0; i < count; i++) {
            if (member_node(members[i]) == node)
                APPEND(arena, &nodes, node);
        }
    }
    return nodes;
}

/* ROSTER-6 */
static RangeSurvey survey_of(const Kv *kv, Arena *arena, Route route)
{
    const RaftMembers *members = route.range->members;
    size_t reachable = 0;
    for (size_t i = 0; i < members->n_voters; i++)
        reachable += liveness_can_reach(kv->liveness, members->voters[i]);
    return (RangeSurvey){
        .id = route.range->id,
        .span = range_span(route.range),
        .voters = nodes_of(arena, members->voters, members->n_voters),
        .learners = nodes_of(arena, members->learners, members->n_learners),
        .leaseholder = route.node,
        .home = route.range->home,
        .is_placed = !route.range->is_adrift,
        .is_fully_replicated = reachable >= wanted_replica_count(kv_node_count(kv)),
    };
}

Error *kv_survey_ranges(Kv *kv, Arena *arena, RangeSurveyList *ranges)
{
    *ranges = (RangeSurveyList){0};
    Span rest = {bytes_of_text(FIRST_ADDRESS_PREFIX), bytes_of_text(KV_END_KEY)};
    while (!span_is_empty(rest)) {
        Route route;
        router_poll(kv->router, arena, rest.start); /* which brings the cache up to date */
        TRY(router_locate(kv->router, arena, rest.start, &route));

        /* One that has absorbed its neighbour meanwhile replaces what was seen of it. */
        Span span = range_span(route.range);
        while (ranges->count > 0 && bytes_compare(LAST(*ranges).span.end, span.start) > 0)
            ranges->count--;
        APPEND(arena, ranges, survey_of(kv, arena, route));
        rest.start = span.end;
    }
    return NULL;
}
