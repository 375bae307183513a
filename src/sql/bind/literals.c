#include "sql/bind/literals.h"

#include <inttypes.h>
#include <string.h>

#include "base/sort.h"
#include "sql/parse/format.h"

typedef struct Reading {
    Type type;
    Value value;
} Reading;

typedef struct Literal {
    const char *text;
    Position position;
    LIST(Reading) readings; /* one for each type: the first operand of BETWEEN may have two */
    ObjectId sequence;      /* that it names, if any */
} Literal;

struct Literals {
    LIST(Literal *) all;
    Map by_address; /* of the text, which a constant of unknown type borrows */
};

Binder *literals_start(const Binder *binder)
{
    Arena *arena = binder->arena;
    Binder *fresh = NEW(arena, Binder);
    *fresh = (Binder){
        .arena = arena,
        .evaluation = binder->evaluation,
        .lookup = binder->lookup,
        .inputs = binder->inputs,
        .untyped_mentions = NEW(arena, TermList),
        .statement = binder->statement,
        .query = NEW(arena, BoundQuery),
        .remaining_expansion = SIZE_MAX, /* the statement's own binder has held it to the limit */
        .defines_view = binder->defines_view,
        .literals = NEW(arena, struct Literals),
    };
    fresh->literals->by_address.arena = arena;
    return fresh;
}

/* NULL unless the binder notes literals. Its value is NULL until this one has been noted. */
static MapEntry *entry_of(const Binder *binder, const void *text)
{
    if (!binder->literals)
        return NULL;
    Bytes address = {(const uint8_t *)&text, sizeof text};
    return map_entry(&binder->literals->by_address, bytes_copy(binder->arena, address));
}

void literals_note(const Binder *binder, const Syntax *literal)
{
    MapEntry *entry = entry_of(binder, literal->text);
    if (!entry || entry->value || literal->kind != SYNTAX_STRING)
        return;
    Literal *noted = NEW(binder->arena, Literal);
    *noted = (Literal){.text = literal->text, .position = literal->position};
    entry->value = noted;
    APPEND(binder->arena, &binder->literals->all, noted);
}

void literals_note_value(const Binder *binder, Bytes text, Type type, Value value)
{
    MapEntry *entry = entry_of(binder, text.data);
    if (!entry || !entry->value)
        return;
    Literal *literal = entry->value;
    EACH(reading, literal->readings)
        if (type_equal(reading->type, type))
            return;
    APPEND(binder->arena, &literal->readings, {type, value});
}

void literals_note_sequence(const Binder *binder, const Syntax *literal, ObjectId sequence)
{
    MapEntry *entry = entry_of(binder, literal->text);
    if (entry && entry->value)
        ((Literal *)entry->value)->sequence = sequence;
}

const char *sequence_mark(Arena *arena, ObjectId sequence)
{
    return arena_format(arena, "#%" PRIu32, sequence);
}

static bool is_temporal(Type type)
{
    TypeId scalar = type_scalar(type).id;
    return scalar == TYPE_DATE || type_has_seconds(scalar);
}

static bool depends_on_session(const Literal *literal)
{
    EACH(reading, literal->readings)
        if (is_temporal(reading->type))
            return true;
    return false;
}

/* Whether the spelling gives each of the literal's values, for the default session and this one. */
static bool reads_back(const Binder *binder, const Literal *literal, Bytes spelling)
{
    const Conventions *sessions[] = {&default_conventions, &binder->evaluation->conventions};
    EACH(reading, literal->readings) {
        for (size_t i = 0; i < COUNT_OF(sessions); i++) {
            Value value = {0};
            if (value_input(binder->arena, sessions[i], 0, reading->type, spelling, &value) ||
                !value_is_identical(reading->type.id, &value, &reading->value))
                return false;
        }
    }
    return true;
}

/* Only a spelling with an offset fixes an instant, even if the session's zone is the default. */
static bool may_spell(const Literal *literal, const Reading *candidate)
{
    EACH(reading, literal->readings)
        if (type_scalar(reading->type).id == TYPE_TIMESTAMPTZ)
            return candidate->type.id == reading->type.id;
    return is_temporal(candidate->type);
}

/*
 * The default styles read the same under all conventions. The session's zone is tried first, since
 * its local time also serves where the literal is a date or a timestamp. The least interval reads
 * back only from ISO 8601.
 */
static Error *spell_value(const Binder *binder, const Literal *literal, Bytes *spelling)
{
    const Conventions styles[] = {{.zone = binder->evaluation->conventions.zone},
                                  default_conventions,
                                  {.interval_style = INTERVAL_STYLE_ISO_8601}};
    EACH(reading, literal->readings) {
        for (size_t i = 0; i < COUNT_OF(styles) && may_spell(literal, reading); i++) {
            Buffer text = {.arena = binder->arena};
            value_output(&text, &styles[i], reading->type.id, &reading->value);
            *spelling = buffer_bytes(&text);
            if (reads_back(binder, literal, *spelling))
                return NULL;
        }
    }
    return error_unsupported(binder->arena, "keeping the literal \"%s\" as values of several types",
                             literal->text);
}

static Error *format_literal(Buffer *out, const Binder *binder, Respelling how,
                             const Literal *literal)
{
    Bytes spelling = bytes_of_text(literal->text);
    bool is_cast = false;
    if (literal->sequence && how == RESPELL_CHECK) {
        spelling = bytes_of_text(sequence_mark(binder->arena, literal->sequence));
    } else if (depends_on_session(literal)) {
        TRY(spell_value(binder, literal, &spelling));
        is_cast = how == RESPELL_CHECK && literal->readings.count == 1;
    }
    buffer_append_text(out, is_cast ? "CAST(" : "");
    buffer_append_quoted(out, spelling, '\'');
    if (is_cast) {
        buffer_append_text(out, " AS ");
        declared_type_format(out, literal->readings.items[0].type);
        buffer_append_byte(out, ')');
    }
    return NULL;
}

static int compare_positions(const void *left, const void *right, void *context)
{
    (void)context;
    Position first = (*(Literal *const *)left)->position;
    Position second = (*(Literal *const *)right)->position;
    return (first > second) - (first < second);
}

Error *literals_respell(const Binder *binder, Respelling how, const char *sql,
                        const char **respelled)
{
    Buffer out = {.arena = binder->arena};
    const char *rest = sql;
    SORT(binder->arena, binder->literals->all, compare_positions, NULL);
    EACH(each, binder->literals->all) {
        const Literal *literal = *each;
        if (!literal->sequence && !depends_on_session(literal))
            continue;
        Buffer written = {.arena = binder->arena};
        buffer_append_quoted(&written, bytes_of_text(literal->text), '\'');
        size_t size = buffer_bytes(&written).size;
        const char *start = sql + literal->position - 1;
        ASSERT(start >= rest && strncmp(start, buffer_text(&written), size) == 0);
        buffer_append(&out, (Bytes){(const uint8_t *)rest, (size_t)(start - rest)});
        TRY(format_literal(&out, binder, how, literal));
        rest = start + size;
    }
    buffer_append_text(&out, rest);
    *respelled = buffer_text(&out);
    return NULL;
}
