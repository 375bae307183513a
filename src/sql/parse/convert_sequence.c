/* CREATE SEQUENCE and ALTER SEQUENCE, and the same options on an identity column. */
#include <string.h>

#include "sql/parse/convert_ddl.h"

/* The grammar's. */
static const char *const option_names[SEQUENCE_OPTION_COUNT] = {
    [SEQUENCE_INCREMENT] = "increment", [SEQUENCE_MINVALUE] = "minvalue",
    [SEQUENCE_MAXVALUE] = "maxvalue",   [SEQUENCE_START] = "start",
    [SEQUENCE_RESTART] = "restart",     [SEQUENCE_CACHE] = "cache",
    [SEQUENCE_CYCLE] = "cycle",         [SEQUENCE_AS] = "as",
    [SEQUENCE_OWNED_BY] = "owned_by",   [SEQUENCE_NAME] = "sequence_name",
    [SEQUENCE_GENERATED] = "generated",
};

static Generation generation_of(int letter)
{
    return letter == 'a' ? GENERATED_ALWAYS : GENERATED_BY_DEFAULT;
}

static Error *convert_number(const Converter *converter, const ParseNode *node, Value *number)
{
    if (node && node->node_case == NODE_KIND(FLOAT))
        return value_parse(converter->arena, type_of(TYPE_BIGINT),
                           bytes_of_text(node->float_->fval), number);
    *number = node ? (Value){.integer = node->integer->ival} : NULL_VALUE;
    return NULL;
}

static Error *convert_owner(const Converter *converter, TextList parts, SequenceOptions *options)
{
    if (parts.count == 1)
        return strcmp(parts.items[0], "none") == 0
                   ? NULL
                   : error_new(converter->arena, SQLSTATE_SYNTAX_ERROR, "invalid OWNED BY option");
    options->owner_column = parts.items[--parts.count];
    return convert_dotted_name(converter, parts, &options->owner);
}

static Error *convert_option(const Converter *converter, SequenceOption option,
                             const ParseNode *node, SequenceOptions *options)
{
    switch (option) {
    case SEQUENCE_CYCLE:
        options->cycles = node->boolean->boolval;
        return NULL;
    case SEQUENCE_AS:
        return convert_type(converter, node->type_name, &options->type);
    case SEQUENCE_OWNED_BY:
        return convert_owner(
            converter, convert_names(converter, node->list->items, node->list->n_items), options);
    case SEQUENCE_NAME:
        return convert_dotted_name(converter,
                                   convert_names(converter, node->list->items, node->list->n_items),
                                   &options->name);
    case SEQUENCE_GENERATED:
        options->generation = generation_of(node->integer->ival);
        return NULL;
    default:
        return convert_number(converter, node, &options->numbers[option]);
    }
}

static Error *convert_options(const Converter *converter, ParseNode *const *nodes, size_t count,
                              bool defines_identity, SequenceOptions *options)
{
    for (size_t i = 0; i < count; i++) {
        const PgQuery__DefElem *element = nodes[i]->def_elem;
        SequenceOption option = 0;
        while (option < SEQUENCE_GENERATED && strcmp(option_names[option], element->defname) != 0)
            option++;
        if (options->has[option] || (option == SEQUENCE_AS && defines_identity))
            return report_redundant_option(converter, element);
        if (option == SEQUENCE_NAME && !defines_identity)
            return error_at(position_of(element->location),
                            error_new(converter->arena, SQLSTATE_SYNTAX_ERROR,
                                      "invalid sequence option SEQUENCE NAME"));
        options->has[option] = true;
        TRY(convert_option(converter, option, element->arg, options));
    }
    return NULL;
}

Error *convert_create_sequence(Converter *converter, const ParseNode *node, Ddl *ddl)
{
    const PgQuery__CreateSeqStmt *create = node->create_seq_stmt;
    *ddl = (Ddl){DDL_CREATE_SEQUENCE, OBJECT_SEQUENCE, .is_conditional = create->if_not_exists};
    TRY(add_relation_name(converter, create->sequence, ddl));
    return convert_options(converter, create->options, create->n_options, false, &ddl->sequence);
}

Error *convert_alter_sequence(Converter *converter, const ParseNode *node, Ddl *ddl)
{
    const PgQuery__AlterSeqStmt *alter = node->alter_seq_stmt;
    *ddl = (Ddl){DDL_ALTER_SEQUENCE, OBJECT_SEQUENCE, .is_conditional = alter->missing_ok};
    TRY(add_relation_name(converter, alter->sequence, ddl));
    return convert_options(converter, alter->options, alter->n_options, false, &ddl->sequence);
}

Error *convert_identity(const Converter *converter, const PgQuery__Constraint *constraint,
                        ColumnDefinition *column)
{
    SequenceOptions *options = NEW(converter->arena, SequenceOptions);
    column->sequence = options;
    column->generation = generation_of(*constraint->generated_when);
    TRY(convert_options(converter, constraint->options, constraint->n_options, true, options));
    return refuse_if(converter, options->has[SEQUENCE_OWNED_BY], "OWNED BY for an identity column");
}

Error *convert_identity_changes(const Converter *converter, const PgQuery__List *changes,
                                ColumnDefinition *column)
{
    SequenceOptions *options = NEW(converter->arena, SequenceOptions);
    column->sequence = options;
    return convert_options(converter, changes->items, changes->n_items, false, options);
}
