#include "server/session/session_calls.h"

#include <inttypes.h>

#include "server/session/census.h"
#include "server/session/execution.h"
#include "server/session/overseer.h"
#include "server/session/placement.h"
#include "sql/catalog/privileges.h"

/* Several fibers may be in a call at once, so each has its own. */
static Lookup *open_lookup(const Session *session, Arena *arena)
{
    ASSERT(session->transaction);
    return session_lookup(session, session->transaction, arena);
}

static Error *find_by_spelling(Lookup *lookup, Bytes spelling, FoundRelation *found,
                               TableName *name)
{
    TRY(relation_name_parse(lookup->arena, spelling, name));
    return require_relation(lookup, *name, found);
}

static Error *find_sequence(void *session, Arena *arena, Bytes spelling, uint32_t *sequence)
{
    TableName name;
    FoundRelation found = {0};
    TRY(find_by_spelling(open_lookup(session, arena), spelling, &found, &name));
    *sequence = found.object->id;
    return found.kind == OBJECT_SEQUENCE ? NULL
                                         : report_other_kind(arena, name.name, OBJECT_SEQUENCE);
}

/* SEQUENCE-8: any one of the privileges will do, and with none listed none is needed. */
static Error *open_sequence(const Session *session, Arena *arena, ObjectId id, Privileges any_of,
                            SequenceAccess *access)
{
    Lookup *lookup = open_lookup(session, arena);
    *access = (SequenceAccess){session->sequences, session->transaction, .arena = arena};
    TRY(lookup_reference(lookup, id, &access->sequence));
    return any_of ? check_any_privilege(lookup, access->sequence, any_of) : NULL;
}

static Error *check_may_change(const Session *session, SequenceAccess access, const char *function)
{
    if (!session->block.characteristics.is_read_only ||
        access.sequence->persistence == PERSISTENCE_TEMPORARY)
        return NULL;
    return error_new(access.arena, SQLSTATE_READ_ONLY_SQL_TRANSACTION,
                     "cannot execute %s() in a read-only transaction", function);
}

static Error *take_values(void *session, Arena *arena, uint32_t sequence, bool is_identity,
                          size_t count, int64_t *values)
{
    SequenceAccess access;
    TRY(open_sequence(session, arena, sequence,
                      is_identity ? 0 : PRIVILEGE_USAGE | PRIVILEGE_UPDATE, &access));
    TRY(check_may_change(session, access, "nextval"));
    return sequence_take(access, count, values);
}

static Error *current_value(void *context, Arena *arena, uint32_t sequence, int64_t *value)
{
    const Session *session = context;
    const Object *latest = NULL;
    if (sequence == NO_OBJECT) {
        sequence = sequence_memory_latest(session->sequences);
        if (sequence != NO_OBJECT)
            TRY(lookup_id(open_lookup(session, arena), sequence, &latest));
        if (!latest)
            return error_new(arena, SQLSTATE_OBJECT_NOT_IN_PREREQUISITE_STATE,
                             "lastval is not yet defined in this session");
    }
    SequenceAccess access;
    TRY(open_sequence(session, arena, sequence, PRIVILEGE_USAGE | PRIVILEGE_SELECT, &access));
    if (sequence_memory_current(session->sequences, sequence, value))
        return NULL;
    return error_new(arena, SQLSTATE_OBJECT_NOT_IN_PREREQUISITE_STATE,
                     "currval of sequence \"%s\" is not yet defined in this session",
                     access.sequence->name);
}

static Error *set_state(void *session, Arena *arena, uint32_t sequence, SequenceState state)
{
    SequenceAccess access;
    TRY(open_sequence(session, arena, sequence, PRIVILEGE_UPDATE, &access));
    TRY(check_may_change(session, access, "setval"));
    const SequenceDefinition *bounds = &access.sequence->sequence;
    if (state.last_value >= bounds->minimum && state.last_value <= bounds->maximum)
        return sequence_set(access, state);
    return error_new(arena, SQLSTATE_NUMERIC_VALUE_OUT_OF_RANGE,
                     "setval: value %" PRId64 " is out of bounds for sequence \"%s\" (%" PRId64
                     "..%" PRId64 ")",
                     state.last_value, access.sequence->name, bounds->minimum, bounds->maximum);
}

static Error *read_state(void *session, Arena *arena, uint32_t sequence, SequenceState *state)
{
    SequenceAccess access;
    TRY(open_sequence(session, arena, sequence, 0, &access));
    return sequence_read(access, state);
}

static Error *name_owned_sequence(void *session, Arena *arena, Bytes table, Bytes column_name,
                                  const char **name)
{
    Lookup *lookup = open_lookup(session, arena);
    TableName table_name;
    FoundRelation found = {0};
    const Object *schema = NULL;
    ObjectList sequences = {0};
    TRY(find_by_spelling(lookup, table, &found, &table_name));
    const ColumnDescriptor *column =
        object_find_column(found.object, bytes_to_text(arena, column_name));
    if (!column || found.index)
        return error_new(arena, SQLSTATE_UNDEFINED_COLUMN,
                         "column \"%.*s\" of relation \"%s\" does not exist",
                         BYTES_ARGUMENTS(column_name), table_name.name);
    TRY(lookup_reference(lookup, found.object->parent, &schema));
    TRY(find_owned_sequences(lookup, found.object->id, &sequences));
    EACH(sequence, sequences) {
        if ((*sequence)->sequence.column != column->id)
            continue;
        Buffer text = {.arena = arena};
        qualifier_format(&text, schema->name);
        identifier_format(&text, (*sequence)->name);
        *name = buffer_text(&text);
    }
    return NULL;
}

static Error *name_own(void *session, Arena *arena, const char *which, const char **name)
{
    return find_session_name(open_lookup(session, arena), which, name);
}

static Error *find_own_process(void *session, int64_t *process)
{
    *process = ((const Session *)session)->activity.client.process;
    return NULL;
}

static Error *send_signal(void *session, Arena *arena, SessionSignal signal, bool *has_worked)
{
    return census_signal(session, open_lookup(session, arena), signal, has_worked);
}

/* PLACE-4 */
static Error *scatter_table(void *session, Arena *arena, Bytes spelling, int64_t piece_count,
                            int64_t *index_count)
{
    Lookup *lookup = open_lookup(session, arena);
    TableName name;
    FoundRelation found = {0};
    TRY(check_attribute(lookup, ROLE_SUPERUSER, "must be superuser to place ranges"));
    TRY(find_by_spelling(lookup, spelling, &found, &name));
    if (found.kind != OBJECT_TABLE)
        return report_other_kind(arena, name.name, OBJECT_TABLE);
    return placement_spread(session, arena, found.object->id, piece_count, index_count);
}

static Error *give_order(void *session, Arena *arena, ClusterOrder order, int64_t *answer)
{
    return overseer_give_order(session, open_lookup(session, arena), order, answer);
}

static Error *sleep_for(void *session, Arena *arena, int64_t duration_us)
{
    Runtime *runtime = ((const Session *)session)->services->runtime;
    fiber_sleep_interruptibly(runtime, duration_us * MICROSECONDS);
    return fiber_check_interruption(runtime, arena);
}

/* PLACE-6 */
static Error *order_range(void *session, Arena *arena, RangeOrder order)
{
    Lookup *lookup = open_lookup(session, arena);
    TableName name;
    FoundRelation found = {0};
    TRY(check_attribute(lookup, ROLE_SUPERUSER, "must be superuser to place ranges"));
    TRY(find_by_spelling(lookup, order.index, &found, &name));
    if (found.kind != OBJECT_TABLE && found.kind != OBJECT_INDEX)
        return report_other_kind(arena, name.name, OBJECT_TABLE);
    const TableDescriptor *table = found.object->table;
    const IndexDescriptor *index = found.kind == OBJECT_INDEX ? table_find_index(table, name.name)
                                                              : table_primary_index(table);
    return placement_obey(session, arena, table, index, order);
}

SessionCalls session_calls_of(Session *session)
{
    return (SessionCalls){find_sequence,
                          take_values,
                          current_value,
                          set_state,
                          read_state,
                          name_owned_sequence,
                          name_own,
                          .find_own_process = find_own_process,
                          .send_signal = send_signal,
                          .scatter_table = scatter_table,
                          .give_order = give_order,
                          .sleep = sleep_for,
                          .order_range = order_range,
                          .session = session};
}
