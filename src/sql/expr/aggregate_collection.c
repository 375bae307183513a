/* Aggregates that keep every value (AGG-6). */
#include "sql/expr/aggregate_method.h"
#include "sql/types/array.h"

typedef struct Joined {
    int64_t count;
    Buffer text;
} Joined;

static Error *add_string(const Fold *fold, void *state, const Vector *arguments, size_t row)
{
    Joined *joined = state;
    joined->text.arena = fold->arena;
    if (joined->count++ > 0 && !arguments[1].nulls[row])
        buffer_append(&joined->text, arguments[1].strings[row]);
    buffer_append(&joined->text, arguments[0].strings[row]);
    if (joined->text.size > VALUE_MAX_BYTES)
        return error_new(fold->arena, SQLSTATE_PROGRAM_LIMIT_EXCEEDED,
                         "the result of string_agg is longer than %d bytes", VALUE_MAX_BYTES);
    return NULL;
}

static Error *finish_string(const Fold *fold, const void *state, Value *result)
{
    (void)fold;
    result->bytes = buffer_bytes(&((const Joined *)state)->text);
    return NULL;
}

static const AggregateMethod joining = {
    .state_size = sizeof(Joined),
    .nullable_count = 1,
    .add = add_string,
    .finish = finish_string,
};

typedef struct Listed {
    int64_t count;
    ArrayBuilder array;
} Listed;

static Error *add_element(const Fold *fold, void *state, const Vector *arguments, size_t row)
{
    Listed *listed = state;
    if (type_is_array(arguments->type))
        return array_refuse_dimensions(fold->arena);
    if (listed->count++ == 0)
        listed->array = array_builder_create(fold->arena, arguments->type);
    return array_builder_append(&listed->array, vector_get(arguments, row));
}

static Error *finish_array(const Fold *fold, const void *state, Value *result)
{
    ArrayBuilder array = ((const Listed *)state)->array;
    array.elements.arena = fold->arena; /* where the copy goes */
    result->bytes = array_builder_finish(&array);
    return NULL;
}

static const AggregateMethod listing = {
    .state_size = sizeof(Listed),
    .nullable_count = 1,
    .add = add_element,
    .finish = finish_array,
};

const AggregateOverload collection_overloads[] = {
    OF_TWO(STRING_AGG, TEXT, TEXT, TEXT, joining),
    OF_TWO(STRING_AGG, BYTEA, BYTEA, BYTEA, joining),
    OF_ONE(ARRAY_AGG, ANYNONARRAY, ANYARRAY, listing),
    OF_ONE(ARRAY_AGG, ANYARRAY, ANYARRAY, listing),
    {0},
};
