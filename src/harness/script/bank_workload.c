/* Finds the transfers and the audits among the statements of a bank's clients. */
#include "harness/script/workload.h"

#include "harness/oracle/bank.h"
#include "harness/script/arguments.h"

#define ENTRY_START "INSERT INTO ledger"

enum {
    LEDGER_COLUMNS = 4,
};

/* CLIENT-10. The rest may hold variables, and is read when it has run. */
static Error *vet(Arena *arena, const char *sql)
{
    int64_t id = 0;
    if (!take_pattern(&sql, ENTRY_START, NULL) || take_pattern(&sql, " VALUES (#, ", &id))
        return NULL;
    return MALFORMED(arena, "\"check bank\" knows a transfer only as " ENTRY_START
                            " VALUES (ID, SOURCE, TARGET, AMOUNT)");
}

static Transfer transfer_of(const int64_t numbers[LEDGER_COLUMNS])
{
    return (Transfer){numbers[0], numbers[1], numbers[2], numbers[3]};
}

static const Anomaly *read_row(Arena *arena, size_t line, const Batch *rows, size_t row,
                               int64_t numbers[LEDGER_COLUMNS])
{
    for (size_t column = 0; column < rows->column_count; column++)
        RULE_OUT(cell_integer(arena, line, rows, row, column, &numbers[column]));
    return NULL;
}

static const Anomaly *read_books(Arena *arena, size_t line, const StatementResult *census,
                                 Books *books)
{
    int64_t numbers[LEDGER_COLUMNS] = {0};
    for (size_t row = 0; row < census->previous->rows->row_count; row++) {
        RULE_OUT(read_row(arena, line, census->previous->rows, row, numbers));
        APPEND(arena, &books->accounts, {numbers[0], numbers[1]});
    }
    for (size_t row = 0; row < census->rows->row_count; row++) {
        RULE_OUT(read_row(arena, line, census->rows, row, numbers));
        APPEND(arena, &books->ledger, transfer_of(numbers));
    }
    return NULL;
}

static const Anomaly *add_audit(Arena *arena, BankTransaction *transaction,
                                const Exchange *exchange)
{
    const Batch *rows = exchange->result.rows;
    size_t total_column = result_find_column(&exchange->result, bytes_of_text("total"));
    size_t lowest_column = result_find_column(&exchange->result, bytes_of_text("lowest"));
    if (total_column == rows->column_count)
        return NULL;

    BankAudit audit = {0};
    for (size_t row = 0; row < rows->row_count; row++) {
        int64_t total = 0;
        int64_t lowest = 0;
        RULE_OUT(cell_integer(arena, exchange->line, rows, row, total_column, &total));
        if (lowest_column < rows->column_count)
            RULE_OUT(cell_integer(arena, exchange->line, rows, row, lowest_column, &lowest));
        if (__builtin_add_overflow(audit.total, total, &audit.total))
            return anomaly_new(arena, "unreadable value", "The total of line %zu is too large.",
                               exchange->line);
        audit.lowest = MIN(audit.lowest, lowest);
    }
    APPEND(arena, &transaction->audits, audit);
    return NULL;
}

static const Anomaly *add_exchange(Arena *arena, BankTransaction *transaction,
                                   const Exchange *exchange)
{
    const char *sql = exchange->sql;
    if (!take_pattern(&sql, ENTRY_START, NULL))
        return exchange->has_result && exchange->result.rows
                   ? add_audit(arena, transaction, exchange)
                   : NULL;

    int64_t numbers[LEDGER_COLUMNS];
    if (!take_pattern(&sql, " VALUES (#, #, #, #)", numbers) || *sql)
        return anomaly_new(arena, "unreadable value",
                           "Line %zu is no transfer of four integers: %s", exchange->line,
                           exchange->sql);
    APPEND(arena, &transaction->transfers, transfer_of(numbers));
    return NULL;
}

static const Anomaly *judge(Arena *arena, const ClientLog *log)
{
    BankHistory history = {0};
    RULE_OUT(read_books(arena, log->line, &log->opening, &history.opening));
    RULE_OUT(read_books(arena, log->line, &log->closing, &history.closing));
    EACH(logged, log->transactions) {
        BankTransaction transaction = {.episode = logged->episode};
        EACH(exchange, logged->exchanges)
            RULE_OUT(add_exchange(arena, &transaction, exchange));
        APPEND(arena, &history.transactions, transaction);
    }
    return bank_check(arena, &history);
}

const Workload bank_workload = {
    "bank", "SELECT id, balance FROM accounts; SELECT id, source, target, amount FROM ledger", vet,
    judge};
