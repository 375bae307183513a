/* Descriptors to and from their stored form (CATALOG-2). */
#include "runtime/message.h"
#include "sql/catalog/object.h"

static SourceSpec *source_to_spec(Arena *arena, const ViewSource *source)
{
    SourceSpec *spec = NEW_MESSAGE(arena, source_spec);
    spec->schema = (char *)source->schema;
    spec->name = (char *)source->name;
    spec->is_qualified = source->is_qualified;
    spec->id = source->id;
    spec->relies_on_primary_key = source->relies_on_primary_key;
    EACH(column, source->columns) {
        SourceColumnSpec *column_spec = NEW_MESSAGE(arena, source_column_spec);
        column_spec->id = column->id;
        column_spec->name = (char *)column->name;
        column_spec->is_used = column->is_used;
        MESSAGE_APPEND(arena, spec, columns, column_spec);
    }
    return spec;
}

static ViewSource source_from_spec(Arena *arena, const SourceSpec *spec)
{
    ViewSource source = {spec->schema, spec->name, spec->is_qualified, spec->id,
                         .relies_on_primary_key = spec->relies_on_primary_key};
    for (size_t i = 0; i < spec->n_columns; i++) {
        const SourceColumnSpec *column = spec->columns[i];
        APPEND(arena, &source.columns, {column->id, column->name, column->is_used});
    }
    return source;
}

static void encode_view(Arena *arena, const ViewDefinition *view, ObjectSpec *spec)
{
    spec->query = (char *)view->query;
    EACH(column, view->columns)
        MESSAGE_APPEND(arena, spec, view_columns, column_to_spec(arena, column));
    EACH(source, view->sources)
        MESSAGE_APPEND(arena, spec, sources, source_to_spec(arena, source));
}

static bool decode_view(Arena *arena, const ObjectSpec *spec, ViewDefinition *view)
{
    view->query = spec->query;
    for (size_t i = 0; i < spec->n_sources; i++)
        APPEND(arena, &view->sources, source_from_spec(arena, spec->sources[i]));
    for (size_t i = 0; i < spec->n_view_columns; i++) {
        ColumnDescriptor column;
        if (!column_from_spec(arena, spec->view_columns[i], &column))
            return false;
        APPEND(arena, &view->columns, column);
    }
    return true;
}

static SequenceSpec *sequence_to_spec(Arena *arena, const SequenceDefinition *sequence)
{
    SequenceSpec *spec = NEW_MESSAGE(arena, sequence_spec);
    spec->type = sequence->type;
    spec->increment = sequence->increment;
    spec->minimum = sequence->minimum;
    spec->maximum = sequence->maximum;
    spec->start = sequence->start;
    spec->cache = sequence->cache;
    spec->cycles = sequence->cycles;
    spec->state_id = sequence->state_id;
    spec->first = sequence->first;
    spec->table = sequence->table;
    spec->column = sequence->column;
    spec->is_identity = sequence->is_identity;
    return spec;
}

static bool decode_sequence(const SequenceSpec *spec, SequenceDefinition *sequence)
{
    *sequence = (SequenceDefinition){
        .type = spec->type,
        .increment = spec->increment,
        .minimum = spec->minimum,
        .maximum = spec->maximum,
        .start = spec->start,
        .cache = spec->cache,
        .cycles = spec->cycles,
        .state_id = spec->state_id,
        .first = spec->first,
        .table = spec->table,
        .column = spec->column,
        .is_identity = spec->is_identity,
    };
    return spec->type >= TYPE_SMALLINT && spec->type <= TYPE_BIGINT && spec->increment != 0 &&
           spec->cache > 0;
}

Bytes object_encode(Arena *arena, const Object *object)
{
    ObjectSpec *spec = NEW_MESSAGE(arena, object_spec);
    spec->kind = object->kind;
    spec->id = object->id;
    spec->version = object->version;
    spec->parent = object->parent;
    spec->name = (char *)object->name;
    spec->owner = object->owner;
    spec->persistence = object->persistence;
    spec->on_commit = object->on_commit;
    spec->attributes = object->attributes;
    spec->comment = comment_to_spec(object->comment);
    if (object->verifier)
        spec->verifier = (char *)object->verifier;
    EACH(grant, object->grants) {
        GrantSpec *grant_spec = NEW_MESSAGE(arena, grant_spec);
        grant_spec->grantee = grant->grantee;
        grant_spec->grantor = grant->grantor;
        grant_spec->privileges = grant->privileges;
        grant_spec->grantable = grant->grantable;
        MESSAGE_APPEND(arena, spec, grants, grant_spec);
    }
    EACH(membership, object->memberships) {
        MembershipSpec *membership_spec = NEW_MESSAGE(arena, membership_spec);
        membership_spec->group = membership->group;
        membership_spec->is_admin = membership->is_admin;
        MESSAGE_APPEND(arena, spec, memberships, membership_spec);
    }
    if (object->kind == OBJECT_TABLE)
        spec->table = table_to_spec(arena, object->table);
    if (object->kind == OBJECT_VIEW)
        encode_view(arena, &object->view, spec);
    if (object->kind == OBJECT_SEQUENCE)
        spec->sequence = sequence_to_spec(arena, &object->sequence);
    return message_pack(arena, &spec->base);
}

static bool decode_object(Arena *arena, const ObjectSpec *spec, Object *object)
{
    *object = (Object){spec->kind,
                       spec->id,
                       spec->version,
                       spec->parent,
                       spec->name,
                       spec->owner,
                       .persistence = spec->persistence,
                       .on_commit = spec->on_commit,
                       .attributes = spec->attributes,
                       .comment = comment_from_spec(spec->comment),
                       .verifier = spec->verifier[0] ? spec->verifier : NULL};
    for (size_t i = 0; i < spec->n_grants; i++) {
        const GrantSpec *grant = spec->grants[i];
        APPEND(arena, &object->grants,
               {grant->grantee, grant->grantor, grant->privileges, grant->grantable});
    }
    for (size_t i = 0; i < spec->n_memberships; i++)
        APPEND(arena, &object->memberships,
               {spec->memberships[i]->group, spec->memberships[i]->is_admin});
    if (spec->kind == OBJECT_TABLE)
        return spec->table && !table_from_spec(arena, spec->table, &object->table);
    if (spec->kind == OBJECT_VIEW)
        return decode_view(arena, spec, &object->view);
    if (spec->kind == OBJECT_SEQUENCE)
        return spec->sequence && decode_sequence(spec->sequence, &object->sequence);
    return spec->kind < OBJECT_INDEX && spec->id != NO_OBJECT;
}

Error *object_decode(Arena *arena, Bytes stored, const Object **object)
{
    const ObjectSpec *spec = message_unpack(arena, &object_spec__descriptor, stored);
    Object *decoded = NEW(arena, Object);
    if (!spec || !decode_object(arena, spec, decoded))
        return error_new(arena, SQLSTATE_DATA_CORRUPTED, "a stored descriptor is malformed");
    *object = decoded;
    return NULL;
}
