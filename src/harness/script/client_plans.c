#include "harness/script/client_plans.h"

#include <ctype.h>
#include <string.h>

#include "base/random.h"
#include "harness/script/arguments.h"
#include "harness/script/cases.h"
#include "harness/script/sql_lexer.h"
#include "harness/script/words.h"

#define GUARD "-- or roll back"

static const Workload *const workloads[] = {&append_workload, &bank_workload, &model_workload};

/* Removes all up to and with the next such sign. False if there is none. */
static bool skip_past_sign(Bytes *sql, const char *sign)
{
    for (Lexeme lexeme; (lexeme = take_lexeme(sql)).kind != LEXEME_END;) {
        if (bytes_are_text(lexeme.text, sign))
            return true;
    }
    return false;
}

/* The `--` comment that ends a line, or else its end. */
static const char *find_last_comment(const char *line)
{
    const char *tail = line;
    for (Bytes rest = bytes_of_text(line); take_lexeme(&rest).kind != LEXEME_END;)
        tail = (const char *)rest.data;
    const char *comment = strstr(tail, "--");
    return comment ? comment : tail + strlen(tail);
}

Bytes sql_find_variable(const char *sql)
{
    for (Bytes rest = bytes_of_text(sql); skip_past_sign(&rest, ":");) {
        Bytes name = {.data = rest.data};
        while (isalnum(name.data[name.size]) || name.data[name.size] == '_')
            name.size++;
        if (name.size > 0 && !isdigit(name.data[0]))
            return name;
    }
    return (Bytes){0};
}

Error *client_read(Arena *arena, Script *script, Bytes rest, Record *record)
{
    Arguments arguments;
    TRY(arguments_read(arena, script, rest, "gateway pause user", &arguments));
    TRY(arguments_expect_words(&arguments, 0,
                               "client [gateway=NODE] [pause=DURATION] [user=ROLE]"));
    ClientPlan *plan = record->details = NEW(arena, ClientPlan);
    *plan = (ClientPlan){record->type, .gateway = 1};
    TRY(argument_node(&arguments, "gateway", &plan->gateway));
    TRY(argument_text(&arguments, "user", &plan->user));
    return argument_duration(&arguments, "pause", &plan->pause);
}

static Error *read_role(Arena *arena, PlannedStatement *statement)
{
    const char *sql = statement->sql;
    if (sql_starts_with_any(sql, "BEGIN"))
        statement->role = ROLE_BEGIN;
    else if (strcasecmp(sql, "COMMIT") == 0)
        statement->role = ROLE_COMMIT;
    else if (strcasecmp(sql, "ROLLBACK") == 0)
        statement->role = ROLE_ROLLBACK;
    else if (sql_starts_with_any(sql, "START COMMIT END ROLLBACK ABORT") &&
             !strcasestr(sql, " TO "))
        return MALFORMED(arena,
                         "a client's transaction runs from BEGIN to a bare COMMIT or ROLLBACK");
    return NULL;
}

void take_timing(Arena *arena, Bytes *line, Timing *timing)
{
    *line = without_leading_blanks(*line);
    Bytes rest = *line;
    Bytes word = take_until(&rest, ':');
    uint64_t turn = 0;
    if (word.size == line->size || !isdigit(line->data[0]))
        return;
    if (word_to_number(word, &turn))
        timing->turn = turn;
    else if (word_read_duration(&(Arguments){.arena = arena}, word, &timing->delay))
        return;
    *line = without_leading_blanks(rest);
}

/* PIN-6, PIN-8 */
static Error *read_timing(Arena *arena, const ClientPlan *plan, Bytes *line, Timing *timing)
{
    uint64_t before = plan->transactions.count > 0 ? LAST(LAST(plan->transactions)).timing.turn : 0;
    timing->turn = before;
    take_timing(arena, line, timing);
    return timing->turn < before ? MALFORMED(arena, "a client's turns must not go down") : NULL;
}

/* CLIENT-1, CLIENT-3 */
static Error *read_statement(Arena *arena, Bytes line, PlannedStatement *statement)
{
    const char *text = bytes_to_text(arena, line);
    const char *comment = find_last_comment(text);
    statement->needs_row = *comment;
    if (*comment && strcmp(comment, GUARD) != 0)
        return MALFORMED(arena, "a client's statement may end in \"" GUARD "\"; any other comment "
                                "takes a line of its own, after #");

    line = without_trailing_blanks((Bytes){line.data, (size_t)(comment - text)});
    line.size -= line.size > 0 && line.data[line.size - 1] == ';';
    statement->sql = bytes_to_text(arena, line);
    if (line.size == 0 || skip_past_sign(&line, ";"))
        return MALFORMED(arena, "a client has one statement on each line");
    return read_role(arena, statement);
}

static bool is_open(const ClientPlan *plan)
{
    if (plan->transactions.count == 0)
        return false;
    PlannedTransaction last = LAST(plan->transactions);
    return last.items[0].role == ROLE_BEGIN && LAST(last).role <= ROLE_BEGIN;
}

static Error *add_statement(Arena *arena, ClientPlan *plan, PlannedStatement statement)
{
    bool is_in_block = is_open(plan);
    if (is_in_block && statement.role == ROLE_BEGIN)
        return MALFORMED(arena, "the BEGIN of line %zu has not ended",
                         LAST(plan->transactions).items[0].line);
    if (!is_in_block && statement.role > ROLE_BEGIN)
        return MALFORMED(arena, "no BEGIN comes before this %s", statement.sql);
    if ((!is_in_block || statement.role != ROLE_WORK) &&
        (statement.needs_row || sql_find_variable(statement.sql).data))
        return MALFORMED(arena, "variables and \"" GUARD "\" belong between BEGIN and its end");

    if (!is_in_block)
        APPEND(arena, &plan->transactions, {0});
    APPEND(arena, &LAST(plan->transactions), statement);
    return NULL;
}

static Error *expect_no_output(Arena *arena, const Record *record)
{
    if (record->source.divider.size == 0)
        return NULL;
    return MALFORMED(arena, "\"%s\" takes no ----: the checker judges what clients see",
                     record->type->name);
}

/* From the file's text, since the record's SQL has lost its comment lines and so its numbering. */
Error *client_read_transactions(Arena *arena, Script *script, Record *record)
{
    TRY(expect_no_output(arena, record));
    ClientPlan *plan = record->details;
    const uint8_t *start = record->source.header.data;
    Bytes rest = {start, (size_t)(record->source.divider.data - start)};
    (void)take_line(&rest);
    for (size_t number = record->line + 1; rest.size > 0; number++) {
        Bytes line = without_trailing_blanks(without_leading_blanks(take_line(&rest)));
        if (line.data[0] == '#')
            continue;
        PlannedStatement statement = {.line = number};
        Error *error = read_timing(arena, plan, &line, &statement.timing);
        if (error || (error = read_statement(arena, line, &statement)) ||
            (error = add_statement(arena, plan, statement))) {
            record->line = number;
            return error;
        }
        script->data_bytes += sql_starts_with_any(statement.sql, "INSERT") ? line.size : 0;
    }
    if (!is_open(plan))
        return NULL;
    record->line = LAST(plan->transactions).items[0].line;
    return MALFORMED(arena, "this BEGIN has no COMMIT or ROLLBACK before the blank line");
}

Error *check_read(Arena *arena, Script *script, Bytes rest, Record *record)
{
    Arguments arguments;
    TRY(arguments_read(arena, script, rest, "", &arguments));
    TextList names = {0};
    for (size_t i = 0; i < COUNT_OF(workloads); i++)
        APPEND(arena, &names, workloads[i]->name);
    size_t position =
        arguments.words.count == 1 ? word_position(arguments.words.items[0], names) : names.count;
    if (position == names.count)
        return MALFORMED(arena, "\"check\" takes the name of a workload: %s",
                         names_as_choice(arena, names));

    CheckPlan *plan = record->details = NEW(arena, CheckPlan);
    plan->workload = workloads[position];
    if (plan->workload == &append_workload && script->records.count > 0 &&
        record_section(script->records.items))
        plan->workload = &case_append_workload;
    record->subject = plan->workload->name;
    script->oracles |= plan->workload == &model_workload ? ORACLE_MODEL : 0;
    return NULL;
}

static bool is_read_by(const Record *record, HeaderReader *reader)
{
    return !record->is_skipped && record->type->read_header == reader;
}

/* The position of the first record after the last `check`. */
static size_t first_unchecked(const Script *script)
{
    size_t position = script->records.count;
    while (position > 0 && !is_read_by(&script->records.items[position - 1], check_read))
        position--;
    return position;
}

/* CLIENT-12: BEGIN and COMMIT are alike everywhere, so all hang on the first real statement. */
static void label_statements(Map *occurrences, PlannedTransaction *transaction)
{
    const char *first = transaction->items[transaction->count > 1].sql;
    uint64_t base = label_next(occurrences, bytes_hash(bytes_of_text(first), 0));
    EACH(statement, *transaction)
        statement->label = label_next(occurrences, bytes_hash(bytes_of_text(statement->sql), base));
}

static Error *vet_transaction(Arena *arena, Record *check, PlannedTransaction transaction)
{
    const CheckPlan *plan = check->details;
    EACH(statement, transaction) {
        Error *error = statement->role == ROLE_WORK && plan->workload->vet
                           ? plan->workload->vet(arena, statement->sql)
                           : NULL;
        if (error) {
            check->line = statement->line;
            return error;
        }
    }
    return NULL;
}

/* CLIENT-2 */
Error *check_take_clients(Arena *arena, Script *script, Record *record)
{
    TRY(expect_no_output(arena, record));
    CheckPlan *plan = record->details;
    Map occurrences = {.arena = arena};
    for (size_t i = first_unchecked(script); i < script->records.count; i++) {
        if (!is_read_by(&script->records.items[i], client_read))
            continue;
        ClientPlan *client = script->records.items[i].details;
        APPEND(arena, &plan->clients, client);
        EACH(transaction, client->transactions) {
            TRY(vet_transaction(arena, record, *transaction));
            label_statements(&occurrences, transaction);
        }
    }
    return plan->clients.count > 0 ? NULL
                                   : MALFORMED(arena, "\"check\" needs a \"client\" before it");
}

Error *clients_expect_checked(Arena *arena, const Script *script, size_t *line)
{
    for (size_t i = first_unchecked(script); i < script->records.count; i++) {
        if (is_read_by(&script->records.items[i], client_read)) {
            *line = script->records.items[i].line;
            return MALFORMED(arena, "no \"check\" follows to run this client");
        }
    }
    return NULL;
}
