/* EXPLAIN and its options. */
#include <string.h>

#include "sql/parse/convert.h"

static Error *convert_format(const Converter *converter, const PgQuery__DefElem *option,
                             Explain *explain)
{
    const char *word = NULL;
    TRY(convert_option_text(converter, option, &word));
    if (strcmp(word, "json") == 0 || strcmp(word, "xml") == 0 || strcmp(word, "yaml") == 0)
        return error_unsupported(converter->arena, "EXPLAIN (FORMAT %s)", word);
    explain->is_graph = strcmp(word, "graphviz") == 0;
    if (explain->is_graph || strcmp(word, "text") == 0)
        return NULL;
    return error_new(converter->arena, SQLSTATE_INVALID_PARAMETER_VALUE,
                     "unrecognized value for EXPLAIN option \"format\": \"%s\"", word);
}

/* EXPLAIN-6 */
static Error *convert_option(const Converter *converter, const PgQuery__DefElem *option,
                             Explain *explain)
{
    static const char *const unbuilt[] = {"buffers", "settings", "summary", "wal"};
    const char *name = option->defname;
    if (strcmp(name, "verbose") == 0)
        return convert_option_boolean(converter, option, &explain->is_verbose);
    if (strcmp(name, "costs") == 0)
        return convert_option_boolean(converter, option, &explain->has_costs);
    if (strcmp(name, "format") == 0)
        return convert_format(converter, option, explain);
    if (strcmp(name, "distsql") == 0)
        return convert_option_boolean(converter, option, &explain->shows_flows);
    if (strcmp(name, "analyze") == 0)
        return convert_option_boolean(converter, option, &explain->runs);
    if (strcmp(name, "timing") == 0)
        return convert_option_boolean(converter, option, &explain->has_times);
    for (size_t i = 0; i < COUNT_OF(unbuilt); i++) {
        if (strcmp(name, unbuilt[i]) != 0)
            continue;
        bool is_on = false;
        TRY(convert_option_boolean(converter, option, &is_on));
        return is_on ? error_unsupported(converter->arena, "the EXPLAIN option \"%s\"", name)
                     : NULL;
    }
    return error_new(converter->arena, SQLSTATE_SYNTAX_ERROR, "unrecognized EXPLAIN option \"%s\"",
                     name);
}

static Error *convert_options(const Converter *converter, const PgQuery__ExplainStmt *node,
                              Explain *explain)
{
    bool names_timing = false;
    for (size_t i = 0; i < node->n_options; i++) {
        const PgQuery__DefElem *option = node->options[i]->def_elem;
        TRY(convert_option(converter, option, explain));
        names_timing |= strcmp(option->defname, "timing") == 0;
    }
    if (explain->has_times && !explain->runs)
        return error_new(converter->arena, SQLSTATE_INVALID_PARAMETER_VALUE,
                         "EXPLAIN option TIMING requires ANALYZE");
    explain->has_times |= explain->runs && !names_timing;
    explain->shows_flows |= explain->runs || explain->is_graph;
    return NULL;
}

Error *convert_explain(Converter *converter, const PgQuery__ExplainStmt *node, Statement *statement)
{
    Statement *explained = arena_copy(converter->arena, statement, sizeof *statement);
    Explain *explain = NEW(converter->arena, Explain);
    *explain = (Explain){.statement = explained, .has_costs = true};
    statement->kind = STATEMENT_EXPLAIN;
    statement->explain = explain;
    TRY(convert_statement(converter, node->query, explained));
    TRY(convert_options(converter, node, explain));
    TRY(refuse_if(converter, explained->kind == STATEMENT_EXECUTE, "EXPLAIN EXECUTE"));
    TRY(refuse_if(converter, explained->kind == STATEMENT_DECLARE, "EXPLAIN DECLARE"));
    return refuse_if(converter, explained->kind == STATEMENT_DDL, "EXPLAIN of a definition");
}
