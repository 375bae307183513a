/* The system relations that show the whole cluster as it is now. */
#include "base/sort.h"
#include "kv/txn/survey.h"
#include "server/session/census.h"
#include "server/session/state.h"
#include "server/session/system_access.h"
#include "sql/catalog/keys.h"
#include "sql/types/array.h"

static const Services *services_of(const SystemScan *scan)
{
    return ((const Session *)scan->session)->services;
}

typedef enum Wish {
    WISH_SESSIONS,
    WISH_FLOWS, /* these two with the sessions */
    WISH_PLANS,
} Wish;

static Error *ask_nodes(const SystemScan *scan, Wish wish, Census *census)
{
    ActivityRequest *request =
        census_request(scan->arena, scan->session, scan->inventory->authority);
    request->wants_flows = wish == WISH_FLOWS;
    request->wants_plans = wish == WISH_PLANS;
    return census_take(services_of(scan), scan->arena, request, census);
}

static Value unless_zero(int64_t number)
{
    return number != 0 ? number_value(number) : NULL_VALUE;
}

static Value unless_empty(const char *text)
{
    return text_value(*text ? text : NULL);
}

/* Null for one that is newer than the snapshot, or has been dropped. */
static Value name_of(const SystemScan *scan, ObjectKind kind, ObjectId id)
{
    const Object *object = inventory_object(scan->inventory, kind, oid_of(id));
    return text_value(object ? object->name : NULL);
}

/* ACTIVITY-2 */
static Error *list_nodes(SystemScan *scan)
{
    const Services *services = services_of(scan);
    Census census;
    TRY(ask_nodes(scan, WISH_FLOWS, &census));
    NodeSurveyList nodes = kv_survey_nodes(services->kv, scan->arena);
    size_t next = 0;
    EACH(node, nodes) {
        bool has_answered = next < census.count && census.items[next].node == node->id;
        const NodeActivity *answer = has_answered ? &census.items[next++] : NULL;
        ADD_ROW(scan, {"node_id", number_value(node->id)}, {"address", unless_empty(node->address)},
                {"is_gateway", number_value(node->id == runtime_node(services->runtime))},
                {"is_live", number_value(answer != NULL)},
                {"is_draining", number_value(node->is_draining)},
                {"started", answer ? number_value(answer->own->started) : NULL_VALUE},
                {"sessions", answer ? number_value((int64_t)answer->sessions.count) : NULL_VALUE},
                {"flows", answer ? number_value((int64_t)answer->own->n_flows) : NULL_VALUE});
    }
    return NULL;
}

typedef struct StoredIndex {
    const Object *table;
    const IndexDescriptor *index;
    Span span;
} StoredIndex;

typedef LIST(StoredIndex) StoredIndexList;

static int compare_indexes(const void *left, const void *right, void *context)
{
    (void)context;
    return bytes_compare(((const StoredIndex *)left)->span.start,
                         ((const StoredIndex *)right)->span.start);
}

/* In key order: those of the viewer's database, or for a superuser those of all. */
static Error *list_indexes(const SystemScan *scan, StoredIndexList *indexes)
{
    const Inventory *inventory = scan->inventory;
    EACH(object, inventory->objects) {
        const TableDescriptor *table = (*object)->table;
        const Object *schema = NULL;
        if ((*object)->kind != OBJECT_TABLE)
            continue;
        TRY(lookup_reference(inventory->lookup, (*object)->parent, &schema));
        if (schema->parent != inventory->database->id &&
            !authority_is_superuser(inventory->authority))
            continue;
        EACH(index, table->indexes)
            APPEND(scan->arena, indexes, {*object, index, index_span(scan->arena, table, index)});
    }
    SORT(scan->arena, *indexes, compare_indexes, NULL);
    return NULL;
}

static Error *array_of_nodes(Arena *arena, IndexList nodes, Value *array)
{
    ArrayBuilder builder = array_builder_create(arena, TYPE_INTEGER);
    EACH(node, nodes)
        TRY(array_builder_append(&builder, number_value(*node)));
    *array = (Value){.bytes = array_builder_finish(&builder)};
    return NULL;
}

/* ACTIVITY-6: a bound is a value out of some row. */
static Value bounds_of(const SystemScan *scan, const RangeSurvey *range, const StoredIndex *stored)
{
    if (!authority_includes(scan->inventory->authority, stored->table->owner))
        return NULL_VALUE;
    Buffer text = {.arena = scan->arena};
    index_format_span(&text, stored->table->table, stored->index,
                      span_intersection(range->span, stored->span));
    return text_value(buffer_text(&text));
}

/* The index is NULL for a range that holds none. */
static Error *add_range(SystemScan *scan, const RangeSurvey *range, const StoredIndex *stored)
{
    Value replicas = {0};
    Value learners = {0};
    const Object *schema = NULL;
    TRY(array_of_nodes(scan->arena, range->voters, &replicas));
    TRY(array_of_nodes(scan->arena, range->learners, &learners));
    if (stored)
        TRY(lookup_reference(scan->inventory->lookup, stored->table->parent, &schema));
    ADD_ROW(scan, {"range_id", number_value((int64_t)range->id)},
            {"database_name", stored ? name_of(scan, OBJECT_DATABASE, schema->parent) : NULL_VALUE},
            {"schema_name", text_value(stored ? schema->name : NULL)},
            {"table_name", text_value(stored ? stored->table->name : NULL)},
            {"index_name", text_value(stored ? stored->index->name : NULL)},
            {"bounds", stored ? bounds_of(scan, range, stored) : NULL_VALUE},
            {"replicas", replicas}, {"learners", learners},
            {"leaseholder", number_value(range->leaseholder)},
            {"is_fully_replicated", number_value(range->is_fully_replicated)});
    return NULL;
}

/* ACTIVITY-3 */
static Error *list_ranges(SystemScan *scan)
{
    RangeSurveyList ranges;
    StoredIndexList indexes = {0};
    TRY(kv_survey_ranges(services_of(scan)->kv, scan->arena, &ranges));
    TRY(list_indexes(scan, &indexes));
    size_t first = 0;
    EACH(range, ranges) {
        while (first < indexes.count &&
               bytes_compare(indexes.items[first].span.end, range->span.start) <= 0)
            first++;
        size_t next = first;
        while (next < indexes.count &&
               bytes_compare(indexes.items[next].span.start, range->span.end) < 0)
            TRY(add_range(scan, range, &indexes.items[next++]));
        if (next == first)
            TRY(add_range(scan, range, NULL));
    }
    return NULL;
}

typedef void SessionRowMaker(SystemScan *scan, NodeId node, const ReportedSession *session);

static Error *for_each_session(SystemScan *scan, Wish wish, SessionRowMaker *add_rows)
{
    Census census;
    TRY(ask_nodes(scan, wish, &census));
    EACH(node, census) {
        EACH(session, node->sessions)
            add_rows(scan, node->node, *session);
    }
    return NULL;
}

/* Those that are hidden are empty. */
static const SessionDetails *details_of(const ReportedSession *session)
{
    static const SessionDetails hidden = SESSION_DETAILS__INIT;
    return session->details ? session->details : &hidden;
}

static void add_session(SystemScan *scan, NodeId node, const ReportedSession *session)
{
    const SessionDetails *details = details_of(session);
    ADD_ROW(scan, {"pid", number_value(session->process)}, {"node_id", number_value(node)},
            {"user_name", name_of(scan, OBJECT_ROLE, session->user)},
            {"database_name", name_of(scan, OBJECT_DATABASE, session->database)},
            {"application_name", text_value(session->application)},
            {"client_address", unless_empty(details->client)},
            {"state", unless_empty(details->state)}, {"started", unless_zero(details->started)},
            {"transaction_started", unless_zero(details->transaction_started)},
            {"statement_started", unless_zero(details->statement_started)},
            {"statement", unless_empty(details->statement)});
}

/* ACTIVITY-4 */
static Error *list_sessions(SystemScan *scan)
{
    return for_each_session(scan, WISH_SESSIONS, add_session);
}

static void add_backend(SystemScan *scan, NodeId node, const ReportedSession *session)
{
    (void)node;
    const SessionDetails *details = details_of(session);
    ADD_ROW(
        scan, {"datid", number_value(oid_of(session->database))},
        {"datname", name_of(scan, OBJECT_DATABASE, session->database)},
        {"pid", number_value(session->process)}, {"usesysid", number_value(oid_of(session->user))},
        {"usename", name_of(scan, OBJECT_ROLE, session->user)},
        {"application_name", text_value(session->application)},
        {"backend_start", unless_zero(details->started)},
        {"xact_start", unless_zero(details->transaction_started)},
        {"query_start", unless_zero(details->statement_started)},
        {"state_change", unless_zero(details->state_changed)},
        {"state", unless_empty(details->state)},
        {"query", text_value(session->details ? details->statement : "<insufficient privilege>")},
        {"backend_type", text_value(session->details ? "client backend" : NULL)});
}

static Error *list_backends(SystemScan *scan)
{
    return for_each_session(scan, WISH_SESSIONS, add_backend);
}

static void add_plans(SystemScan *scan, NodeId node, const ReportedSession *session)
{
    const SessionDetails *details = details_of(session);
    for (size_t i = 0; i < details->n_plans; i++)
        ADD_ROW(scan, {"pid", number_value(session->process)}, {"node_id", number_value(node)},
                {"statement", text_value(details->plans[i]->statement)},
                {"hits", number_value((int64_t)details->plans[i]->hits)},
                {"bytes", number_value((int64_t)details->plans[i]->bytes)});
}

/* ACTIVITY-11 */
static Error *list_plans(SystemScan *scan)
{
    return for_each_session(scan, WISH_PLANS, add_plans);
}

static void add_flow(SystemScan *scan, NodeId node, const ReportedFlow *flow,
                     const ReportedSession *session)
{
    ADD_ROW(scan, {"flow_id", number_value((int64_t)flow->id)}, {"node_id", number_value(node)},
            {"gateway", number_value(flow->gateway)},
            {"pid", session ? number_value(session->process) : NULL_VALUE},
            {"is_cancelled", number_value(flow->is_cancelled)},
            {"inbound_streams", number_value(flow->inbound_streams)},
            {"outbound_streams", number_value(flow->outbound_streams)},
            {"memory_bytes", number_value((int64_t)flow->memory_bytes)},
            {"spilled_bytes", number_value((int64_t)flow->spilled_bytes)});
}

/* ACTIVITY-5 */
static Error *list_flows(SystemScan *scan)
{
    Census census;
    TRY(ask_nodes(scan, WISH_FLOWS, &census));
    Map by_transaction = {.arena = scan->arena};
    EACH(node, census) {
        EACH(session, node->sessions)
            map_put(&by_transaction, bytes_of_field((*session)->transaction), (void *)*session);
    }
    EACH(node, census) {
        for (size_t i = 0; i < node->own->n_flows; i++) {
            const ReportedFlow *flow = node->own->flows[i];
            add_flow(scan, node->node, flow,
                     map_get(&by_transaction, bytes_of_field(flow->transaction)));
        }
    }
    return NULL;
}

static const SystemRelation relations[] = {
    {"orrery_nodes", 9000,
     "node_id int4, address text, is_gateway bool, is_live bool, is_draining bool, "
     "started timestamptz, sessions int4, flows int4",
     list_nodes},
    {"orrery_ranges", 9001,
     "range_id int8, database_name text, schema_name text, table_name text, index_name text, "
     "bounds text, replicas int4[], learners int4[], leaseholder int4, is_fully_replicated bool",
     list_ranges},
    {"orrery_sessions", 9002,
     "pid int4, node_id int4, user_name text, database_name text, application_name text, "
     "client_address text, state text, started timestamptz, transaction_started timestamptz, "
     "statement_started timestamptz, statement text",
     list_sessions},
    {"orrery_flows", 9003,
     "flow_id int8, node_id int4, gateway int4, pid int4, is_cancelled bool, inbound_streams int4, "
     "outbound_streams int4, memory_bytes int8, spilled_bytes int8",
     list_flows},
    {"orrery_query_cache", 9004, "pid int4, node_id int4, statement text, hits int8, bytes int8",
     list_plans},
    {"pg_stat_activity", 9005,
     "datid oid, datname name, pid int4, usesysid oid, usename name, application_name text, "
     "backend_start timestamptz, xact_start timestamptz, query_start timestamptz, "
     "state_change timestamptz, state text, query text, backend_type text",
     list_backends},
};

const SystemFamily cluster_views = {SCHEMA_PG_CATALOG, relations, COUNT_OF(relations)};
