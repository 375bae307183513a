/* COPY and its options (COPY-1 to COPY-3). */
#include <string.h>
#include <strings.h>

#include "sql/parse/convert_ddl.h"
#include "sql/parse/copy.h"

/* The options whose defaults depend on the format. NULL if not given. */
typedef struct Marks {
    const char *delimiter;
    const char *null;
    const char *quote;
    const char *escape;
} Marks;

static Error *convert_format(const Converter *converter, const PgQuery__DefElem *option, Copy *copy)
{
    static const char *const names[] = {
        [COPY_TEXT] = "text", [COPY_CSV] = "csv", [COPY_BINARY] = "binary"};
    const char *name = NULL;
    TRY(convert_option_text(converter, option, &name));
    for (copy->format = 0; copy->format < COUNT_OF(names); copy->format++)
        if (strcmp(name, names[copy->format]) == 0)
            return NULL;
    return error_new(converter->arena, SQLSTATE_INVALID_PARAMETER_VALUE,
                     "COPY format \"%s\" not recognized", name);
}

static Error *convert_header(const Converter *converter, const PgQuery__DefElem *option, Copy *copy)
{
    bool is_on = false;
    if (!convert_option_boolean(converter, option, &is_on)) {
        copy->header = is_on ? HEADER_PRESENT : HEADER_NONE;
        return NULL;
    }
    const char *word = NULL;
    TRY(convert_option_text(converter, option, &word));
    if (strcasecmp(word, "match") != 0)
        return error_new(converter->arena, SQLSTATE_SYNTAX_ERROR,
                         "header requires a Boolean value or \"match\"");
    copy->header = HEADER_MATCH;
    return copy->is_from ? NULL
                         : error_new(converter->arena, SQLSTATE_FEATURE_NOT_SUPPORTED,
                                     "cannot use \"%s\" with HEADER in COPY TO", word);
}

static Error *check_encoding(const Converter *converter, const PgQuery__DefElem *option)
{
    const char *name = NULL;
    TRY(convert_option_text(converter, option, &name));
    if (strcasecmp(name, "utf8") == 0 || strcasecmp(name, "utf-8") == 0 ||
        strcasecmp(name, "utf_8") == 0 || strcasecmp(name, "unicode") == 0)
        return NULL;
    return error_unsupported(converter->arena, "the encoding \"%s\"", name);
}

static Error *convert_columns(const Converter *converter, const PgQuery__DefElem *option,
                              TextList *columns)
{
    if (!option->arg || option->arg->node_case != NODE_KIND(LIST))
        return error_at(position_of(option->location),
                        error_new(converter->arena, SQLSTATE_INVALID_PARAMETER_VALUE,
                                  "argument to option \"%s\" must be a list of column names",
                                  option->defname));
    *columns = convert_names(converter, option->arg->list->items, option->arg->list->n_items);
    return NULL;
}

static Error *convert_option(const Converter *converter, const PgQuery__DefElem *option, Copy *copy,
                             Marks *marks)
{
    const char *name = option->defname;
    if (strcmp(name, "format") == 0)
        return convert_format(converter, option, copy);
    if (strcmp(name, "freeze") == 0)
        return convert_option_boolean(converter, option, &copy->freezes);
    if (strcmp(name, "header") == 0)
        return convert_header(converter, option, copy);
    if (strcmp(name, "encoding") == 0)
        return check_encoding(converter, option);
    if (strcmp(name, "delimiter") == 0)
        return convert_option_text(converter, option, &marks->delimiter);
    if (strcmp(name, "null") == 0)
        return convert_option_text(converter, option, &marks->null);
    if (strcmp(name, "quote") == 0)
        return convert_option_text(converter, option, &marks->quote);
    if (strcmp(name, "escape") == 0)
        return convert_option_text(converter, option, &marks->escape);
    if (strcmp(name, "force_not_null") == 0)
        return convert_columns(converter, option, &copy->force_not_null);
    if (strcmp(name, "force_null") == 0)
        return convert_columns(converter, option, &copy->force_null);
    if (strcmp(name, "force_quote") != 0)
        return error_at(position_of(option->location),
                        error_new(converter->arena, SQLSTATE_SYNTAX_ERROR,
                                  "option \"%s\" not recognized", name));
    copy->quotes_all = option->arg && option->arg->node_case == NODE_KIND(A_STAR);
    return copy->quotes_all ? NULL : convert_columns(converter, option, &copy->force_quote);
}

typedef struct Objection {
    bool applies;
    const char *sqlstate;
    const char *message;
} Objection;

#define UNSUPPORTED SQLSTATE_FEATURE_NOT_SUPPORTED
#define INVALID SQLSTATE_INVALID_PARAMETER_VALUE

/* `given` are the marks as written, and `marks` have the defaults too. In PostgreSQL's order. */
static Error *check_options(Arena *arena, const Copy *copy, Marks given, Marks marks)
{
    bool is_csv = copy->format == COPY_CSV;
    bool is_binary = copy->format == COPY_BINARY;
    bool forces_quote = copy->quotes_all || copy->force_quote.count > 0;
    const Objection objections[] = {
        {is_binary && given.delimiter, SQLSTATE_SYNTAX_ERROR,
         "cannot specify DELIMITER in BINARY mode"},
        {is_binary && given.null, SQLSTATE_SYNTAX_ERROR, "cannot specify NULL in BINARY mode"},
        {strlen(marks.delimiter) != 1, UNSUPPORTED,
         "COPY delimiter must be a single one-byte character"},
        {strchr("\r\n", *marks.delimiter), INVALID,
         "COPY delimiter cannot be newline or carriage return"},
        {strchr(marks.null, '\r') || strchr(marks.null, '\n'), INVALID,
         "COPY null representation cannot use newline or carriage return"},
        {!is_csv && strchr("\\.abcdefghijklmnopqrstuvwxyz0123456789", *marks.delimiter), INVALID,
         arena_format(arena, "COPY delimiter cannot be \"%s\"", marks.delimiter)},
        {is_binary && copy->header, UNSUPPORTED, "cannot specify HEADER in BINARY mode"},
        {!is_csv && given.quote, UNSUPPORTED, "COPY quote available only in CSV mode"},
        {strlen(marks.quote) != 1, UNSUPPORTED, "COPY quote must be a single one-byte character"},
        {is_csv && *marks.delimiter == *marks.quote, INVALID,
         "COPY delimiter and quote must be different"},
        {!is_csv && given.escape, UNSUPPORTED, "COPY escape available only in CSV mode"},
        {strlen(marks.escape) != 1, UNSUPPORTED, "COPY escape must be a single one-byte character"},
        {forces_quote && !is_csv, UNSUPPORTED, "COPY force quote available only in CSV mode"},
        {forces_quote && copy->is_from, UNSUPPORTED,
         "COPY force quote only available using COPY TO"},
        {copy->force_not_null.count && !is_csv, UNSUPPORTED,
         "COPY force not null available only in CSV mode"},
        {copy->force_not_null.count && !copy->is_from, UNSUPPORTED,
         "COPY force not null only available using COPY FROM"},
        {copy->force_null.count && !is_csv, UNSUPPORTED,
         "COPY force null available only in CSV mode"},
        {copy->force_null.count && !copy->is_from, UNSUPPORTED,
         "COPY force null only available using COPY FROM"},
        {strchr(marks.null, *marks.delimiter), UNSUPPORTED,
         "COPY delimiter must not appear in the NULL specification"},
        {is_csv && strchr(marks.null, *marks.quote), UNSUPPORTED,
         "CSV quote character must not appear in the NULL specification"},
    };
    for (size_t i = 0; i < COUNT_OF(objections); i++)
        if (objections[i].applies)
            return error_new(arena, objections[i].sqlstate, "%s", objections[i].message);
    return NULL;
}

static Error *convert_options(const Converter *converter, const PgQuery__CopyStmt *source,
                              Copy *copy)
{
    Marks given = {0};
    for (size_t i = 0; i < source->n_options; i++) {
        const PgQuery__DefElem *option = source->options[i]->def_elem;
        for (size_t earlier = 0; earlier < i; earlier++)
            if (strcmp(source->options[earlier]->def_elem->defname, option->defname) == 0)
                return report_redundant_option(converter, option);
        TRY(convert_option(converter, option, copy, &given));
    }
    Marks marks =
        copy->format == COPY_CSV ? (Marks){",", "", "\"", NULL} : (Marks){"\t", "\\N", "\"", NULL};
    marks.delimiter = given.delimiter ? given.delimiter : marks.delimiter;
    marks.null = given.null ? given.null : marks.null;
    marks.quote = given.quote ? given.quote : marks.quote;
    marks.escape = given.escape ? given.escape : marks.quote;
    copy->delimiter = (uint8_t)*marks.delimiter;
    copy->null = bytes_of_text(marks.null);
    copy->quote = (uint8_t)*marks.quote;
    copy->escape = (uint8_t)*marks.escape;
    return check_options(converter->arena, copy, given, marks);
}

static Error *convert_query(Converter *converter, const ParseNode *query, Statement *statement)
{
    Statement *inner = NEW(converter->arena, Statement);
    *inner = (Statement){.source = statement->source, .text = statement->text};
    statement->inner = inner;
    TRY(refuse_if(converter, query->node_case == NODE_KIND(SELECT_STMT) && selects_into(query),
                  "COPY (SELECT INTO)"));
    TRY(convert_statement(converter, query, inner));
    if (inner->kind == STATEMENT_SELECT || inner->returning.count > 0)
        return NULL;
    return error_new(converter->arena, UNSUPPORTED, "COPY query must have a RETURNING clause");
}

Error *convert_copy(Converter *converter, const PgQuery__CopyStmt *source, Statement *statement)
{
    if (source->is_program || *source->filename)
        return error_new(converter->arena, SQLSTATE_INSUFFICIENT_PRIVILEGE,
                         "nobody may COPY to or from a %s of the server; use STDIN or STDOUT, as "
                         "psql's \\copy does",
                         source->is_program ? "program" : "file");
    Copy *copy = NEW(converter->arena, Copy);
    copy->is_from = source->is_from;
    statement->kind = STATEMENT_COPY;
    statement->copy = copy;
    TRY(convert_options(converter, source, copy));
    if (source->query)
        return convert_query(converter, source->query, statement);
    TRY(convert_table_name(converter, source->relation, &statement->table));
    statement->table.position = 0; /* PostgreSQL's errors about it point nowhere */
    for (size_t i = 0; i < source->n_attlist; i++)
        APPEND(converter->arena, &statement->insert_columns,
               {.text = convert_name(converter, source->attlist[i])});
    return convert_expression(converter, source->where_clause, &statement->where);
}
