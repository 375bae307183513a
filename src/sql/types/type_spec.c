/* Types and orderings as protobuf messages. */
#include "runtime/message.h"
#include "sql/types/encoding.h"

TypeSpec *type_to_spec(Arena *arena, Type type)
{
    TypeSpec *spec = NEW_MESSAGE(arena, type_spec);
    spec->id = type.id;
    spec->length = type.length;
    spec->scale = type.scale;
    return spec;
}

static bool type_exists(const TypeSpec *spec)
{
    if (spec->id >= TYPE_ID_COUNT || spec->length < 0)
        return false;
    if (spec->length == 0)
        return spec->scale == 0;

    TypeId id = type_scalar(type_of((TypeId)spec->id)).id;
    if (type_has_seconds(id))
        return spec->length < (id == TYPE_INTERVAL ? QUALIFIER_END : QUALIFIER_NONE + 1) &&
               spec->scale >= 0 && spec->scale <= TIME_MAX_SCALE;
    if (id == TYPE_NUMERIC)
        return spec->length <= NUMERIC_MAX_PRECISION && spec->scale >= -NUMERIC_MAX_PRECISION &&
               spec->scale <= NUMERIC_MAX_PRECISION;
    return type_takes_modifiers(id) && spec->length <= TEXT_MAX_DECLARED_LENGTH && spec->scale == 0;
}

static Error *no_such_type(Arena *arena)
{
    return error_new(arena, SQLSTATE_PROTOCOL_VIOLATION,
                     "a message names a type that does not exist");
}

Error *type_from_spec(Arena *arena, const TypeSpec *spec, Type *type)
{
    if (!spec || !type_exists(spec))
        return no_such_type(arena);
    *type = (Type){(TypeId)spec->id, spec->length, spec->scale};
    return NULL;
}

Error *type_ids_from_spec(Arena *arena, const uint32_t *ids, size_t count, TypeIdList *types)
{
    *types = (TypeIdList){NEW_ARRAY(arena, TypeId, count), count, count};
    for (size_t i = 0; i < count; i++) {
        if (ids[i] >= TYPE_ID_COUNT)
            return no_such_type(arena);
        types->items[i] = (TypeId)ids[i];
    }
    return NULL;
}

SortKeySpec **ordering_to_spec(Arena *arena, Ordering ordering)
{
    SortKeySpec **keys = NEW_ARRAY(arena, SortKeySpec *, ordering.count);
    for (size_t i = 0; i < ordering.count; i++) {
        keys[i] = NEW_MESSAGE(arena, sort_key_spec);
        keys[i]->column = ordering.items[i].column;
        keys[i]->descending = ordering.items[i].descending;
        keys[i]->nulls_first = ordering.items[i].nulls_first;
    }
    return keys;
}

Ordering ordering_from_spec(Arena *arena, SortKeySpec *const *keys, size_t count)
{
    Ordering ordering = {NEW_ARRAY(arena, SortKey, count), count, count};
    for (size_t i = 0; i < count; i++)
        ordering.items[i] = (SortKey){keys[i]->column, keys[i]->descending, keys[i]->nulls_first};
    return ordering;
}
