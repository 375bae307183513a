#include "harness/model/meaning.h"

/* 2001-02-03 04:05:06.007008 and 2038-11-24 17:48:39.654321, in microseconds since 2000. */
static const int64_t instants[] = {INT64_C(34488306007008), INT64_C(1227548919654321)};

Environment environment_of_query(Trial *trial)
{
    const BoundQuery *query = &trial->statement->query;
    trial_spend(trial, query->columns.count + query->subqueries.count);
    return (Environment){
        .trial = trial,
        .columns = NEW_ARRAY(trial->arena, Cell *, query->columns.count),
        .uncorrelated = NEW_ARRAY(trial->arena, const Rows *, query->subqueries.count),
    };
}

Environment environment_of_row(Trial *trial, Row row)
{
    return (Environment){.trial = trial, .columns = row.cells};
}

void environment_enter(const Environment *environment, ColumnList columns, Row row)
{
    trial_spend(environment->trial, 1 + columns.count / 8);
    for (size_t i = 0; i < columns.count; i++)
        environment->columns[columns.items[i]] = row.cells[i];
}

uint32_t position_in(const Relation *relation, ColumnId column)
{
    for (uint32_t position = 0; position < relation->columns.count; position++)
        if (relation->columns.items[position] == column)
            return position;
    UNREACHABLE();
}

IndexList positions_in(Trial *trial, const Relation *relation, ColumnList columns)
{
    IndexList positions = {0};
    trial_spend(trial, columns.count);
    EACH(column, columns)
        APPEND(trial->arena, &positions, position_in(relation, *column));
    return positions;
}

Ordering ordering_in(Trial *trial, const Relation *relation, Ordering ordering)
{
    ordering = LIST_COPY(trial->arena, ordering);
    EACH(key, ordering)
        key->column = position_in(relation, key->column);
    return ordering;
}

EvaluationContext context_at_any_time(const Conventions *conventions, bool is_later)
{
    return (EvaluationContext){.conventions = *conventions,
                               .transaction_start = instants[is_later],
                               .statement_start = instants[is_later]};
}
