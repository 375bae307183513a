#include "harness/script/diagnosis.h"

#include "harness/script/client_plans.h"
#include "harness/script/words.h"

/* Whatever may have defined a view or prepared a statement, a client's lines among it. */
static TextList sql_before(Arena *arena, const Script *script, const Record *record)
{
    TextList texts = {0};
    for (const Record *earlier = script->records.items; earlier < record; earlier++) {
        if (earlier->is_skipped)
            continue;
        if (earlier->type->read_header != client_read) {
            APPEND(arena, &texts, earlier->sql);
            continue;
        }
        BytesList lines = split_lines(arena, bytes_of_text(earlier->sql));
        EACH(line, lines)
            APPEND(arena, &texts, bytes_to_text(arena, *line));
    }
    return texts;
}

void diagnose(Driver *driver, Arena *arena, const Record *record, const Outcome *outcome,
              Judgement *failure)
{
    const char *sql = outcome->anomaly ? outcome->anomaly->sql : record->sql;
    if (sql && symptom_is(&failure->symptom, WRONG_RESULT))
        failure->constructs = constructs_of(arena, sql, sql_before(arena, driver->script, record));
}
