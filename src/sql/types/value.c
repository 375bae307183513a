#include "sql/types/value.h"

#include "sql/types/scan.h"

Value value_copy(Arena *arena, TypeId type, Value value)
{
    if (value.is_null)
        return NULL_VALUE;
    if (type_representation(type) == AS_BYTES)
        value.bytes = bytes_copy(arena, value.bytes);
    else if (type == TYPE_NUMERIC)
        value.numeric = numeric_copy(arena, value.numeric);
    return value;
}

int value_compare(TypeId type, const Value *left, const Value *right)
{
    switch (type_representation(type)) {
    case AS_INTEGER:
        return THREE_WAY(left->integer, right->integer);
    case AS_FLOAT:
        return floating_compare(left->floating, right->floating);
    case AS_NUMERIC:
        return numeric_compare(left->numeric, right->numeric);
    case AS_BYTES:
        return bytes_compare(text_significant(type, left->bytes),
                             text_significant(type, right->bytes));
    case AS_INTERVAL:
        return interval_compare(left->interval, right->interval);
    }
    UNREACHABLE();
}

bool value_is_identical(TypeId type, const Value *left, const Value *right)
{
    if (left->is_null || right->is_null)
        return left->is_null == right->is_null;
    if (value_compare(type, left, right) != 0)
        return false;

    switch (type_representation(type)) {
    case AS_INTEGER:
        return true;
    case AS_FLOAT:
        return floating_to_bits(left->floating) == floating_to_bits(right->floating);
    case AS_NUMERIC:
        return left->numeric.scale == right->numeric.scale;
    case AS_BYTES:
        return left->bytes.size == right->bytes.size;
    case AS_INTERVAL:
        return left->interval.months == right->interval.months &&
               left->interval.days == right->interval.days;
    }
    UNREACHABLE();
}

static Error *boolean_parse(Arena *arena, Bytes text, int64_t *result)
{
    Bytes word = input_trimmed(text);
    if (word_is_among(word, "t tr tru true y ye yes on 1"))
        *result = true;
    else if (word_is_among(word, "f fa fal fals false n no of off 0"))
        *result = false;
    else
        return input_syntax_error(arena, TYPE_BOOLEAN, text);
    return NULL;
}

Error *value_parse(Arena *arena, Type type, Bytes text, Value *value)
{
    TRY(text_validate(arena, text));
    *value = (Value){0};
    switch (type.id) {
    case TYPE_BOOLEAN:
        return boolean_parse(arena, text, &value->integer);
    case TYPE_SMALLINT:
    case TYPE_INTEGER:
    case TYPE_BIGINT:
        return integer_parse(arena, type.id, text, &value->integer);
    case TYPE_NUMERIC:
        TRY(numeric_parse(arena, text, &value->numeric));
        return numeric_fit(arena, type, value->numeric, &value->numeric);
    case TYPE_REAL:
    case TYPE_DOUBLE:
        return floating_parse(arena, type.id, text, &value->floating);
    case TYPE_UNKNOWN:
    case TYPE_TEXT:
    case TYPE_VARCHAR:
    case TYPE_CHAR:
        return text_fit(arena, type, bytes_copy(arena, text), &value->bytes);
    case TYPE_DATE:
        return date_parse(arena, text, &value->integer);
    case TYPE_TIMESTAMP:
        return timestamp_parse(arena, text, &value->integer);
    case TYPE_INTERVAL:
        return interval_parse(arena, text, &value->interval);
    case TYPE_ID_COUNT:
        break;
    }
    UNREACHABLE();
}

static void format_held_as_integer(Buffer *out, TypeId type, int64_t integer)
{
    if (type == TYPE_BOOLEAN)
        buffer_append_byte(out, integer ? 't' : 'f');
    else if (type == TYPE_DATE)
        date_format(out, integer);
    else if (type == TYPE_TIMESTAMP)
        timestamp_format(out, integer);
    else
        integer_format(out, integer);
}

void value_format(Buffer *out, TypeId type, const Value *value)
{
    ASSERT(!value->is_null);
    switch (type_representation(type)) {
    case AS_INTEGER:
        format_held_as_integer(out, type, value->integer);
        break;
    case AS_FLOAT:
        floating_format(out, type, value->floating);
        break;
    case AS_NUMERIC:
        numeric_format(out, value->numeric);
        break;
    case AS_BYTES:
        buffer_append(out, value->bytes);
        break;
    case AS_INTERVAL:
        interval_format(out, value->interval);
        break;
    }
}

static bool is_finite_number(TypeId type, const Value *value)
{
    if (type_representation(type) == AS_FLOAT)
        return isfinite(value->floating);
    return type == TYPE_NUMERIC || types_are_comparable(type, TYPE_BIGINT);
}

void value_format_literal(Buffer *out, TypeId type, const Value *value)
{
    if (value->is_null) {
        buffer_append_text(out, "NULL");
    } else if (type == TYPE_BOOLEAN) {
        buffer_append_text(out, value->integer ? "true" : "false");
    } else if (is_finite_number(type, value)) {
        value_format(out, type, value);
    } else {
        Buffer text = {.arena = out->arena};
        value_format(&text, type, value);
        buffer_append_quoted(out, buffer_bytes(&text), '\'');
    }
}
