#include "sql/types/catalog_types.h"

#include <float.h>
#include <inttypes.h>
#include <string.h>

#include "sql/types/scan.h"
#include "sql/types/text.h"

/* The parts of a modifier. */
enum {
    MONTH_BIT = 1 << 1,
    YEAR_BIT = 1 << 2,
    DAY_BIT = 1 << 3,
    HOUR_BIT = 1 << 10,
    MINUTE_BIT = 1 << 11,
    SECOND_BIT = 1 << 12,
    LOW_HALF = 0xffff,
    NUMERIC_SCALE_BITS = 0x7ff,
    NUMERIC_SCALE_SIGN = 0x400,
    LENGTH_WORD_BYTES = 4, /* PostgreSQL adds that of a stored value to lengths and precisions */
};

static const int32_t qualifier_bits[QUALIFIER_END] = {
    [QUALIFIER_NONE] = INT16_MAX,
    [QUALIFIER_YEAR] = YEAR_BIT,
    [QUALIFIER_MONTH] = MONTH_BIT,
    [QUALIFIER_DAY] = DAY_BIT,
    [QUALIFIER_HOUR] = HOUR_BIT,
    [QUALIFIER_MINUTE] = MINUTE_BIT,
    [QUALIFIER_SECOND] = SECOND_BIT,
    [QUALIFIER_YEAR_TO_MONTH] = YEAR_BIT | MONTH_BIT,
    [QUALIFIER_DAY_TO_HOUR] = DAY_BIT | HOUR_BIT,
    [QUALIFIER_DAY_TO_MINUTE] = DAY_BIT | HOUR_BIT | MINUTE_BIT,
    [QUALIFIER_DAY_TO_SECOND] = DAY_BIT | HOUR_BIT | MINUTE_BIT | SECOND_BIT,
    [QUALIFIER_HOUR_TO_MINUTE] = HOUR_BIT | MINUTE_BIT,
    [QUALIFIER_HOUR_TO_SECOND] = HOUR_BIT | MINUTE_BIT | SECOND_BIT,
    [QUALIFIER_MINUTE_TO_SECOND] = MINUTE_BIT | SECOND_BIT,
};

TypeId type_with_oid(uint32_t oid)
{
    for (TypeId id = TYPE_BOOLEAN; id < TYPE_ID_COUNT; id++) {
        if (type_traits[id].oid == oid)
            return id;
    }
    return TYPE_UNKNOWN;
}

Qualifier qualifier_with_bits(int32_t bits)
{
    Qualifier qualifier = QUALIFIER_END - 1;
    while (qualifier > 0 && qualifier_bits[qualifier] != bits)
        qualifier--;
    return qualifier;
}

int32_t type_modifier(Type type)
{
    type = type_scalar(type);
    if (type.length == 0)
        return -1;
    if (type.id == TYPE_NUMERIC)
        return (type.length << 16 | (type.scale & NUMERIC_SCALE_BITS)) + LENGTH_WORD_BYTES;
    if (type.id != TYPE_INTERVAL)
        return type_has_seconds(type.id) ? type.scale : type.length + LENGTH_WORD_BYTES;
    bool has_precision = type.length == QUALIFIER_NONE || type.scale < TIME_MAX_SCALE;
    return qualifier_bits[type.length] << 16 | (has_precision ? type.scale : LOW_HALF);
}

Type type_with_modifier(TypeId id, int32_t modifier)
{
    TypeId scalar = type_scalar(type_of(id)).id;
    if (modifier < 0 || !type_takes_modifiers(id))
        return type_of(id);
    if (scalar == TYPE_INTERVAL) {
        Qualifier qualifier = qualifier_with_bits(modifier >> 16);
        return (Type){id, qualifier, qualifier ? MIN(modifier & LOW_HALF, TIME_MAX_SCALE) : 0};
    }
    if (type_has_seconds(scalar))
        return (Type){id, QUALIFIER_NONE, MIN(modifier, TIME_MAX_SCALE)};
    modifier = MAX(modifier - LENGTH_WORD_BYTES, 0);
    if (scalar != TYPE_NUMERIC)
        return (Type){id, modifier, 0};
    int32_t scale = ((modifier & NUMERIC_SCALE_BITS) ^ NUMERIC_SCALE_SIGN) - NUMERIC_SCALE_SIGN;
    return modifier > LOW_HALF ? (Type){id, modifier >> 16, scale} : type_of(id);
}

char type_category_letter(TypeId id)
{
    static const char letters[] = {
        [CATEGORY_UNKNOWN] = 'X', [CATEGORY_BOOLEAN] = 'B',  [CATEGORY_NUMBER] = 'N',
        [CATEGORY_STRING] = 'S',  [CATEGORY_DATETIME] = 'D', [CATEGORY_TIMESPAN] = 'T',
        [CATEGORY_OTHER] = 'U',   [CATEGORY_ARRAY] = 'A',    [CATEGORY_INTERNAL] = 'Z',
        [CATEGORY_PSEUDO] = 'P',
    };
    return letters[id == TYPE_ARRAY_ENTRY ? CATEGORY_PSEUDO : type_category(id)];
}

Error *oid_parse(Arena *arena, TypeId type, Bytes text, int64_t *oid)
{
    Bytes rest = input_trimmed(text);
    bool negative = scan_minus(&rest);
    Bytes digits = scan_digits(&rest);
    if (digits.size == 0 || rest.size > 0)
        return input_syntax_error(arena, type, text);
    uint64_t magnitude = digits_value(digits);
    if (magnitude > (negative ? (uint64_t)INT32_MAX + 1 : UINT32_MAX))
        return error_new(arena, SQLSTATE_NUMERIC_VALUE_OUT_OF_RANGE,
                         "value \"%.*s\" is out of range for type %s", BYTES_ARGUMENTS(text),
                         type_name(type));
    *oid = (uint32_t)(negative ? -magnitude : magnitude);
    return NULL;
}

Bytes name_fit(Bytes text)
{
    return text_clip(text, NAME_MAX_SIZE);
}

static bool is_octal_escape(Bytes text)
{
    if (text.size != 4 || text.data[0] != '\\')
        return false;
    for (size_t i = 1; i < text.size; i++) {
        if (text.data[i] < '0' || text.data[i] > '7')
            return false;
    }
    return true;
}

Bytes quoted_char_parse(Arena *arena, Bytes text)
{
    if (!is_octal_escape(text))
        return (Bytes){text.data, MIN(text.size, 1)};
    uint8_t byte = 0;
    for (size_t i = 1; i < text.size; i++)
        byte = (uint8_t)(byte * 8 + text.data[i] - '0');
    return bytes_copy(arena, (Bytes){&byte, byte != 0});
}

void quoted_char_format(Buffer *out, Bytes byte)
{
    if (byte.size > 0 && *byte.data >= 0x80)
        buffer_format(out, "\\%03o", *byte.data);
    else
        buffer_append(out, byte);
}

bool spells_oid(Bytes text)
{
    bool is_dash = text.size == 1 && *text.data == '-';
    return is_dash || (scan_digits(&text).size > 0 && text.size == 0);
}

static Error *parse_spelled_oid(Arena *arena, Bytes text, int64_t *oid)
{
    *oid = 0;
    return *text.data == '-' ? NULL : oid_parse(arena, TYPE_OID, text, oid);
}

/* In lower case, with single spaces, and without modifiers, dimensions or the schema. */
static const char *plain_spelling(Arena *arena, Bytes text, bool *is_array)
{
    Buffer plain = {.arena = arena};
    bool is_quoted = false;
    bool needs_space = false;
    int depth = 0;
    for (size_t i = 0; i < text.size; i++) {
        uint8_t byte = text.data[i];
        is_quoted ^= byte == '"';
        *is_array |= !is_quoted && byte == '[';
        depth += !is_quoted && (byte == '(' || byte == '[');
        if (depth > 0 || (!is_quoted && is_space(byte))) {
            depth -= !is_quoted && (byte == ')' || byte == ']');
            needs_space = plain.size > 0;
            continue;
        }
        if (needs_space)
            buffer_append_byte(&plain, ' ');
        needs_space = false;
        buffer_append_byte(&plain, is_quoted ? byte : lower_case(byte));
    }
    Bytes suffix = bytes_of_text(" array");
    if (plain.size > suffix.size &&
        memcmp(plain.data + plain.size - suffix.size, suffix.data, suffix.size) == 0) {
        plain.size -= suffix.size;
        *is_array = true;
    }
    return depth == 0 && !is_quoted ? buffer_text(&plain) : "";
}

static const char *after_prefix(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

static TypeId type_in_catalog(Arena *arena, const char *name)
{
    size_t size = strlen(name);
    bool is_quoted = size > 2 && name[0] == '"' && name[size - 1] == '"';
    return type_named(is_quoted ? arena_format(arena, "%.*s", (int)size - 2, name + 1) : name);
}

static TypeId type_spelled(Arena *arena, const char *spelling)
{
    static const struct {
        const char *spelling;
        TypeId id;
    } aliases[] = {
        {"char", TYPE_CHAR},
        {"char varying", TYPE_VARCHAR},
        {"dec", TYPE_NUMERIC},
        {"decimal", TYPE_NUMERIC},
        {"float", TYPE_DOUBLE},
        {"int", TYPE_INTEGER},
        {"national char", TYPE_CHAR},
        {"national character", TYPE_CHAR},
        {"nchar", TYPE_CHAR},
        {"national char varying", TYPE_VARCHAR},
        {"national character varying", TYPE_VARCHAR},
        {"nchar varying", TYPE_VARCHAR},
    };
    const char *name = after_prefix(spelling, "pg_catalog.");
    name = name ? name : after_prefix(spelling, "\"pg_catalog\".");
    if (name)
        return type_in_catalog(arena, name);
    for (size_t i = 0; i < COUNT_OF(aliases); i++) {
        if (strcmp(aliases[i].spelling, spelling) == 0)
            return aliases[i].id;
    }
    for (TypeId id = TYPE_BOOLEAN; id < TYPE_ID_COUNT; id++) {
        if (strcmp(type_name(id), spelling) == 0)
            return id;
    }
    return after_prefix(spelling, "interval ") ? TYPE_INTERVAL : type_in_catalog(arena, spelling);
}

/* float(1) to float(24): the one modifier that changes the type. */
static bool spells_narrow_float(Bytes text)
{
    scan_spaces(&text);
    bool is_float = word_is(scan_letters(&text), "float");
    scan_spaces(&text);
    if (!is_float || !scan_byte(&text, '('))
        return false;
    scan_spaces(&text);
    return digits_value(scan_digits(&text)) <= FLT_MANT_DIG;
}

Error *regtype_parse(Arena *arena, Bytes text, int64_t *oid)
{
    if (spells_oid(text))
        return parse_spelled_oid(arena, text, oid);
    bool is_array = false;
    const char *spelling = plain_spelling(arena, text, &is_array);
    if (!*spelling)
        return error_new(arena, SQLSTATE_SYNTAX_ERROR, "invalid type name \"%.*s\"",
                         BYTES_ARGUMENTS(text));
    TypeId id = type_spelled(arena, spelling);
    if (id == TYPE_DOUBLE && spells_narrow_float(text))
        id = TYPE_REAL;
    id = is_array ? type_array(id) : id;
    *oid = type_traits[id].oid;
    if (id != TYPE_UNKNOWN || (!is_array && strcmp(spelling, type_name(id)) == 0))
        return NULL;
    return error_new(arena, SQLSTATE_UNDEFINED_OBJECT, "type \"%s%s\" does not exist", spelling,
                     is_array ? "[]" : "");
}

static void format_unnamed(Buffer *out, uint32_t oid)
{
    if (oid == 0)
        buffer_append_byte(out, '-');
    else
        buffer_format(out, "%" PRIu32, oid);
}

void regtype_format(Buffer *out, uint32_t oid)
{
    TypeId id = type_with_oid(oid);
    if (type_traits[id].oid == oid)
        buffer_append_text(out, type_name(id));
    else
        format_unnamed(out, oid);
}

Bytes reference_create(Arena *arena, uint32_t oid, const char *name)
{
    Buffer reference = {.arena = arena};
    buffer_append_big_endian(&reference, oid, OID_BYTES);
    buffer_append_text(&reference, name ? name : "");
    return buffer_bytes(&reference);
}

uint32_t reference_oid(Bytes reference)
{
    ASSERT(reference.size >= OID_BYTES);
    return (uint32_t)big_endian_read(reference.data, OID_BYTES);
}

void reference_format(Buffer *out, Bytes reference)
{
    if (reference.size > OID_BYTES)
        buffer_append(out, (Bytes){reference.data + OID_BYTES, reference.size - OID_BYTES});
    else
        format_unnamed(out, reference_oid(reference));
}

Error *reference_parse(Arena *arena, TypeId type, Bytes text, Bytes *reference)
{
    if (!spells_oid(text))
        return error_unsupported(arena, "a name as the input of %s, outside a cast,",
                                 type_name(type));
    int64_t oid = 0;
    TRY(parse_spelled_oid(arena, text, &oid));
    *reference = reference_create(arena, (uint32_t)oid, NULL);
    return NULL;
}
