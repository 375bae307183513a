/* Prints bound statements. */
#include "sql/bind/bound.h"

#include <inttypes.h>
#include <string.h>

#include "sql/expr/set_function.h"
#include "sql/parse/parse.h"

static const char *const subquery_names[] = {
    [EXPR_SCALAR_SUBQUERY] = "scalar",
    [EXPR_EXISTS] = "exists",
    [EXPR_ANY] = "any",
    [EXPR_ROWS] = "rows",
};

ColumnInfoList result_columns_copy(Arena *arena, ColumnInfoList columns)
{
    ColumnInfoList copy = LIST_COPY(arena, columns);
    EACH(column, copy) {
        column->name = arena_copy_text(arena, column->name);
        column->qualifier = NULL;
    }
    return copy;
}

void column_format(const void *columns, Buffer *out, ColumnId column)
{
    const ColumnInfoList *list = columns;
    buffer_format(out, "%s:%" PRIu32, list->items[column].name, column);
}

void ordering_format(Buffer *out, const ColumnInfoList *columns, Ordering ordering)
{
    EACH(key, ordering) {
        buffer_append_text(out, key == ordering.items ? "" : ", ");
        column_format(columns, out, key->column);
        direction_format(out, key->descending, key->nulls_first);
    }
}

typedef struct Printer {
    Buffer *out;
    const ColumnInfoList *columns;
} Printer;

static void print_column(Printer printer, const char *prefix, ColumnId column)
{
    buffer_append_text(printer.out, prefix);
    column_format(printer.columns, printer.out, column);
}

static void print_typed_column(Printer printer, const char *prefix, ColumnId column)
{
    print_column(printer, prefix, column);
    buffer_append_byte(printer.out, ' ');
    type_format(printer.out, printer.columns->items[column].type);
}

static void print_columns(Printer printer, const char *prefix, ColumnList columns)
{
    for (size_t i = 0; i < columns.count; i++)
        print_column(printer, i > 0 ? ", " : prefix, columns.items[i]);
}

static void print_expr(Printer printer, const char *prefix, const Expr *expr)
{
    buffer_append_text(printer.out, prefix);
    expr_format(printer.out, expr, column_format, printer.columns);
}

static void print_ordering(Printer printer, Ordering ordering)
{
    buffer_append_text(printer.out, ordering.count > 0 ? " order by " : "");
    ordering_format(printer.out, printer.columns, ordering);
}

static void print_scan(Printer printer, const Relation *scan)
{
    buffer_format(printer.out, "scan %s", scan->table->name);
    print_columns(printer, ": ", scan->columns);
}

static void print_values(Printer printer, const Relation *values)
{
    buffer_append_text(printer.out, "values");
    for (size_t i = 0; i < values->columns.count; i++)
        print_typed_column(printer, i > 0 ? ", " : " ", values->columns.items[i]);
    EACH(row, values->rows) {
        buffer_append_text(printer.out, row == values->rows.items ? ": (" : ", (");
        for (size_t i = 0; i < row->count; i++)
            print_expr(printer, i > 0 ? ", " : "", row->items[i]);
        buffer_append_byte(printer.out, ')');
    }
}

static void print_filter(Printer printer, const Relation *filter)
{
    print_expr(printer, "filter ", filter->condition);
}

static void print_project(Printer printer, const Relation *project)
{
    buffer_append_text(printer.out, "project");
    for (size_t i = 0; i < project->columns.count; i++) {
        const Expr *expr = project->expressions.items[i];
        ColumnId column = project->columns.items[i];
        if (expr->kind == EXPR_COLUMN && expr->index == column) {
            print_column(printer, i > 0 ? ", " : " ", column);
        } else {
            print_typed_column(printer, i > 0 ? ", " : " ", column);
            print_expr(printer, " := ", expr);
        }
    }
}

static void print_join(Printer printer, const Relation *join)
{
    buffer_append_text(printer.out, join_traits[join->join].name);
    print_expr(printer, " join on ", join->condition);
}

static void print_group(Printer printer, const Relation *group)
{
    buffer_append_text(printer.out, "group");
    print_columns(printer, " by ", group->keys);
    EACH(aggregate, group->aggregates) {
        print_typed_column(printer, aggregate == group->aggregates.items ? ": " : ", ",
                           aggregate->result);
        buffer_append_text(printer.out, " := ");
        aggregate_format(printer.out, printer.columns, aggregate);
    }
}

static void print_window(Printer printer, const Relation *relation)
{
    window_format(printer.out, printer.columns, relation->window);
}

static void print_limit(Printer printer, const Relation *limit)
{
    if (limit->limit == NO_LIMIT)
        buffer_append_text(printer.out, "limit all");
    else
        buffer_format(printer.out, "limit %" PRId64, limit->limit);
    if (limit->offset > 0)
        buffer_format(printer.out, " offset %" PRId64, limit->offset);
    print_ordering(printer, limit->ordering);
}

static void print_row(Printer printer, const char *prefix, ColumnList row)
{
    buffer_append_text(printer.out, prefix);
    print_columns(printer, "", row);
    buffer_append_byte(printer.out, ')');
}

void write_format(Buffer *out, const ColumnInfoList *columns, const Write *write)
{
    static const char *const verbs[] = {[WRITE_INSERT] = "insert",
                                        [WRITE_UPDATE] = "update",
                                        [WRITE_DELETE] = "delete",
                                        [WRITE_UPSERT] = "upsert"};
    Printer printer = {out, columns};
    buffer_format(out, "%s %s", verbs[write->kind], write->table->name);
    if (write->kind == WRITE_UPSERT) {
        print_row(printer, " (", write->proposed_row);
        buffer_append_text(out, " or");
    }
    print_row(printer, " (", write->kind == WRITE_INSERT ? write->new_row : write->old_row);
    if (write->kind == WRITE_UPDATE || write->kind == WRITE_UPSERT)
        print_row(printer, " to (", write->new_row);
    if (write->conditions.count > 0)
        print_row(printer, " if (", write->conditions);
    EACH(arbiter, write->arbiters)
        buffer_format(out, "%s%s", arbiter == write->arbiters.items ? " on conflict in " : ", ",
                      write->table->indexes.items[*arbiter].name);
    buffer_append_text(out, write->may_repeat_rows ? " once each" : "");
}

static void print_write(Printer printer, const Relation *relation)
{
    write_format(printer.out, printer.columns, relation->write);
}

void set_operation_format(Buffer *out, SetOperator set_operator, bool is_all)
{
    static const char *const names[] = {
        [SET_UNION] = "union", [SET_INTERSECT] = "intersect", [SET_EXCEPT] = "except"};
    buffer_format(out, "%s%s", names[set_operator], is_all ? " all" : "");
}

static void print_set_operation(Printer printer, const Relation *relation)
{
    set_operation_format(printer.out, relation->set_operator, relation->is_all);
    for (size_t i = 0; i < relation->columns.count; i++)
        print_typed_column(printer, i > 0 ? ", " : " ", relation->columns.items[i]);
}

static void print_distinct_on(Printer printer, const Relation *distinct)
{
    print_columns(printer, "distinct on ", distinct->keys);
    print_ordering(printer, distinct->ordering);
}

static void print_fetch(Printer printer, const Relation *fetch)
{
    print_expr(printer, "fetch ", fetch->expressions.items[1]);
    print_columns(printer, " with ties in ", fetch->keys);
    print_expr(printer, " offset ", fetch->expressions.items[0]);
    print_ordering(printer, fetch->ordering);
}

void set_calls_format(Buffer *out, const ColumnInfoList *columns, SetCallList calls)
{
    Printer printer = {out, columns};
    EACH(call, calls) {
        print_column(printer, call == calls.items ? " " : ", ", call->result);
        buffer_format(out, " := %s", set_functions[call->function].signature.name);
        print_row(printer, "(", call->arguments);
    }
}

static void print_project_set(Printer printer, const Relation *relation)
{
    buffer_append_text(printer.out, "project set");
    set_calls_format(printer.out, printer.columns, relation->set_calls);
}

static void print_lateral(Printer printer, const Relation *lateral)
{
    size_t first = lateral->input->columns.count;
    buffer_append_text(printer.out, join_traits[lateral->join].name);
    print_expr(printer, " lateral join to ", lateral->expressions.items[0]);
    for (size_t i = first; i < lateral->columns.count; i++)
        print_column(printer, i > first ? ", " : " as ", lateral->columns.items[i]);
    print_expr(printer, " on ", lateral->condition);
}

static void print_recursion(Printer printer, const Relation *recursion)
{
    buffer_format(printer.out, "recursion %u: ", recursion->work_table);
    print_set_operation(printer, recursion);
    print_expr(printer, " with ", recursion->expressions.items[0]);
}

static void print_work_table(Printer printer, const Relation *relation)
{
    buffer_format(printer.out, "work table %u", relation->work_table);
    print_columns(printer, ": ", relation->columns);
}

static void (*const relation_printers[])(Printer printer, const Relation *relation) = {
    [RELATION_SCAN] = print_scan,
    [RELATION_VALUES] = print_values,
    [RELATION_FILTER] = print_filter,
    [RELATION_PROJECT] = print_project,
    [RELATION_JOIN] = print_join,
    [RELATION_GROUP] = print_group,
    [RELATION_WINDOW] = print_window,
    [RELATION_LIMIT] = print_limit,
    [RELATION_WRITE] = print_write,
    [RELATION_SET_OPERATION] = print_set_operation,
    [RELATION_DISTINCT_ON] = print_distinct_on,
    [RELATION_FETCH] = print_fetch,
    [RELATION_PROJECT_SET] = print_project_set,
    [RELATION_LATERAL] = print_lateral,
    [RELATION_RECURSION] = print_recursion,
    [RELATION_WORK_TABLE] = print_work_table,
};

static void print_relation(Printer printer, const Relation *relation, size_t depth)
{
    if (!relation)
        return;
    buffer_indent(printer.out, depth);
    relation_printers[relation->kind](printer, relation);
    buffer_append_byte(printer.out, '\n');
    print_relation(printer, relation->input, depth + 1);
    print_relation(printer, relation->right, depth + 1);
    EACH(branch, relation->branches)
        print_relation(printer, *branch, depth + 1);
}

static void format_query(Buffer *out, const BoundQuery *query)
{
    Printer printer = {out, &query->columns};
    buffer_append_text(out, query->output.count > 0 ? "output" : "output nothing");
    for (size_t i = 0; i < query->output.count; i++) {
        ColumnId column = query->output.items[i];
        const char *name = query->output_names.items[i];
        print_column(printer, i > 0 ? ", " : " ", column);
        if (strcmp(name, query->columns.items[column].name) != 0)
            buffer_format(out, " as %s", name);
    }
    print_ordering(printer, query->ordering);
    buffer_append_byte(out, '\n');
    print_relation(printer, query->relation, 1);

    for (size_t i = 0; i < query->subqueries.count; i++) {
        const BoundSubquery *subquery = &query->subqueries.items[i];
        if (subquery->is_inlined)
            continue;
        buffer_format(out, "subquery %zu: %s%s\n", i + 1, subquery_names[subquery->kind],
                      subquery->is_correlated ? ", correlated" : "");
        print_relation(printer, subquery->relation, 1);
    }
}

static void format_analyze(Buffer *out, ObjectList tables)
{
    buffer_append_text(out, "analyze");
    for (size_t i = 0; i < tables.count; i++)
        buffer_format(out, "%s%s", i > 0 ? ", " : " ", tables.items[i]->name);
    buffer_append_byte(out, '\n');
}

static void format_set(Buffer *out, const char *setting, TextList values)
{
    buffer_format(out, "set %s to%s", setting, values.count > 0 ? "" : " its default");
    for (size_t i = 0; i < values.count; i++)
        buffer_format(out, "%s%s", i > 0 ? ", " : " ", values.items[i]);
    buffer_append_byte(out, '\n');
}

void bound_format(Buffer *out, const BoundStatement *statement)
{
    switch (statement->kind) {
    case BOUND_QUERY:
    case BOUND_WRITE:
        format_query(out, &statement->query);
        break;
    case BOUND_DDL:
        catalog_changes_format(out, statement->changes);
        break;
    case BOUND_ANALYZE:
        format_analyze(out, statement->tables);
        break;
    case BOUND_SET:
        format_set(out, statement->setting, statement->values);
        break;
    case BOUND_NOTHING:
        buffer_append_text(out, "nothing\n");
        break;
    }
}
