/* Prints BEGIN, COMMIT, ROLLBACK, savepoints, LOCK and SET TRANSACTION (PARSE-8). */
#include "sql/parse/format.h"

static const char *const keywords[] = {
    [STATEMENT_BEGIN] = "BEGIN",
    [STATEMENT_START_TRANSACTION] = "START TRANSACTION",
    [STATEMENT_SET_TRANSACTION] = "TRANSACTION",
    [STATEMENT_SET_CHARACTERISTICS] = "SESSION CHARACTERISTICS AS TRANSACTION",
    [STATEMENT_COMMIT] = "COMMIT",
    [STATEMENT_ROLLBACK] = "ROLLBACK",
    [STATEMENT_SAVEPOINT] = "SAVEPOINT ",
    [STATEMENT_RELEASE] = "RELEASE SAVEPOINT ",
    [STATEMENT_ROLLBACK_TO] = "ROLLBACK TO SAVEPOINT ",
};

static const char *const mode_keywords[] = {
    [MODE_READ_COMMITTED] = "ISOLATION LEVEL READ COMMITTED",
    [MODE_READ_UNCOMMITTED] = "ISOLATION LEVEL READ UNCOMMITTED",
    [MODE_REPEATABLE_READ] = "ISOLATION LEVEL REPEATABLE READ",
    [MODE_SERIALIZABLE] = "ISOLATION LEVEL SERIALIZABLE",
    [MODE_READ_ONLY] = "READ ONLY",
    [MODE_READ_WRITE] = "READ WRITE",
    [MODE_DEFERRABLE] = "DEFERRABLE",
    [MODE_NOT_DEFERRABLE] = "NOT DEFERRABLE",
};

static void format_lock(Buffer *out, const Statement *statement)
{
    static const char *const modes[] = {
        [LOCK_ACCESS_SHARE] = "ACCESS SHARE",
        [LOCK_ROW_SHARE] = "ROW SHARE",
        [LOCK_ROW_EXCLUSIVE] = "ROW EXCLUSIVE",
        [LOCK_SHARE_UPDATE_EXCLUSIVE] = "SHARE UPDATE EXCLUSIVE",
        [LOCK_SHARE] = "SHARE",
        [LOCK_SHARE_ROW_EXCLUSIVE] = "SHARE ROW EXCLUSIVE",
        [LOCK_EXCLUSIVE] = "EXCLUSIVE",
        [LOCK_ACCESS_EXCLUSIVE] = "ACCESS EXCLUSIVE",
    };
    buffer_append_text(out, "LOCK TABLE ");
    for (size_t i = 0; i < statement->tables.count; i++) {
        separator_format(out, i);
        format_table_name(out, statement->tables.items[i]);
    }
    buffer_format(out, " IN %s MODE", modes[statement->lock_mode]);
}

void transaction_control_format(Buffer *out, const Statement *statement)
{
    StatementKind kind = statement->kind;
    if (kind == STATEMENT_LOCK) {
        format_lock(out, statement);
        return;
    }
    if (kind == STATEMENT_SET_TRANSACTION || kind == STATEMENT_SET_CHARACTERISTICS)
        buffer_append_text(out, statement->is_local ? "SET LOCAL " : "SET ");
    buffer_append_text(out, keywords[kind]);
    if (statement->name)
        identifier_format(out, statement->name);
    for (size_t i = 0; i < statement->modes.count; i++)
        buffer_format(out, "%s%s", i > 0 ? ", " : " ", mode_keywords[statement->modes.items[i]]);
    buffer_append_text(out, statement->is_chained ? " AND CHAIN" : "");
}
