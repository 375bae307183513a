/* The recommendation and the partitions, by dist/plan. */
#include "dist/flow/availability.h"
#include "dist/plan/partition.h"
#include "dist/plan/recommend.h"
#include "harness/script/words.h"
#include "harness/vectors/families.h"
#include "sql/expr/function_session.h"

/* clang-format off */
static const char *const node_names[PLAN_KIND_COUNT] = {
    [PLAN_SCAN] = "scan", [PLAN_INDEX_JOIN] = "index-join", [PLAN_VALUES] = "values",
    [PLAN_FILTER] = "filter", [PLAN_RENDER] = "render", [PLAN_HASH_JOIN] = "hash-join",
    [PLAN_MERGE_JOIN] = "merge-join", [PLAN_LOOKUP_JOIN] = "lookup-join", [PLAN_GROUP] = "group",
    [PLAN_STREAM_GROUP] = "stream-group", [PLAN_WINDOW] = "window", [PLAN_SORT] = "sort",
    [PLAN_LIMIT] = "limit", [PLAN_TOP_K] = "top-k", [PLAN_WRITE] = "write",
    [PLAN_UNION_ALL] = "union-all", [PLAN_SET_OPERATION] = "set-operation",
    [PLAN_DISTINCT] = "distinct-on", [PLAN_FETCH] = "fetch", [PLAN_PROJECT_SET] = "project-set",
    [PLAN_LATERAL] = "lateral", [PLAN_RECURSION] = "recursion", [PLAN_WORK_TABLE] = "work-table",
};
/* clang-format on */

static const PlanNode *read_node(Question *question, QueryPlan *query, const json_t *object);

static void read_inputs(Question *question, QueryPlan *query, const json_t *object, PlanNode *node)
{
    const json_t *inputs = question_items(question, object, "inputs");
    EACH_ITEM(input, inputs)
        APPEND(question->arena, &node->branches, read_node(question, query, input));
    if (node->kind == PLAN_UNION_ALL || node->kind == PLAN_SET_OPERATION) {
        question_expect(question, node->branches.count >= 2, "two inputs or more", object);
        return;
    }
    bool is_leaf =
        node->kind == PLAN_SCAN || node->kind == PLAN_VALUES || node->kind == PLAN_WORK_TABLE;
    size_t count =
        is_leaf ? 0 : 1 + (node->kind == PLAN_HASH_JOIN || node->kind == PLAN_MERGE_JOIN);
    question_expect(question, node->branches.count == count, "another number of inputs", object);
    node->input = node->branches.count > 0 ? node->branches.items[0] : NULL;
    node->right = node->branches.count > 1 ? node->branches.items[1] : NULL;
    node->branches.count = 0;
}

static void read_subqueries(Question *question, QueryPlan *query, const json_t *object,
                            PlanNode *node)
{
    Arena *arena = question->arena;
    const json_t *subqueries = question_items(question, object, "subqueries");
    EACH_ITEM(subquery, subqueries) {
        const PlanNode *root = read_node(question, query, json_object_get(subquery, "plan"));
        bool is_correlated = question_flag(question, subquery, "correlated");
        Expr call = {EXPR_EXISTS, type_of(TYPE_BOOLEAN), .index = query->subqueries.count};
        if (is_correlated)
            APPEND(arena, &call.arguments, expr_column(arena, type_of(TYPE_INTEGER), 0));
        APPEND(arena, &query->subqueries, {call.kind, root, .is_correlated = is_correlated});
        APPEND(arena, &node->expressions, expr_new(arena, call));
    }
    question_expect(question, node->kind != PLAN_LATERAL || node->expressions.count == 1,
                    "one subquery", object);
}

static const PlanNode *read_node(Question *question, QueryPlan *query, const json_t *object)
{
    Arena *arena = question->arena;
    PlanNode *node = NEW(arena, PlanNode);
    node->kind = question_choice(question, json_object_get(object, "node"), NAMES_OF(node_names));
    node->estimated_rows = question_count(question, object, "rows");
    node->is_constrained = question_flag(question, object, "constrained");
    node->offset = question_count(question, object, "offset");
    node->limit = NO_LIMIT;
    if (json_object_get(object, "limit"))
        node->limit = question_count(question, object, "limit");
    if (question_flag(question, object, "equality_keys"))
        APPEND(arena, &node->keys, 0);
    read_inputs(question, query, object, node);
    read_subqueries(question, query, object, node);
    if (question_flag(question, object, "needs_session"))
        APPEND(arena, &node->expressions, expr_session_name(arena, "current_user"));
    return node;
}

Error *answer_recommendation(Question *question, json_t *answer)
{
    const json_t *request = question->request;
    TextList modes = {0};
    for (DistributionMode mode = 0; mode < DISTRIBUTION_MODE_COUNT; mode++)
        APPEND(question->arena, &modes, distribution_mode_name(mode));
    DistributionMode mode = question_choice(question, json_object_get(request, "distsql"), modes);
    QueryPlan query = {0};
    APPEND(question->arena, &query.statistics,
           {.version = question_flag(question, request, "statistics")});
    query.root = read_node(question, &query, json_object_get(request, "plan"));
    TRY(question->problem);

    Verdict verdict = recommend(question->arena, &query, false).main.verdict;
    json_object_set_new(answer, "verdict", json_string(distribution_verdict_name(verdict)));
    json_object_set_new(answer, "distributed", json_boolean(verdict_distributes(verdict, mode)));
    return NULL;
}

/* What the gateway believes of a node. */
typedef struct Belief {
    bool is_live;
    NodeTraits traits;
} Belief;

typedef struct StatedCluster {
    NodeId gateway;
    LIST(Belief) beliefs; /* from node 1 on */
    LIST(RangeLocation) ranges;
} StatedCluster;

static Error *locate(void *context, Arena *arena, Bytes key, RangeLocation *location)
{
    const StatedCluster *cluster = context;
    EACH(range, cluster->ranges) {
        *location = *range;
        if (span_contains(range->span, key))
            return NULL;
    }
    return error_new(arena, SQLSTATE_PROTOCOL_VIOLATION, "a key lies in no range");
}

static NodeId choose_reader(void *context, NodeId leaseholder)
{
    const StatedCluster *cluster = context;
    const Belief *belief = &cluster->beliefs.items[leaseholder - 1];
    NodeTraits own = cluster->beliefs.items[cluster->gateway - 1].traits;
    return peer_takes_flows(own, belief->is_live, belief->traits) ? leaseholder : cluster->gateway;
}

static Belief read_belief(Question *question, const json_t *node)
{
    enum {
        UP,
        DOWN,
        DRAINING,
        UNHEARD
    };
    static const char *const states[] = {"up", "down", "draining", "unheard"};
    size_t state = question_choice(question, json_object_get(node, "state"), NAMES_OF(states));
    Belief belief = {state != DOWN, {.is_draining = state == DRAINING}};
    const json_t *versions = json_object_get(node, "versions");
    if (state != UNHEARD) {
        belief.traits.oldest_flow_version = question_number(question, json_array_get(versions, 0));
        belief.traits.flow_version = question_number(question, json_array_get(versions, 1));
    }
    return belief;
}

static NodeId read_node_id(Question *question, const StatedCluster *cluster, const json_t *value)
{
    NodeId node = question_number(question, value);
    question_expect(question, node >= 1 && node <= cluster->beliefs.count, "a node", value);
    return node;
}

static Span read_span(Question *question, const json_t *array)
{
    Bytes start = bytes_of_text(question_text(question, json_array_get(array, 0)));
    return (Span){start, bytes_of_text(question_text(question, json_array_get(array, 1)))};
}

static json_t *json_of_partition(Arena *arena, const Partition *partition)
{
    json_t *spans = json_array();
    EACH(span, partition->spans)
        json_array_append_new(spans, json_pack("[ss]", bytes_to_text(arena, span->start),
                                               bytes_to_text(arena, span->end)));
    return json_pack("{si so}", "node", (int)partition->node, "spans", spans);
}

Error *answer_partitions(Question *question, json_t *answer)
{
    Arena *arena = question->arena;
    const json_t *request = question->request;
    StatedCluster cluster = {0};
    SpanList spans = {0};
    EACH_ITEM(node, question_items(question, request, "nodes"))
        APPEND(arena, &cluster.beliefs, read_belief(question, node));
    cluster.gateway = read_node_id(question, &cluster, json_object_get(request, "gateway"));
    EACH_ITEM(range, question_items(question, request, "ranges")) {
        Span span = read_span(question, range);
        APPEND(arena, &cluster.ranges,
               {span, read_node_id(question, &cluster, json_array_get(range, 2))});
    }
    EACH_ITEM(span, question_items(question, request, "spans")) {
        Bytes lowest = spans.count > 0 ? LAST(spans).end : bytes_of_text("");
        Span next = read_span(question, span);
        question_expect(question,
                        bytes_compare(lowest, next.start) <= 0 &&
                            bytes_compare(next.start, next.end) < 0,
                        "spans that are sorted, disjoint and not empty", span);
        APPEND(arena, &spans, next);
    }
    TRY(question->problem);

    PartitionList partitions = {0};
    TRY(partition_by_view((ClusterView){locate, choose_reader, &cluster}, arena, spans,
                          &partitions));
    json_t *array = json_array();
    EACH(partition, partitions)
        json_array_append_new(array, json_of_partition(arena, partition));
    json_object_set_new(answer, "partitions", array);
    return NULL;
}
