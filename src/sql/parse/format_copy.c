/* Prints COPY, with every option that applies to its format. */
#include "sql/parse/copy.h"
#include "sql/parse/format.h"

static void format_mark(Buffer *out, const char *option, Bytes mark)
{
    buffer_format(out, ", %s ", option);
    buffer_append_quoted(out, mark, '\'');
}

static void format_options(Buffer *out, const Copy *copy)
{
    static const char *const formats[] = {
        [COPY_TEXT] = "text", [COPY_CSV] = "csv", [COPY_BINARY] = "binary"};
    buffer_format(out, " (FORMAT %s", formats[copy->format]);
    format_if(out, copy->freezes, ", FREEZE");
    format_if(out, copy->header != HEADER_NONE, ", HEADER");
    format_if(out, copy->header == HEADER_MATCH, " MATCH");
    if (copy->format != COPY_BINARY) {
        format_mark(out, "DELIMITER", (Bytes){&copy->delimiter, 1});
        format_mark(out, "NULL", copy->null);
    }
    if (copy->format == COPY_CSV) {
        format_mark(out, "QUOTE", (Bytes){&copy->quote, 1});
        format_mark(out, "ESCAPE", (Bytes){&copy->escape, 1});
    }
    format_if(out, copy->quotes_all, ", FORCE_QUOTE *");
    format_name_list(out, ", FORCE_QUOTE", copy->force_quote);
    format_name_list(out, ", FORCE_NOT_NULL", copy->force_not_null);
    format_name_list(out, ", FORCE_NULL", copy->force_null);
    buffer_append_byte(out, ')');
}

void copy_format(Buffer *out, const Statement *statement)
{
    buffer_append_text(out, "COPY ");
    if (statement->inner) {
        buffer_append_byte(out, '(');
        statement_format(out, statement->inner);
        out->data[out->size - 1] = ')'; /* in place of its line break */
    } else {
        TextList columns = {0};
        EACH(name, statement->insert_columns)
            APPEND(out->arena, &columns, name->text);
        format_table_name(out, statement->table);
        format_name_list(out, "", columns);
    }
    buffer_append_text(out, statement->copy->is_from ? " FROM STDIN" : " TO STDOUT");
    format_options(out, statement->copy);
    format_clause(out, " WHERE ", statement->where);
}
