/* Reads a setting's value in any of PostgreSQL's spellings, and writes it in the one of SHOW. */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "server/session/setting_table.h"
#include "sql/parse/parse.h"
#include "sql/types/scan.h"
#include "sql/types/value.h"

enum {
    LABEL_BYTES = 63
};

typedef struct Unit {
    SettingForm form;
    const char *name;
    int64_t size;
} Unit;

/* The largest of each form first. */
static const Unit units[] = {
    {FORM_MEMORY, "TB", INT64_C(1) << 40},
    {FORM_MEMORY, "GB", 1 << 30},
    {FORM_MEMORY, "MB", 1 << 20},
    {FORM_MEMORY, "kB", 1 << 10},
    {FORM_MEMORY, "B", 1},
    {FORM_DURATION, "d", MICROSECONDS_PER_DAY},
    {FORM_DURATION, "h", INT64_C(3600000000)},
    {FORM_DURATION, "min", 60000000},
    {FORM_DURATION, "s", 1000000},
    {FORM_DURATION, "ms", 1000},
    {FORM_DURATION, "us", 1},
};

static Error *report_invalid(Arena *arena, const Setting *setting, const char *value)
{
    return error_new(arena, SQLSTATE_INVALID_PARAMETER_VALUE,
                     "invalid value for parameter \"%s\": \"%s\"", setting->name, value);
}

Error *setting_join(Arena *arena, const Setting *setting, TextList values, const char **value)
{
    if (values.count > 1 && setting->form != FORM_LIST && setting->form != FORM_NAMES)
        return error_new(arena, SQLSTATE_INVALID_PARAMETER_VALUE, "SET %s takes only one argument",
                         setting->name);
    Buffer joined = {.arena = arena};
    EACH(item, values) {
        buffer_append_text(&joined, item == values.items ? "" : ", ");
        if (setting->form != FORM_NAMES)
            buffer_append_text(&joined, *item);
        else if (**item)
            identifier_format(&joined, *item);
        else
            buffer_append_text(&joined, "\"\"");
    }
    *value = values.count > 0 ? buffer_text(&joined) : NULL;
    return NULL;
}

/* After the opening quote. False if none closes it. */
static bool scan_quoted_name(Bytes *text, Buffer *name)
{
    while (text->size > 0) {
        uint8_t byte = *text->data++;
        text->size--;
        if (byte == '"' && !scan_byte(text, '"'))
            return true;
        buffer_append_byte(name, byte);
    }
    return false;
}

static bool scan_name(Bytes *text, Buffer *name)
{
    if (scan_byte(text, '"'))
        return scan_quoted_name(text, name);
    for (; text->size > 0 && *text->data != ',' && !is_space(*text->data); text->size--)
        buffer_append_byte(name, lower_case(*text->data++));
    return name->size > 0;
}

Error *setting_split_names(Arena *arena, const Setting *setting, const char *value, TextList *names)
{
    Bytes rest = input_trimmed(bytes_of_text(value));
    for (bool goes_on = rest.size > 0; goes_on; goes_on = scan_byte(&rest, ',')) {
        Buffer name = {.arena = arena};
        scan_spaces(&rest);
        if (!scan_name(&rest, &name))
            return report_invalid(arena, setting, value);
        APPEND(arena, names, buffer_text(&name));
        scan_spaces(&rest);
    }
    return rest.size == 0 ? NULL : report_invalid(arena, setting, value);
}

TextList setting_choices(Arena *arena, const Setting *setting)
{
    TextList choices = {0};
    for (const char *rest = setting->choices; *rest; rest += *rest == ',') {
        Bytes choice = {(const uint8_t *)rest, strcspn(rest, ",")};
        APPEND(arena, &choices, bytes_to_text(arena, choice));
        rest += choice.size;
    }
    return choices;
}

static Error *normalize_choice(Arena *arena, const Setting *setting, const char *value,
                               const char **normal)
{
    Value truth = {0};
    const char *meant = value;
    if (!value_parse(arena, type_of(TYPE_BOOLEAN), bytes_of_text(value), &truth))
        meant = truth.integer ? "on" : "off";
    if (strcasecmp(value, "debug") == 0) /* a level of messages, by its older name */
        meant = "debug2";
    TextList choices = setting_choices(arena, setting);
    EACH(choice, choices) {
        *normal = *choice;
        if (strcasecmp(*choice, meant) == 0)
            return NULL;
    }
    if (strcmp(setting->choices, "on,off") != 0)
        return report_invalid(arena, setting, value);
    return error_new(arena, SQLSTATE_INVALID_PARAMETER_VALUE,
                     "parameter \"%s\" requires a Boolean value", setting->name);
}

/* A whole number is octal after a 0, and hexadecimal after 0x. */
static double scan_number(const Setting *setting, const char *value, char **end)
{
    long long whole = strtoll(value, end, 0);
    bool is_whole = setting->form != FORM_REAL && !(**end && strchr(".eE", **end));
    return is_whole ? (double)whole : strtod(value, end);
}

/* A fraction of one of the `units` is rounded to the next smaller one. */
static double convert(const Setting *setting, double amount, size_t position)
{
    double size = (double)units[position].size;
    if (position + 1 < COUNT_OF(units) && units[position + 1].form == setting->form) {
        double smaller = (double)units[position + 1].size;
        amount = rint(amount * (size / smaller));
        size = smaller;
    }
    return amount * size / (double)setting->unit;
}

/* In the setting's own unit. */
static bool read_number(const Setting *setting, const char *value, double *number)
{
    char *end = NULL;
    *number = scan_number(setting, value, &end);
    Bytes suffix = input_trimmed(bytes_of_text(end));
    if (end == value || !isfinite(*number))
        return false;
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        if (units[i].form == setting->form && bytes_equal(suffix, bytes_of_text(units[i].name))) {
            *number = convert(setting, *number, i);
            return true;
        }
    }
    return suffix.size == 0;
}

static const char *format_number(Arena *arena, const Setting *setting, double number)
{
    if (setting->form == FORM_REAL)
        return arena_format(arena, "%g", number);
    int64_t amount = (int64_t)number * setting->unit;
    for (size_t i = 0; amount > 0 && i < COUNT_OF(units); i++) {
        if (units[i].form == setting->form && amount % units[i].size == 0)
            return arena_format(arena, "%lld%s", (long long)(amount / units[i].size),
                                units[i].name);
    }
    return arena_format(arena, "%lld", (long long)number);
}

double setting_number(const Setting *setting, const char *normal)
{
    double number = 0;
    bool is_number = read_number(setting, normal, &number);
    ASSERT(is_number);
    return number;
}

static Error *normalize_number(Arena *arena, const Setting *setting, const char *value,
                               const char **normal)
{
    double number = 0;
    if (!read_number(setting, value, &number))
        return report_invalid(arena, setting, value);
    if (setting->form != FORM_REAL)
        number = rint(number);
    if (number < setting->least || number > setting->most)
        return error_new(arena, SQLSTATE_INVALID_PARAMETER_VALUE,
                         "%s is outside the valid range for parameter \"%s\" (%.10g .. %.10g)",
                         value, setting->name, setting->least, setting->most);
    *normal = format_number(arena, setting, number);
    return NULL;
}

static const char *normalize_label(Arena *arena, const char *value)
{
    Bytes whole = bytes_of_text(value);
    char *label = bytes_to_text(arena, (Bytes){whole.data, MIN(whole.size, LABEL_BYTES)});
    for (char *character = label; *character; character++) {
        if ((uint8_t)*character < ' ' || (uint8_t)*character > '~')
            *character = '?';
    }
    return label;
}

/* WIRE-4: neither needs converting. */
static Error *normalize_encoding(Arena *arena, const char *value, const char **normal)
{
    Buffer name = {.arena = arena};
    for (const uint8_t *byte = (const uint8_t *)value; *byte; byte++) {
        if (is_letter(*byte) || is_digit(*byte))
            buffer_append_byte(&name, *byte);
    }
    *normal = word_is(buffer_bytes(&name), "sqlascii") ? "SQL_ASCII" : "UTF8";
    if (word_is_among(buffer_bytes(&name), "utf8 unicode sqlascii"))
        return NULL;
    return error_new(arena, SQLSTATE_FEATURE_NOT_SUPPORTED,
                     "client_encoding \"%s\" is not supported; use UTF8", value);
}

/* SETTING-3 */
Error *setting_normalize(Arena *arena, const Setting *setting, const char *value,
                         const char **normal)
{
    *normal = value;
    switch (setting->form) {
    case FORM_TEXT:
    case FORM_LIST:
    case FORM_NAMES:
        return NULL;
    case FORM_LABEL:
        *normal = normalize_label(arena, value);
        return NULL;
    case FORM_ENCODING:
        return normalize_encoding(arena, value, normal);
    case FORM_CHOICE:
        return normalize_choice(arena, setting, value, normal);
    case FORM_INTEGER:
    case FORM_REAL:
    case FORM_MEMORY:
    case FORM_DURATION:
        return normalize_number(arena, setting, value, normal);
    }
    UNREACHABLE();
}
