#include "server/session/analyze.h"

#include "runtime/event.h"
#include "server/catalog/row_reader.h"
#include "server/session/overseer.h"
#include "server/session/phases.h"
#include "sql/catalog/survey.h"

enum {
    ROWS_OF_A_LARGE_CHANGE = 100000
};

static Error *add_page(void *survey, Arena *arena, const RowPage *page)
{
    survey_add(survey, arena, page->rows);
    return NULL;
}

/* STATS-1, STATS-4: statistics need not be current at the commit, so no writer is a conflict. */
static Error *analyze_table(const Execution *execution, const TableDescriptor *table)
{
    Arena *arena = arena_create_child(execution->arena);
    change_counts_reset(execution->services->changes, table->id);
    Survey *survey = survey_start(arena, table);
    TRY(visit_rows(transaction_untracked(execution->transaction, arena), arena, table, add_page,
                   survey));
    const TableStatistics *statistics = survey_finish(survey);
    TRY(catalog_store_statistics(execution->transaction, arena, table->id, statistics));
    overseer_note_statistics(execution->services, table->id);
    EVENT(execution->services->runtime, "table-analyzed", NUMBER_FIELD("table", table->id),
          NUMBER_FIELD("rows", statistics->row_count));
    arena_destroy(arena);
    return NULL;
}

Error *analyze_tables(const Execution *execution, ObjectList tables)
{
    EACH(table, tables)
        TRY(analyze_table(execution, (*table)->table));
    return NULL;
}

Error *analyze_run(const Execution *execution, const Statement *statement)
{
    BoundStatement bound;
    TRY(execution_check_writable(execution));
    TRY(execution_bind(execution, statement, &bound));
    execution->result->warning = bound.warning;
    return analyze_tables(execution, bound.tables);
}

void analyze_note_changes(Session *session, uint32_t table, uint64_t rows)
{
    if (rows == 0 || !change_counts_add(session->services->changes, table, rows))
        return;
    session->has_loaded_much |= session->recipient && rows >= ROWS_OF_A_LARGE_CHANGE;
    for (size_t i = 0; i < session->stale_table_count; i++) {
        if (session->stale_tables[i] == table)
            return;
    }
    if (session->stale_table_count < COUNT_OF(session->stale_tables))
        session->stale_tables[session->stale_table_count++] = table;
}

typedef struct Refresh {
    uint32_t table;
    uint64_t own_reset; /* the number of its last attempt's reset of the count, or 0 */
} Refresh;

static Error *refresh_if_stale(Execution *execution, void *context)
{
    Refresh *refresh = context;
    const Services *services = execution->services;
    StatisticsSource source =
        catalog_statistics(services->catalog, execution->transaction, execution->arena);
    const TableStatistics *statistics = NULL;
    TRY(source.find(source.context, execution->arena, refresh->table, &statistics));
    bool is_latest = refresh->own_reset != 0 && /* STATS-8 */
                     refresh->own_reset == change_counts_resets(services->changes, refresh->table);
    const Object *object = NULL;
    if (change_counts_outdate(services->changes, refresh->table, statistics) || is_latest)
        TRY(lookup_id(execution_lookup(execution), refresh->table, &object));
    if (!object)
        return NULL;
    refresh->own_reset = change_counts_resets(services->changes, refresh->table) + 1;
    return analyze_table(execution, object->table);
}

/* STATS-6, STATS-7: the statement has succeeded, and nothing here can change that. */
static void refresh_stale_tables(Session *session, Arena *arena)
{
    for (; session->stale_table_count > 0; session->stale_table_count--) {
        Refresh refresh = {.table = session->stale_tables[session->stale_table_count - 1]};
        Arena *scratch = arena_create_child(arena);
        Error *error = session_transact(session, scratch, refresh_if_stale, &refresh);
        if (error)
            EVENT(session->services->runtime, "statistics-left-stale",
                  NUMBER_FIELD("table", refresh.table), TEXT_FIELD("sqlstate", error->sqlstate));
        arena_destroy(scratch);
    }
}

static void refresh_and_close(void *argument)
{
    Session *session = argument;
    refresh_stale_tables(session, session->arena);
    session_close(session);
}

/* BULK-8 */
void analyze_stale_tables(Session *session, Arena *arena)
{
    if (!session->has_loaded_much) {
        refresh_stale_tables(session, arena);
        return;
    }
    Session *helper = session_open(session->services);
    session_adopt_settings(helper, session_lasting_settings(session));
    memcpy(helper->stale_tables, session->stale_tables, sizeof session->stale_tables);
    helper->stale_table_count = session->stale_table_count;
    session->stale_table_count = 0;
    session->has_loaded_much = false;
    fiber_spawn(session->services->runtime, "statistics", refresh_and_close, helper);
}
