/* Values from text and as text: each type's input and output functions. */
#include <float.h>

#include "sql/types/array.h"
#include "sql/types/catalog_types.h"
#include "sql/types/scan.h"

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

static Error *catalog_input(Arena *arena, TypeId type, Bytes text, Value *value)
{
    switch (type) {
    case TYPE_OID:
    case TYPE_XID:
        return oid_parse(arena, type, text, &value->integer);
    case TYPE_REGTYPE:
        return regtype_parse(arena, text, &value->integer);
    case TYPE_NAME:
        value->bytes = bytes_copy(arena, name_fit(text));
        return NULL;
    case TYPE_QUOTED_CHAR:
        value->bytes = bytes_copy(arena, quoted_char_parse(arena, text));
        return NULL;
    default:
        if (type_is_reference(type))
            return reference_parse(arena, type, text, &value->bytes);
        return error_unsupported(arena, "input of type %s", type_name(type));
    }
}

static Error *scalar_input(Arena *arena, const Conventions *conventions, int64_t now, Type type,
                           Bytes text, Value *value)
{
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
    case TYPE_DATE:
    case TYPE_TIME:
    case TYPE_TIMESTAMP:
    case TYPE_TIMESTAMPTZ:
        return datetime_parse(arena, conventions, now, type, text, &value->integer);
    case TYPE_INTERVAL:
        return interval_parse(arena, conventions, type, text, &value->interval);
    case TYPE_BYTEA:
        return bytea_parse(arena, text, &value->bytes);
    case TYPE_UUID:
        return uuid_parse(arena, text, &value->bytes);
    default:
        if (type.id >= TYPE_OID)
            return catalog_input(arena, type.id, text, value);
        return text_fit(arena, type, bytes_copy(arena, text), &value->bytes);
    }
}

static BytesList split_at_spaces(Arena *arena, Bytes text)
{
    BytesList words = {0};
    for (scan_spaces(&text); text.size > 0; scan_spaces(&text)) {
        Bytes word = {text.data, 0};
        while (word.size < text.size && !is_space(text.data[word.size]))
            word.size++;
        APPEND(arena, &words, word);
        text = (Bytes){text.data + word.size, text.size - word.size};
    }
    return words;
}

static Error *array_input(Arena *arena, const Conventions *conventions, int64_t now, Type type,
                          Bytes text, Bytes *array)
{
    Type element_type = type_scalar(type);
    BytesList items = {0};
    if (type_is_vector(type.id))
        items = split_at_spaces(arena, text);
    else
        TRY(array_split_text(arena, text, &items));
    ArrayBuilder builder = array_builder_create(arena, element_type.id);
    EACH(item, items) {
        Value element = {.is_null = !item->data};
        if (!element.is_null)
            TRY(scalar_input(arena, conventions, now, element_type, *item, &element));
        TRY(array_builder_append(&builder, element));
    }
    *array = array_builder_finish(&builder);
    return NULL;
}

Error *value_input(Arena *arena, const Conventions *conventions, int64_t now, Type type, Bytes text,
                   Value *value)
{
    TRY(text_validate(arena, text));
    *value = (Value){0};
    if (type_is_array(type.id) && type.id != TYPE_ARRAY_ENTRY)
        return array_input(arena, conventions, now, type, text, &value->bytes);
    return scalar_input(arena, conventions, now, type, text, value);
}

bool input_reads_clock(TypeId type, Bytes text)
{
    while (type_category(type_scalar(type_of(type)).id) == CATEGORY_DATETIME && text.size > 0) {
        Bytes word = scan_letters(&text);
        if (word_is_among(word, "now today tomorrow yesterday"))
            return true;
        if (word.size == 0)
            text = (Bytes){text.data + 1, text.size - 1};
    }
    return false;
}

Error *value_parse(Arena *arena, Type type, Bytes text, Value *value)
{
    return value_input(arena, &default_conventions, 0, type, text, value);
}

/* With no extra digits a float is rounded to those that are sure, and may not read back. */
static void floating_output(Buffer *out, const Conventions *conventions, TypeId type,
                            double floating)
{
    int digits =
        (type == TYPE_REAL ? FLT_DIG : DBL_DIG) + conventions_extra_float_digits(conventions);
    if (conventions_extra_float_digits(conventions) > 0 || !isfinite(floating))
        floating_format(out, type, floating);
    else
        buffer_format(out, "%.*g", MAX(digits, 1), floating);
}

static void array_output(Buffer *out, const Conventions *conventions, TypeId element_type,
                         Bytes array)
{
    Buffer item = {.arena = out->arena};
    buffer_append_byte(out, '{');
    for (size_t i = 0; i < array_count(array); i++) {
        if (i > 0)
            buffer_append_byte(out, ',');
        Value element = array_get(element_type, array, i);
        if (element.is_null) {
            buffer_append_text(out, "NULL");
            continue;
        }
        item.size = 0;
        value_output(&item, conventions, element_type, &element);
        array_quote_item(out, buffer_bytes(&item));
    }
    buffer_append_byte(out, '}');
}

/* For whole numbers, which need no quotes. A null is left blank. */
static void numbers_output(Buffer *out, TypeId type, Bytes array, const char *opening,
                           char separator, const char *closing)
{
    buffer_append_text(out, opening);
    for (size_t i = 0; i < array_count(array); i++) {
        if (i > 0)
            buffer_append_byte(out, (uint8_t)separator);
        Value element = array_get(type_element(type), array, i);
        if (!element.is_null)
            integer_format(out, element.integer);
    }
    buffer_append_text(out, closing);
}

void value_output(Buffer *out, const Conventions *conventions, TypeId type, const Value *value)
{
    ASSERT(!value->is_null);
    if (type_is_vector(type))
        numbers_output(out, type, value->bytes, "", ' ', "");
    else if (type == TYPE_ARRAY_ENTRY)
        numbers_output(out, type, value->bytes, "(", ',', ")");
    else if (type_is_array(type))
        array_output(out, conventions, type_element(type), value->bytes);
    else if (type == TYPE_BOOLEAN)
        buffer_append_byte(out, value->integer ? 't' : 'f');
    else if (type == TYPE_REGTYPE)
        regtype_format(out, (uint32_t)value->integer);
    else if (type_is_reference(type))
        reference_format(out, value->bytes);
    else if (type == TYPE_QUOTED_CHAR)
        quoted_char_format(out, value->bytes);
    else if (type_category(type) == CATEGORY_DATETIME)
        datetime_format(out, conventions, type, value->integer);
    else if (type_representation(type) == AS_INTEGER)
        integer_format(out, value->integer);
    else if (type_representation(type) == AS_FLOAT)
        floating_output(out, conventions, type, value->floating);
    else if (type == TYPE_NUMERIC)
        numeric_format(out, value->numeric);
    else if (type == TYPE_INTERVAL)
        interval_format(out, conventions->interval_style, value->interval);
    else if (type == TYPE_BYTEA)
        (conventions->escapes_bytea ? bytea_format_escaped : bytea_format)(out, value->bytes);
    else if (type == TYPE_UUID)
        uuid_format(out, value->bytes);
    else
        buffer_append(out, value->bytes);
}

void value_format(Buffer *out, TypeId type, const Value *value)
{
    value_output(out, &default_conventions, type, value);
}

static bool is_finite_number(TypeId type, const Value *value)
{
    if (type_representation(type) == AS_FLOAT)
        return isfinite(value->floating);
    if (type == TYPE_NUMERIC)
        return numeric_is_finite(value->numeric);
    return type == TYPE_OID || types_are_comparable(type, TYPE_BIGINT);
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
