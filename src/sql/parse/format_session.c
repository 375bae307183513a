/* Prints the statements that act on the session (PARSE-8). */
#include <inttypes.h>

#include "sql/parse/format.h"

const char *discard_command(const Statement *discard)
{
    static const char *const commands[] = {
        [DISCARD_ALL] = "DISCARD ALL",
        [DISCARD_PLANS] = "DISCARD PLANS",
        [DISCARD_SEQUENCES] = "DISCARD SEQUENCES",
        [DISCARD_TEMP] = "DISCARD TEMP",
    };
    return commands[discard->discard];
}

enum {
    MAX_PART_BYTES = 63 /* the scanner cuts an identifier there */
};

/* The grammar joins a name's parts with dots, so the whole can be too long for one identifier. */
static void format_setting(Buffer *out, const char *keywords, const char *name)
{
    buffer_append_text(out, keywords);
    for (Bytes rest = bytes_of_text(name);;) {
        size_t cut = rest.size > MAX_PART_BYTES ? MAX_PART_BYTES : 0;
        while (cut > 0 && (rest.data[cut] != '.' || cut + 1 == rest.size))
            cut--;
        identifier_format(out,
                          bytes_to_text(out->arena, (Bytes){rest.data, cut ? cut : rest.size}));
        if (cut == 0)
            return;
        buffer_append_byte(out, '.');
        rest = (Bytes){rest.data + cut + 1, rest.size - cut - 1};
    }
}

static void format_set(Buffer *out, const Statement *statement)
{
    TextList values = statement->values;
    const char *keywords = statement->is_local ? "SET LOCAL " : "SET ";
    format_setting(out, statement->is_reset ? "RESET " : keywords, statement->setting);
    if (values.count == 0 && !statement->is_reset)
        buffer_append_text(out, statement->is_from_current ? " FROM CURRENT" : " = DEFAULT");
    for (size_t i = 0; i < values.count; i++) {
        buffer_append_text(out, i > 0 ? ", " : " = ");
        buffer_append_quoted(out, bytes_of_text(values.items[i]), '\'');
    }
}

static void format_prepare(Buffer *out, const Statement *statement)
{
    TypeList types = statement->parameter_types;
    format_optional_name(out, "PREPARE ", statement->name);
    for (size_t i = 0; i < types.count; i++) {
        buffer_append_text(out, i > 0 ? ", " : " (");
        declared_type_format(out, types.items[i]);
    }
    buffer_append_text(out, types.count > 0 ? ") AS " : " AS ");
    statement_format(out, statement->inner);
    out->size--; /* its newline */
}

static void format_execute(Buffer *out, const Statement *statement)
{
    format_optional_name(out, "EXECUTE ", statement->name);
    if (statement->arguments.count == 0)
        return;
    buffer_append_text(out, " (");
    syntax_list_format(out, statement->arguments);
    buffer_append_byte(out, ')');
}

static void format_cursor_statement(Buffer *out, const Statement *statement)
{
    if (statement->kind == STATEMENT_DECLARE) {
        format_optional_name(out, "DECLARE ", statement->name);
        buffer_append_text(out, " CURSOR FOR ");
        select_format(out, statement->inner->select);
    } else if (statement->kind == STATEMENT_CLOSE) {
        buffer_append_text(out, statement->name ? "" : "CLOSE ALL");
        format_optional_name(out, "CLOSE ", statement->name);
    } else {
        buffer_append_text(out, statement->kind == STATEMENT_MOVE ? "MOVE " : "FETCH ");
        if (statement->row_count == UINT64_MAX)
            buffer_append_text(out, "ALL");
        else
            buffer_format(out, "%" PRIu64, statement->row_count);
        format_optional_name(out, " FROM ", statement->name);
    }
}

void session_statement_format(Buffer *out, const Statement *statement)
{
    switch (statement->kind) {
    case STATEMENT_SET:
        format_set(out, statement);
        break;
    case STATEMENT_RESET_ALL:
        buffer_append_text(out, "RESET ALL");
        break;
    case STATEMENT_SHOW:
        format_setting(out, "SHOW ", statement->setting);
        break;
    case STATEMENT_PREPARE:
        format_prepare(out, statement);
        break;
    case STATEMENT_EXECUTE:
        format_execute(out, statement);
        break;
    case STATEMENT_DEALLOCATE:
        buffer_append_text(out, statement->name ? "" : "DEALLOCATE ALL");
        format_optional_name(out, "DEALLOCATE ", statement->name);
        break;
    case STATEMENT_SET_CONSTRAINTS:
        buffer_append_text(out, statement->tables.count > 0 ? "SET CONSTRAINTS "
                                                            : "SET CONSTRAINTS ALL");
        for (size_t i = 0; i < statement->tables.count; i++) {
            separator_format(out, i);
            format_table_name(out, statement->tables.items[i]);
        }
        buffer_append_text(out, statement->defers ? " DEFERRED" : " IMMEDIATE");
        break;
    case STATEMENT_DECLARE:
    case STATEMENT_FETCH:
    case STATEMENT_MOVE:
    case STATEMENT_CLOSE:
        format_cursor_statement(out, statement);
        break;
    case STATEMENT_DISCARD:
        buffer_append_text(out, discard_command(statement));
        break;
    default:
        UNREACHABLE();
    }
}
