#include "server/session/temporary.h"

#include "server/session/block.h"
#include "server/session/command.h"
#include "server/session/definition.h"
#include "server/session/portal.h"
#include "sql/catalog/keys.h"

static Error *drop(const Execution *execution, Lookup *lookup, ObjectList objects)
{
    CatalogChangeList changes = {0};
    TRY(bind_forced_drop(lookup, objects, &changes));
    return definition_apply(execution, changes);
}

static Bytes claim_key(const Execution *execution, ObjectId schema)
{
    Buffer key = {.arena = execution->arena};
    buffer_append(&key, key_for_id(execution->arena, KEY_SPACE_TEMPORARY,
                                   runtime_node(execution->services->runtime)));
    buffer_append_big_endian(&key, schema, sizeof schema);
    return buffer_bytes(&key);
}

static Bytes claim_value(const Execution *execution)
{
    Buffer value = {.arena = execution->arena};
    buffer_append_big_endian(&value, runtime_run_number(execution->services->runtime),
                             sizeof(uint32_t));
    return buffer_bytes(&value);
}

Error *temporary_adopt_schema(const Execution *execution, ObjectId schema)
{
    KeyValue claim = {claim_key(execution, schema), claim_value(execution)};
    block_set_temporary_schema(execution->session, schema);
    return transaction_put(execution->transaction, execution->arena,
                           (KeyValueList){.items = &claim, .count = 1});
}

static Error *drop_schema(const Execution *execution, Lookup *lookup, const Object *schema)
{
    Bytes key = claim_key(execution, schema->id);
    TRY(drop(execution, lookup, (ObjectList){.items = &schema, .count = 1}));
    return transaction_delete(execution->transaction, execution->arena,
                              (BytesList){.items = &key, .count = 1});
}

/* TEMP-3 */
Error *temporary_discard(const Execution *execution)
{
    if (execution->session->block.settings.identity.temporary_schema == NO_OBJECT)
        return NULL;
    Execution entered = *execution;
    const Object *schema = NULL;
    TRY(block_enter(&entered, false));
    Lookup *lookup = execution_lookup(&entered);
    TRY(lookup_temporary_schema(lookup, &schema));
    if (!schema)
        return NULL;
    if (execution->is_alone)
        return drop_schema(&entered, lookup, schema);
    /* A later statement would make another schema, and a rollback then lose this one. */
    ObjectList contents = {0};
    TRY(lookup_dependents(lookup, schema->id, &contents));
    return contents.count > 0 ? drop(&entered, lookup, contents) : NULL;
}

static Error *drop_temporary(Execution *execution, void *context)
{
    (void)context;
    return temporary_discard(execution);
}

/* TEMP-5 */
void session_disconnect(Session *session)
{
    Runtime *runtime = session->services->runtime;
    block_roll_back(session);
    if (session->block.settings.identity.temporary_schema != NO_OBJECT) {
        Interruption *interruption = fiber_swap_interruption(runtime, NULL);
        session->block.settings.statement_timeout = 0;
        command_run_one(session, session->arena,
                        (Command){"DISCARD TEMP", ACCESS_NONE, .work = drop_temporary},
                        &(StatementResult){0});
        fiber_swap_interruption(runtime, interruption);
    }
    session_close(session);
}

static Error *find_stale_claims(const Execution *execution, BytesList *keys)
{
    enum {
        PAGE_ROWS = 256
    };
    Arena *arena = execution->arena;
    NodeId node = runtime_node(execution->services->runtime);
    Span span = {key_for_id(arena, KEY_SPACE_TEMPORARY, node),
                 key_for_id(arena, KEY_SPACE_TEMPORARY, node + 1)};
    Bytes current = claim_value(execution);

    /* No session adds a stale claim, and the current ones need not cause a conflict. */
    Scan *scan = transaction_scan(transaction_untracked(execution->transaction, arena), arena,
                                  (SpanList){.items = &span, .count = 1});
    KeyValueList page = {0};
    do {
        TRY(scan_next_page(scan, arena, PAGE_ROWS, &page));
        EACH(claim, page) {
            if (!bytes_equal(claim->value, current))
                APPEND(arena, keys, claim->key);
        }
    } while (page.count > 0);
    return NULL;
}

/* TEMP-6 */
static Error *drop_leftovers(Execution *execution, void *unused)
{
    (void)unused;
    BytesList keys = {0};
    TRY(find_stale_claims(execution, &keys));
    if (keys.count == 0)
        return NULL;
    Lookup *lookup = execution_lookup(execution);
    ObjectList schemas = {0};
    EACH(key, keys) {
        const Object *schema = NULL;
        ObjectId id = (ObjectId)big_endian_read(key->data + key->size - sizeof id, sizeof id);
        TRY(lookup_id(lookup, id, &schema));
        if (schema) /* or else it went with its database */
            APPEND(execution->arena, &schemas, schema);
    }
    TRY(drop(execution, lookup, schemas));
    return transaction_delete(execution->transaction, execution->arena, keys);
}

Error *session_drop_leftovers(Session *session, Arena *arena)
{
    return session_transact(session, arena, drop_leftovers, NULL);
}

static Error *delete_rows(const Execution *execution, Lookup *lookup, const TableDescriptor *table)
{
    EACH(id, table->referrers) {
        const Object *referrer = NULL;
        TRY(lookup_reference(lookup, *id, &referrer));
        if (referrer->on_commit != ON_COMMIT_DELETE_ROWS)
            return error_new(execution->arena, SQLSTATE_FEATURE_NOT_SUPPORTED,
                             "unsupported ON COMMIT and foreign key combination");
    }
    return transaction_delete_span(execution->transaction, execution->arena,
                                   table_span(execution->arena, table));
}

void temporary_note_changes(Session *session, CatalogChangeList changes)
{
    Block *block = &session->block;
    EACH(change, changes) {
        if (!change->after || change->after->on_commit == ON_COMMIT_PRESERVE_ROWS)
            continue;
        block->settings.has_commit_actions = true;
        block->settings_after_commit.has_commit_actions = true;
        block->settings_after_rollback.has_commit_actions = true;
    }
}

/* TEMP-4. The flag spares most sessions a read of all their temporary tables at each commit. */
Error *temporary_before_commit(const Execution *execution)
{
    const Settings *settings = &execution->session->block.settings;
    ObjectId schema = settings->identity.temporary_schema;
    if (!settings->has_commit_actions || schema == NO_OBJECT ||
        !transaction_has_written(execution->transaction))
        return NULL;
    transaction_next_statement(execution->transaction);
    Lookup *lookup = execution_lookup(execution);
    ObjectList relations = {0};
    ObjectList dropped = {0};
    TRY(lookup_dependents(lookup, schema, &relations));
    EACH(relation, relations) {
        if ((*relation)->on_commit == ON_COMMIT_DELETE_ROWS)
            TRY(delete_rows(execution, lookup, (*relation)->table));
        if ((*relation)->on_commit == ON_COMMIT_DROP)
            APPEND(execution->arena, &dropped, *relation);
    }
    return dropped.count > 0 ? drop(execution, lookup, dropped) : NULL;
}
