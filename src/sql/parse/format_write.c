/* Prints INSERT, UPDATE and DELETE (PARSE-8). */
#include "sql/parse/format.h"

static void format_target(Buffer *out, const char *keywords, const Statement *statement)
{
    buffer_append_text(out, keywords);
    format_table_name(out, statement->table);
    format_optional_name(out, " AS ", statement->alias);
}

static void format_columns(Buffer *out, const char *opening, NameList columns, const char *closing)
{
    buffer_append_text(out, opening);
    for (size_t i = 0; i < columns.count; i++) {
        separator_format(out, i);
        identifier_format(out, columns.items[i].text);
    }
    buffer_append_text(out, closing);
}

static void format_assignment(Buffer *out, const Assignment *assignment)
{
    bool has_brackets = assignment->form != ASSIGN_VALUE;
    buffer_append_text(out, has_brackets ? "(" : "");
    for (size_t i = 0; i < assignment->columns.count; i++) {
        separator_format(out, i);
        identifier_format(out, assignment->columns.items[i].text);
        subscripts_format(out, assignment->subscripts.items[i]);
    }
    buffer_append_text(out, has_brackets ? ") = " : " = ");
    buffer_append_text(out, assignment->form == ASSIGN_ROW ? "ROW(" : "");
    syntax_list_format(out, assignment->values);
    buffer_append_text(out, assignment->form == ASSIGN_ROW ? ")" : "");
}

static void format_assignments(Buffer *out, AssignmentList assignments)
{
    EACH(assignment, assignments) {
        buffer_append_text(out, assignment == assignments.items ? " SET " : ", ");
        format_assignment(out, assignment);
    }
}

static void format_on_conflict(Buffer *out, const OnConflict *clause)
{
    buffer_append_text(out, " ON CONFLICT");
    format_optional_name(out, " ON CONSTRAINT ", clause->constraint);
    for (size_t i = 0; i < clause->keys.count; i++)
        format_clause(out, i > 0 ? "), (" : " ((", clause->keys.items[i]);
    buffer_append_text(out, clause->keys.count > 0 ? "))" : "");
    format_clause(out, " WHERE ", clause->key_condition);
    buffer_append_text(out, clause->assignments.count > 0 ? " DO UPDATE" : " DO NOTHING");
    format_assignments(out, clause->assignments);
    format_clause(out, " WHERE ", clause->where);
}

static void format_insert(Buffer *out, const Statement *statement)
{
    format_target(out, "INSERT INTO ", statement);
    if (statement->insert_columns.count > 0)
        format_columns(out, " (", statement->insert_columns, ")");
    if (statement->overriding != OVERRIDING_NOTHING)
        buffer_format(out, " OVERRIDING %s VALUE",
                      statement->overriding == OVERRIDING_USER_VALUE ? "USER" : "SYSTEM");
    buffer_append_byte(out, ' ');
    if (statement->select)
        select_format(out, statement->select);
    else
        buffer_append_text(out, "DEFAULT VALUES");
    if (statement->on_conflict)
        format_on_conflict(out, statement->on_conflict);
}

static void format_update(Buffer *out, const Statement *statement)
{
    format_target(out, "UPDATE ", statement);
    format_assignments(out, statement->assignments);
    from_format(out, " FROM ", statement->from);
}

static void format_delete(Buffer *out, const Statement *statement)
{
    format_target(out, "DELETE FROM ", statement);
    from_format(out, " USING ", statement->from);
}

void write_statement_format(Buffer *out, const Statement *statement)
{
    with_format(out, &statement->with);
    if (statement->kind == STATEMENT_INSERT)
        format_insert(out, statement);
    else if (statement->kind == STATEMENT_UPDATE)
        format_update(out, statement);
    else
        format_delete(out, statement);
    if (statement->where) {
        buffer_append_text(out, " WHERE ");
        syntax_format(out, statement->where);
    }
    items_format(out, " RETURNING ", statement->returning);
}
