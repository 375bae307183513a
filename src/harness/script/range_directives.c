#include "harness/script/range_directives.h"

#include <inttypes.h>
#include <string.h>

#include "harness/script/driver.h"
#include "harness/script/growth_directive.h"
#include "harness/script/range_listing.h"
#include "harness/script/retry.h"
#include "harness/script/words.h"

typedef struct ChangeDirective {
    BytesList values; /* of the first key columns, or none for the start of the index */
    NodeId destination;
    const EventPattern *at;
} ChangeDirective;

struct RangeChange {
    const Record *record;
    Bytes key;
    Client *client;
};

/* Carries a look-up into a session. */
typedef struct IndexSearch {
    const char *name;
    IndexKeys *keys;
} IndexSearch;

Error *layout_read(Arena *arena, Script *script, Bytes rest, Record *record)
{
    Arguments arguments;
    TRY(arguments_read(arena, script, rest, "split nodes gateway", &arguments));
    TRY(arguments_expect_words(&arguments, 1, "layout NAME split=(KEY, ...) nodes=(NODE, ...)"));

    Layout *layout = NEW(arena, Layout);
    record->details = layout;
    record->subject = arguments_relation_name(&arguments);
    *layout = (Layout){record->subject, .splits = argument_values(&arguments, "split")};
    TRY(argument_nodes(&arguments, "nodes", &layout->nodes));
    if (layout->nodes.count != layout->splits.count + 1)
        return MALFORMED(arena, "nodes= must name a node for each piece: %zu, not %zu",
                         layout->splits.count + 1, layout->nodes.count);
    return argument_node(&arguments, "gateway", &record->gateway);
}

Error *layout_perform(Driver *driver, Arena *arena, const Record *record, Outcome *outcome)
{
    (void)outcome;
    TRY(driver_await_applicants(driver, arena));
    return scatterer_apply_layout(driver->scatterer, arena, record);
}

static Error *search_index(Gateway gateway, Arena *arena, const void *argument, Outcome *outcome)
{
    (void)outcome;
    const IndexSearch *search = argument;
    return placement_find(gateway.session, arena, search->name, search->keys);
}

static Error *find_index(Driver *driver, Arena *arena, const Record *record, const char *name,
                         IndexKeys *keys)
{
    IndexSearch search = {name, keys};
    Chore chore = {search_index, &search, record->label, .record = record};
    return retry_chore(driver->cluster, arena, chore).error;
}

/* `name` is NAME or NAME:KEY. */
static Error *find_range(Driver *driver, Arena *arena, const Record *record, Bytes name,
                         uint64_t *id)
{
    IndexKeys index;
    Bytes value = name;
    TRY(find_index(driver, arena, record, bytes_to_text(arena, take_until(&value, ':')), &index));
    Bytes key = index.span.start;
    if (value.size > 0)
        TRY(index_keys_encode(arena, &index, (BytesList){.items = &value, .count = 1}, &key));

    uint64_t generation = 0;
    ClusterReport report = cluster_report(driver->cluster, arena);
    EACH(replicas, report)
        EACH(replica, *replicas) {
            if (span_contains(replica->span, key) && replica->generation >= generation) {
                generation = replica->generation;
                *id = replica->range_id;
            }
        }
    return NULL;
}

/* TEST-80 */
Error *event_name_ranges(Driver *driver, Arena *arena, const Record *record,
                         const EventPattern **pattern)
{
    for (size_t i = 0; *pattern && i < (*pattern)->field_count; i++) {
        FieldPattern field = (*pattern)->fields[i];
        uint64_t id = 0;
        if (strcmp(field.name, "range") != 0 || word_to_number(bytes_of_text(field.value), &id))
            continue;
        TRY(find_range(driver, arena, record, bytes_of_text(field.value), &id));
        EventPattern *named = arena_copy(driver->arena, *pattern, sizeof *named);
        FieldPattern *fields =
            arena_copy(driver->arena, named->fields, named->field_count * sizeof *fields);
        fields[i].value = arena_format(driver->arena, "%" PRIu64, id);
        named->fields = fields;
        *pattern = named;
    }
    return NULL;
}

Error *range_change_read(Arena *arena, Script *script, Bytes rest, Record *record)
{
    bool is_move = record->type->variant == RANGE_MOVE;
    const char *form = is_move ? "move NAME [key=KEY] to=NODE"
                               : arena_format(arena, "%s NAME key=KEY", record->type->name);
    Arguments arguments;
    TRY(arguments_read(arena, script, rest, is_move ? "key to at" : "key at", &arguments));
    TRY(arguments_expect_words(&arguments, 1, form));
    if (!argument_is_given(&arguments, is_move ? "to" : "key"))
        return MALFORMED(arena, "expected \"%s\"", form);

    ChangeDirective *directive = NEW(arena, ChangeDirective);
    record->details = directive;
    record->subject = arguments_relation_name(&arguments);
    directive->values = argument_values(&arguments, "key");
    if (argument_is_given(&arguments, "key") && directive->values.count == 0)
        return MALFORMED(arena, "key= needs a value");
    TRY(argument_node(&arguments, "to", &directive->destination));
    return argument_event(&arguments, "at", &directive->at);
}

static Error *change_range(Gateway gateway, Arena *arena, const void *argument, Outcome *outcome)
{
    (void)outcome;
    const RangeChange *change = argument;
    const ChangeDirective *directive = change->record->details;
    Kv *kv = node_kv(gateway.node);
    switch ((RangeChangeKind)change->record->type->variant) {
    case RANGE_SPLIT:
        return kv_split(kv, arena, change->key);
    case RANGE_MERGE:
        return kv_merge(kv, arena, change->key);
    case RANGE_MOVE:
        return kv_move(kv, arena, change->key, directive->destination);
    }
    UNREACHABLE();
}

static void set_off(Driver *driver, const void *details)
{
    RangeChange *change = arena_copy(driver->arena, details, sizeof *change);
    Login login = {.gateway = cluster_gateway_from(driver->cluster, 1, 0)};
    change->client = client_open(driver->cluster, driver->arena, login);
    client_start_task(change->client, driver->arena, change->record->label, change_range, change);
    APPEND(driver->arena, &driver->range_changes, change);
}

/* TEST-54 */
Error *range_change_perform(Driver *driver, Arena *arena, const Record *record, Outcome *outcome)
{
    (void)outcome;
    const ChangeDirective *directive = record->details;
    IndexKeys index;
    if (directive->destination && !directive->at)
        TRY(driver_await_applicants(driver, arena));
    TRY(driver_set_stage(driver, arena, record));
    TRY(find_index(driver, arena, record, record->subject, &index));

    Bytes key = {0};
    TRY(index_keys_encode(arena, &index, directive->values, &key));
    RangeChange *change = NEW(driver->arena, RangeChange);
    *change = (RangeChange){record, .key = bytes_copy(driver->arena, key)};
    TRY(driver_act_at(driver, arena, record, directive->at, set_off, change));
    return directive->at ? NULL : range_changes_finish(driver, arena);
}

static Error *finish_change(Driver *driver, Arena *arena, const RangeChange *change)
{
    Error *error = client_await(change->client, arena).error;
    client_close(change->client);
    if (error_is_transient(error)) {
        Chore chore = {change_range, change, ~change->record->label, .record = change->record};
        error = retry_chore(driver->cluster, arena, chore).error;
    }
    if (!error || !((const ChangeDirective *)change->record->details)->at)
        return error;
    return error_new(arena, SQLSTATE_INTERNAL_ERROR, "the %s of line %zu failed, %s: %s",
                     change->record->type->name, change->record->line, error->sqlstate,
                     error->message);
}

/* One change can set off another. */
Error *range_changes_finish(Driver *driver, Arena *arena)
{
    while (driver->range_changes.count > 0)
        TRY(finish_change(driver, arena,
                          driver->range_changes.items[--driver->range_changes.count]));
    return NULL;
}

Error *ranges_read(Arena *arena, Script *script, Bytes rest, Record *record)
{
    Arguments arguments;
    TRY(arguments_read(arena, script, rest, "show", &arguments));
    TRY(arguments_expect_words(&arguments, 1, "ranges NAME"));
    record->subject = arguments_relation_name(&arguments);
    record->expectation.kind = EXPECT_OUTPUT;

    IndexList *facts = NEW(arena, IndexList);
    record->details = facts;
    BytesList names = argument_is_given(&arguments, "show")
                          ? argument_values(&arguments, "show")
                          : split_words(arena, bytes_of_text("leaseholder replicas"));
    EACH(name, names) {
        size_t fact = word_position(*name, range_fact_names);
        if (fact == range_fact_names.count)
            return MALFORMED(arena, "show= takes %s, not \"%.*s\"",
                             names_as_choice(arena, range_fact_names), BYTES_ARGUMENTS(*name));
        APPEND(arena, facts, (uint32_t)fact);
    }
    return NULL;
}

/* TEST-57 */
Error *ranges_perform(Driver *driver, Arena *arena, const Record *record, Outcome *outcome)
{
    IndexKeys index;
    TRY(driver_scatter(driver, arena, record));
    TRY(find_index(driver, arena, record, record->subject, &index));
    TRY(driver_settle(driver, arena));
    outcome->output = range_listing(arena, cluster_report(driver->cluster, arena), &index,
                                    *(const IndexList *)record->details);
    return NULL;
}
