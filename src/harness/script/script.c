#include "harness/script/script.h"

#include <ctype.h>
#include <string.h>

bool record_is_directive(const Record *record)
{
    return record->kind != RECORD_STATEMENT && record->kind != RECORD_QUERY;
}

bool record_has_sql(const Record *record)
{
    return record->kind != RECORD_LAYOUT && record->kind != RECORD_LOAD;
}

const char *record_subject(const Record *record)
{
    if (record_has_sql(record))
        return record->sql;
    return record->kind == RECORD_LOAD ? record->load_table : record->layout.name;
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
