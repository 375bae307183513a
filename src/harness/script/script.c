#include "harness/script/script.h"

#include <string.h>

#include "base/random.h"
#include "harness/script/message_pattern.h"
#include "harness/script/sql_lexer.h"
#include "harness/script/words.h"

TextList fault_level_names(void)
{
    static const char *const names[] = {
        [FAULTS_NONE] = "none",
        [FAULTS_LIGHT] = "light",
        [FAULTS_HEAVY] = "heavy",
    };
    return NAMES_OF(names);
}

TextList schedule_names(void)
{
    static const char *names[] = {[SCHEDULE_UNIFORM] = "uniform", [SCHEDULE_PRIORITY] = "priority"};
    return (TextList){.items = names, .count = COUNT_OF(names)};
}

uint64_t label_next(Map *occurrences, uint64_t hash)
{
    MapEntry *entry = map_entry(occurrences, (Bytes){(uint8_t *)&hash, sizeof hash});
    if (!entry->value)
        entry->value = NEW(occurrences->arena, uint64_t);
    uint64_t *count = entry->value;
    return random_mix(hash, (*count)++);
}

bool script_mentions(const Script *script, const char *word)
{
    EACH(record, script->records) {
        if (!record->is_skipped && strcasestr(record->sql, word))
            return true;
    }
    return false;
}

bool record_is_directive(const Record *record)
{
    return record->type->kind == RECORD_DIRECTIVE;
}

bool record_names_error(const Record *record, const Error *error)
{
    const Expectation *expectation = &record->expectation;
    if (expectation->kind == EXPECT_OUTPUT && expectation->lines.count > 0) {
        Bytes line = LAST(expectation->lines);
        return bytes_are_text(take_word(&line), "error") &&
               bytes_start_with(line, bytes_of_text(error->sqlstate));
    }
    if (expectation->sqlstate)
        return error_is(error, expectation->sqlstate);
    return expectation->pattern && message_matches(error->message, expectation->pattern);
}

bool sql_starts_with_any(const char *sql, const char *keywords)
{
    Bytes text = bytes_of_text(sql);
    Bytes first = take_lexeme(&text).text;
    while (bytes_are_text(first, "("))
        first = take_lexeme(&text).text;

    Bytes rest = bytes_of_text(keywords);
    for (Bytes word; (word = take_word(&rest)).size > 0;) {
        if (first.size == word.size &&
            strncasecmp((const char *)first.data, (const char *)word.data, word.size) == 0)
            return true;
    }
    return false;
}

bool record_starts_with(const Record *record, const char *keywords)
{
    return sql_starts_with_any(record->sql, keywords);
}
