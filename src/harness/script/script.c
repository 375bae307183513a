#include "harness/script/script.h"

#include <ctype.h>
#include <string.h>

#include "base/random.h"
#include "harness/script/message_pattern.h"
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

static const char *after_comments(const char *sql)
{
    for (;;) {
        sql += strspn(sql, " \t\n(");
        const char *closing = NULL;
        if (strncmp(sql, "--", 2) == 0)
            closing = "\n";
        else if (strncmp(sql, "/*", 2) == 0)
            closing = "*/";

        const char *end = closing ? strstr(sql + 2, closing) : NULL;
        if (!end)
            return sql;
        sql = end + strlen(closing);
    }
}

bool record_starts_with(const Record *record, const char *keyword)
{
    const char *sql = after_comments(record->sql);
    size_t length = strlen(keyword);
    return strncasecmp(sql, keyword, length) == 0 && !isalnum((unsigned char)sql[length]);
}
