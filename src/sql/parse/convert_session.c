/* The statements that act on the session: settings, prepared statements and DISCARD. */
#include <string.h>

#include "sql/parse/convert.h"
#include "sql/types/value.h"

#define SET_KIND(kind) PG_QUERY__VARIABLE_SET_KIND__VAR_##kind
#define DISCARD_MODE(mode) PG_QUERY__DISCARD_MODE__DISCARD_##mode

/* The interval of SET TIME ZONE becomes the text INTERVAL '...', as the setting takes it. */
static Error *convert_setting_value(Converter *converter, const ParseNode *node, const char **text)
{
    const Syntax *syntax = NULL;
    TRY(refuse_parameter(converter, node));
    TRY(convert_expression(converter, node, &syntax));
    *text = syntax->text;
    if (syntax->kind != SYNTAX_CAST)
        return NULL;

    Value value;
    Buffer literal = {.arena = converter->arena};
    TRY(value_parse(converter->arena, syntax->type, bytes_of_text(syntax->operands.items[0]->text),
                    &value));
    buffer_append_text(&literal, "INTERVAL ");
    value_format_literal(&literal, TYPE_INTERVAL, &value);
    *text = buffer_text(&literal);
    return NULL;
}

Error *convert_set(Converter *converter, const PgQuery__VariableSetStmt *set, Statement *statement)
{
    statement->kind = set->kind == SET_KIND(RESET_ALL) ? STATEMENT_RESET_ALL : STATEMENT_SET;
    statement->is_local = set->is_local;
    if (set->kind == SET_KIND(SET_MULTI))
        return convert_set_transaction(converter, set, statement);
    statement->is_from_current = set->kind == SET_KIND(SET_CURRENT);
    statement->is_reset = set->kind == SET_KIND(RESET);
    statement->setting = arena_copy_text(converter->arena, set->name);
    for (size_t i = 0; i < set->n_args; i++) {
        const char *value = NULL;
        TRY(convert_setting_value(converter, set->args[i], &value));
        APPEND(converter->arena, &statement->values, value);
    }
    return NULL;
}

static bool names_unknown(const PgQuery__TypeName *name)
{
    return name->n_names == 1 && name->n_array_bounds == 0 && name->n_typmods == 0 &&
           strcmp(name->names[0]->string->sval, "unknown") == 0;
}

static Error *convert_prepare(Converter *converter, const PgQuery__PrepareStmt *prepare,
                              Statement *statement)
{
    statement->kind = STATEMENT_PREPARE;
    statement->name = arena_copy_text(converter->arena, prepare->name);
    for (size_t i = 0; i < prepare->n_argtypes; i++) {
        Type type = type_of(TYPE_UNKNOWN);
        if (!names_unknown(prepare->argtypes[i]->type_name))
            TRY(convert_type(converter, prepare->argtypes[i]->type_name, &type));
        APPEND(converter->arena, &statement->parameter_types, type_of(type.id));
    }
    Statement *inner = NEW(converter->arena, Statement);
    *inner = (Statement){.source = statement->source, .text = statement->text};
    statement->inner = inner;
    TRY(convert_statement(converter, prepare->query, inner));
    inner->depth = converter->deepest;
    return NULL;
}

static Error *convert_set_constraints(const Converter *converter,
                                      const PgQuery__ConstraintsSetStmt *set, Statement *statement)
{
    statement->kind = STATEMENT_SET_CONSTRAINTS;
    statement->defers = set->deferred;
    for (size_t i = 0; i < set->n_constraints; i++) {
        APPEND(converter->arena, &statement->tables, {0});
        TRY(convert_table_name(converter, set->constraints[i]->range_var,
                               &LAST(statement->tables)));
    }
    return NULL;
}

Error *convert_session_statement(Converter *converter, const ParseNode *node, Statement *statement)
{
    static const DiscardKind discards[] = {
        [DISCARD_MODE(ALL)] = DISCARD_ALL,
        [DISCARD_MODE(PLANS)] = DISCARD_PLANS,
        [DISCARD_MODE(SEQUENCES)] = DISCARD_SEQUENCES,
        [DISCARD_MODE(TEMP)] = DISCARD_TEMP,
    };
    switch (node->node_case) {
    case NODE_KIND(VARIABLE_SHOW_STMT):
        statement->kind = STATEMENT_SHOW;
        statement->setting = arena_copy_text(converter->arena, node->variable_show_stmt->name);
        return NULL;
    case NODE_KIND(PREPARE_STMT):
        return convert_prepare(converter, node->prepare_stmt, statement);
    case NODE_KIND(EXECUTE_STMT):
        statement->kind = STATEMENT_EXECUTE;
        statement->name = arena_copy_text(converter->arena, node->execute_stmt->name);
        return convert_expressions(converter, node->execute_stmt->params,
                                   node->execute_stmt->n_params, &statement->arguments);
    case NODE_KIND(DEALLOCATE_STMT):
        statement->kind = STATEMENT_DEALLOCATE;
        statement->name = convert_optional_name(converter, node->deallocate_stmt->name);
        return NULL;
    case NODE_KIND(CONSTRAINTS_SET_STMT):
        return convert_set_constraints(converter, node->constraints_set_stmt, statement);
    case NODE_KIND(DISCARD_STMT):
        statement->kind = STATEMENT_DISCARD;
        statement->discard = discards[node->discard_stmt->target];
        return NULL;
    default:
        UNREACHABLE();
    }
}
