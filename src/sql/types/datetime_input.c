/* Reading dates, times and timestamps: token by token, and then as a whole (TYPE-16). */
#include <string.h>

#include "sql/types/datetime.h"
#include "sql/types/datetime_reading.h"
#include "sql/types/scan.h"

/* PostgreSQL refuses longer input. */
enum {
    DATE_OR_TIME_ROOM = 129,
    TIMESTAMP_ROOM = 153,
};

static bool is_time_of_day(Clock clock)
{
    return clock.minutes < 60 && clock.seconds <= 60 &&
           clock_microseconds(clock) <= MICROSECONDS_PER_DAY;
}

static Word take_prefix(Reading *reading)
{
    Word prefix = reading->prefix;
    reading->prefix = (Word){0};
    return prefix;
}

static Verdict read_clock(Reading *reading, Bytes text)
{
    READ(well_formed_if(reading->is_time_only || take_prefix(reading).kind != WORD_LABEL));
    READ(clock_parse(reading->arena, text, false, &reading->clock));
    READ(in_range_if(reading->is_time_only || is_time_of_day(reading->clock)));
    return reading_add(reading, PARTS_OF_TIME);
}

static Verdict read_zone_name(Reading *reading, Bytes name)
{
    TimeZone *zone = NEW(reading->arena, TimeZone);
    reading->zone_name = name;
    if (!time_zone_open(name, zone))
        return VERDICT_UNKNOWN_ZONE;
    reading->zone = zone;
    reading->zone_needs_date = !time_zone_is_fixed(zone);
    return reading_add(reading, PART_ZONE);
}

/* 040506-08, or after a J, 2451187-08. */
static Verdict read_number_with_offset(Reading *reading, Word prefix, Bytes text)
{
    const uint8_t *hyphen = memchr(text.data, '-', text.size);
    bool is_julian = prefix.kind == WORD_LABEL && prefix.value == FIELD_JULIAN;
    READ(well_formed_if(hyphen && !reading_has(reading, PARTS_OF_TIME) &&
                        (is_julian || prefix.kind != WORD_LABEL)));
    Bytes number = {text.data, (size_t)(hyphen - text.data)};
    READ(read_offset(reading, '-', (Bytes){hyphen + 1, text.size - number.size - 1}));
    if (is_julian) {
        READ(read_labeled_number(reading, FIELD_JULIAN, number));
        return reading_add(reading, PARTS_OF_TIME);
    }
    return read_compact_time(reading, number);
}

static Verdict read_compound(Reading *reading, Bytes text, bool may_be_date)
{
    Word prefix = reading->is_time_only ? (Word){0} : take_prefix(reading);
    if (may_be_date && prefix.kind == WORD_UNKNOWN)
        return read_delimited_date(reading, text);
    if (is_digit(*text.data) || prefix.kind != WORD_UNKNOWN)
        return read_number_with_offset(reading, prefix, text);
    return read_zone_name(reading, text);
}

static Verdict read_number(Reading *reading, Bytes text, bool may_be_date)
{
    Word prefix = take_prefix(reading);
    reading->is_special &= prefix.kind == WORD_UNKNOWN;
    if (prefix.kind == WORD_LABEL)
        return read_labeled_number(reading, (DateField)prefix.value, text);
    if (prefix.kind == WORD_UNKNOWN && !reading->is_time_only)
        return read_bare_number(reading, text);
    if (prefix.kind == WORD_UNKNOWN && may_be_date && memchr(text.data, '.', text.size))
        return read_delimited_date(reading, text);
    return read_compact_time(reading, text);
}

/* In "8 Jan", the 8 was taken for a month. */
static Verdict read_month_name(Reading *reading, int month)
{
    bool was_day = (reading->parts & (PART_MONTH | PART_DAY)) == PART_MONTH &&
                   !reading->has_named_month && reading->month >= 1 && reading->month <= 31;
    if (was_day)
        reading->day = reading->month;
    reading->month = month;
    reading->has_named_month = true;
    return reading_add(reading, was_day ? PART_DAY : PART_MONTH);
}

static Verdict read_present(Reading *reading, Word word)
{
    int64_t local = timestamptz_to_local(&reading->conventions->zone, reading->now);
    reading->is_special = false;
    if (!reading->is_time_only)
        READ(reading_add_date(reading, timestamp_to_date(local) + word.value));
    if (word.kind == WORD_NEAR_DAY)
        return VERDICT_READ;
    reading->clock = (Clock){.microseconds = time_add(0, local)};
    reading->offset = (int32_t)((local - reading->now) / MICROSECONDS_PER_SECOND);
    return reading_add(reading, PARTS_OF_TIME | (reading->is_time_only ? 0 : PART_ZONE));
}

static Verdict read_special(Reading *reading, int64_t timestamp)
{
    reading->special = timestamp;
    reading->is_special = true;
    return reading_add(reading, PART_SPECIAL);
}

static bool is_about_dates(WordKind kind)
{
    return kind == WORD_MONTH || kind == WORD_WEEKDAY || kind == WORD_NEAR_DAY ||
           kind == WORD_EPOCH || kind == WORD_INFINITY;
}

static Verdict read_keyword(Reading *reading, Word word, const Token *token, const Token *next)
{
    READ(well_formed_if(!reading->is_time_only || !is_about_dates(word.kind)));
    switch (word.kind) {
    case WORD_MONTH:
        return read_month_name(reading, word.value);
    case WORD_WEEKDAY:
        return reading_add(reading, PART_WEEKDAY);
    case WORD_HALF_OF_DAY:
        reading->half_of_day = word.value;
        return reading_add(reading, PART_HALF_OF_DAY);
    case WORD_ERA:
        reading->is_bc = word.value;
        return reading_add(reading, PART_ERA);
    case WORD_NEAR_DAY:
    case WORD_NOW:
        return read_present(reading, word);
    case WORD_MIDNIGHT:
        reading->is_special = false;
        return reading_add(reading, PARTS_OF_TIME | PART_ZONE);
    case WORD_EPOCH:
        return read_special(reading, timestamp_from_unix(0));
    case WORD_INFINITY:
        return read_special(reading, token->sign ? TIMESTAMP_MINUS_INFINITY : TIMESTAMP_INFINITY);
    case WORD_DAYLIGHT:
        reading->offset += 3600;
        return reading_add(reading, PART_DAYLIGHT_WORD | PART_DAYLIGHT_ZONE);
    case WORD_TIME_FOLLOWS:
        reading->prefix = word;
        return well_formed_if((reading->is_time_only || reading_has(reading, PARTS_OF_DATE)) &&
                              next && next->kind != TOKEN_SIGNED && next->kind != TOKEN_WORD);
    case WORD_LABEL:
        reading->prefix = word;
        return VERDICT_READ;
    case WORD_FILLER:
        return VERDICT_READ;
    case WORD_UNKNOWN:
        return well_formed_if(read_zone_name(reading, token->text) == VERDICT_READ);
    }
    UNREACHABLE();
}

static Verdict read_word(Reading *reading, const Token *token, const Token *next)
{
    Word word = word_meaning(token->text);
    READ(well_formed_if(!token->sign || (token->sign == '-' && word.kind == WORD_INFINITY)));
    TimeZone zone;
    if (word.kind != WORD_UNKNOWN || !time_zone_open_abbreviation(token->text, &zone))
        return read_keyword(reading, word, token, next);
    if (!time_zone_is_fixed(&zone)) {
        reading->zone = arena_copy(reading->arena, &zone, sizeof zone);
        return reading_add(reading, PART_ZONE);
    }
    reading->offset = time_zone_offset(&zone, 0);
    return reading_add(reading,
                       PART_ZONE |
                           (time_zone_abbreviates_daylight(token->text) ? PART_DAYLIGHT_ZONE : 0));
}

/* A time may start with a date, which is checked and then dropped. */
static bool may_be_date(const Reading *reading, const Tokens *tokens, size_t position)
{
    if (!reading->is_time_only)
        return !reading_has(reading, PART_MONTH | PART_DAY);
    return position == 0 && tokens->count > 1 &&
           (LAST(*tokens).kind == TOKEN_COMPOUND ||
            (tokens->items[0].kind == TOKEN_COMPOUND && tokens->items[1].kind == TOKEN_CLOCK));
}

static Verdict read_token(Reading *reading, const Tokens *tokens, size_t position)
{
    const Token *token = &tokens->items[position];
    switch (token->kind) {
    case TOKEN_NUMBER:
        return read_number(reading, token->text, may_be_date(reading, tokens, position));
    case TOKEN_CLOCK:
        return read_clock(reading, token->text);
    case TOKEN_COMPOUND:
        return read_compound(reading, token->text, may_be_date(reading, tokens, position));
    case TOKEN_SIGNED:
        return read_offset(reading, token->sign, token->text);
    case TOKEN_WORD:
        return read_word(reading, token, position + 1 < tokens->count ? token + 1 : NULL);
    }
    UNREACHABLE();
}

/* A year of two digits lies between 1970 and 2069. */
static Verdict settle_year(Reading *reading)
{
    if (!reading_has(reading, PART_YEAR) || reading->has_exact_year)
        return VERDICT_READ;
    if (reading->has_short_year && !reading->is_bc)
        reading->year += reading->year < 70 ? 2000 : 1900;
    READ(in_range_if(reading->year > 0));
    if (reading->is_bc)
        reading->year = 1 - reading->year;
    return VERDICT_READ;
}

static Verdict settle_date(Reading *reading, int64_t *date)
{
    READ(settle_year(reading));
    if (reading_has(reading, PART_DAY_OF_YEAR)) {
        *date = date_from_civil((CivilDate){reading->year, 1, 1}) + reading->day_of_year - 1;
        return VERDICT_READ;
    }
    int64_t month = reading_has(reading, PART_MONTH) ? reading->month : 1;
    int64_t day = reading_has(reading, PART_DAY) ? reading->day : 1;
    READ(in_range_if(month >= 1 && month <= MONTHS_PER_YEAR && day >= 1));
    bool is_whole = reading_has(reading, PARTS_OF_DATE);
    READ(in_range_if(day <= (is_whole ? days_in_month(reading->year, (int)month) : 31)));
    *date = date_from_civil((CivilDate){reading->year, (int)month, (int)day});
    return VERDICT_READ;
}

static Verdict check_completeness(const Reading *reading)
{
    bool has_date = reading_has(reading, PARTS_OF_DATE);
    bool has_offset = reading_has(reading, PART_ZONE) && !reading->zone;
    READ(well_formed_if(has_offset || !reading_has(reading, PART_DAYLIGHT_WORD)));
    if (!reading->is_time_only)
        return well_formed_if(has_date);
    return well_formed_if(reading_has(reading, PARTS_OF_TIME) &&
                          (has_date || has_offset ||
                           !(reading->zone_needs_date || (reading->parts & PARTS_OF_DATE))));
}

static Verdict read_all(Reading *reading, Bytes text, size_t room, int64_t *date)
{
    Tokens tokens;
    READ(tokens_cut(text, room, &tokens));
    for (size_t i = 0; i < tokens.count; i++)
        READ(read_token(reading, &tokens, i));
    READ(settle_date(reading, date));
    if (reading_has(reading, PART_HALF_OF_DAY)) {
        READ(in_range_if(reading->clock.hours <= 12));
        reading->clock.hours = reading->clock.hours % 12 + reading->half_of_day;
    }
    READ(in_range_if(!reading->is_time_only || is_time_of_day(reading->clock)));
    return reading->is_special ? VERDICT_READ : check_completeness(reading);
}

static Error *out_of_range(Arena *arena, const char *sqlstate, const char *what, Bytes text)
{
    return error_new(arena, sqlstate, "%s out of range: \"%.*s\"", what, BYTES_ARGUMENTS(text));
}

static Error *report(const Reading *reading, Verdict verdict, TypeId type, Bytes text)
{
    Arena *arena = reading->arena;
    switch (verdict) {
    case VERDICT_READ:
        return NULL;
    case VERDICT_MALFORMED:
        return input_syntax_error(arena, type, text);
    case VERDICT_FIELD_OVERFLOW:
        return out_of_range(arena, SQLSTATE_DATETIME_FIELD_OVERFLOW, "date/time field value", text);
    case VERDICT_OFFSET_OVERFLOW:
        return out_of_range(arena, SQLSTATE_INVALID_TIME_ZONE_DISPLACEMENT_VALUE,
                            "time zone displacement", text);
    case VERDICT_UNKNOWN_ZONE: {
        uint8_t *name = arena_copy(arena, reading->zone_name.data, reading->zone_name.size);
        for (size_t i = 0; i < reading->zone_name.size; i++)
            name[i] = lower_case(name[i]);
        return time_zone_not_recognized(arena, (Bytes){name, reading->zone_name.size});
    }
    }
    UNREACHABLE();
}

/* Only a timestamptz heeds a time zone. */
static Int128 timestamp_of(const Reading *reading, TypeId type, int64_t date)
{
    Int128 local = (Int128)date * MICROSECONDS_PER_DAY + clock_microseconds(reading->clock);
    if (type == TYPE_TIMESTAMP || local < TIMESTAMP_FIRST - MICROSECONDS_PER_DAY ||
        local > TIMESTAMP_END + MICROSECONDS_PER_DAY)
        return local;
    if (reading_has(reading, PART_ZONE) && !reading->zone)
        return local - reading->offset * MICROSECONDS_PER_SECOND;
    return timestamptz_from_local(reading->zone ? reading->zone : &reading->conventions->zone,
                                  (int64_t)local);
}

Error *datetime_parse(Arena *arena, const Conventions *conventions, int64_t now, Type type,
                      Bytes text, int64_t *result)
{
    Reading reading = {arena, conventions, now, .is_time_only = type.id == TYPE_TIME};
    size_t room = type.id == TYPE_DATE || type.id == TYPE_TIME ? DATE_OR_TIME_ROOM : TIMESTAMP_ROOM;
    int64_t date = 0;
    TRY(report(&reading, read_all(&reading, text, room, &date), type.id, text));

    if (reading.is_special) {
        *result = type.id == TYPE_DATE ? timestamp_to_date(reading.special) : reading.special;
    } else if (type.id == TYPE_DATE) {
        if (date < DATE_FIRST || date >= DATE_END)
            return out_of_range(arena, SQLSTATE_DATETIME_FIELD_OVERFLOW, "date", text);
        *result = date;
    } else if (type.id == TYPE_TIME) {
        *result = (int64_t)clock_microseconds(reading.clock);
    } else if (timestamp_make(arena, timestamp_of(&reading, type.id, date), result)) {
        return out_of_range(arena, SQLSTATE_DATETIME_FIELD_OVERFLOW, "timestamp", text);
    }
    if (type.length > 0)
        *result = microseconds_round(*result, type.scale);
    return NULL;
}
