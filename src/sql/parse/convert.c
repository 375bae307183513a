/* Names, refusals and the count of depth: what every converter uses. */
#include "sql/parse/convert.h"

#include <string.h>

#include "sql/parse/parse.h"

static const struct {
    PgQuery__Node__NodeCase kind;
    const char *feature;
} unsupported_nodes[] = {
    {NODE_KIND(ALTER_DATABASE_SET_STMT), "a setting of a database"},
    {NODE_KIND(ALTER_DATABASE_STMT), "ALTER DATABASE with options"},
    {NODE_KIND(ALTER_DEFAULT_PRIVILEGES_STMT), "ALTER DEFAULT PRIVILEGES"},
    {NODE_KIND(ALTER_ROLE_SET_STMT), "a setting of a role"},
    {NODE_KIND(CREATE_FUNCTION_STMT), "CREATE FUNCTION"},
    {NODE_KIND(CREATE_TRIG_STMT), "CREATE TRIGGER"},
    {NODE_KIND(CURRENT_OF_EXPR), "WHERE CURRENT OF"},
    {NODE_KIND(DROP_OWNED_STMT), "DROP OWNED"},
    {NODE_KIND(MERGE_STMT), "MERGE"},
    {NODE_KIND(NAMED_ARG_EXPR), "a named argument"},
    {NODE_KIND(RANGE_TABLE_FUNC), "XMLTABLE"},
    {NODE_KIND(RANGE_TABLE_SAMPLE), "TABLESAMPLE"},
    {NODE_KIND(REASSIGN_OWNED_STMT), "REASSIGN OWNED"},
    {NODE_KIND(XML_EXPR), "XML"},
    {NODE_KIND(XML_SERIALIZE), "XML"},
};

Error *refuse_if(const Converter *converter, bool is_present, const char *feature)
{
    return is_present ? error_unsupported(converter->arena, "%s", feature) : NULL;
}

Error *refuse_node(const Converter *converter, const ParseNode *node)
{
    for (size_t i = 0; i < COUNT_OF(unsupported_nodes); i++)
        if (unsupported_nodes[i].kind == node->node_case)
            return error_unsupported(converter->arena, "%s", unsupported_nodes[i].feature);

    /* The rarer statements go by the grammar's own name for them, such as "listen_stmt". */
    const ProtobufCFieldDescriptor *field =
        protobuf_c_message_descriptor_get_field(&pg_query__node__descriptor, node->node_case);
    ASSERT(field);
    return error_unsupported(converter->arena, "the syntax \"%s\"", field->name);
}

Error *refuse_parameter(const Converter *converter, const ParseNode *node)
{
    if (!node || node->node_case != NODE_KIND(PARAM_REF))
        return NULL;
    return error_new(converter->arena, SQLSTATE_SYNTAX_ERROR, "syntax error at or near \"$%d\"",
                     node->param_ref->number);
}

Error *error_too_deep(const Converter *converter)
{
    return error_new(converter->arena, SQLSTATE_STATEMENT_TOO_COMPLEX,
                     "statement is nested more than %d levels deep", MAX_SYNTAX_DEPTH);
}

/* PARSE-7 */
Error *converter_descend(Converter *converter)
{
    converter->depth++;
    converter->deepest = MAX(converter->deepest, converter->depth);
    return converter->depth > MAX_SYNTAX_DEPTH ? error_too_deep(converter) : NULL;
}

const char *convert_optional_name(const Converter *converter, const char *name)
{
    return *name ? arena_copy_text(converter->arena, name) : NULL;
}

const char *convert_name(const Converter *converter, const ParseNode *string)
{
    ASSERT(string->node_case == NODE_KIND(STRING));
    return arena_copy_text(converter->arena, string->string->sval);
}

TextList convert_names(const Converter *converter, ParseNode *const *strings, size_t count)
{
    TextList names = {0};
    for (size_t i = 0; i < count; i++)
        APPEND(converter->arena, &names, convert_name(converter, strings[i]));
    return names;
}

Error *convert_builtin_name(const Converter *converter, ParseNode *const *parts, size_t count,
                            const char **name)
{
    *name = convert_name(converter, parts[count - 1]);
    if (count == 1 || (count == 2 && strcmp(parts[0]->string->sval, "pg_catalog") == 0))
        return NULL;
    return error_unsupported(converter->arena, "looking for \"%s\" outside pg_catalog", *name);
}

Error *convert_table_name(const Converter *converter, const PgQuery__RangeVar *range,
                          TableName *table)
{
    table->position = position_of(range->location);
    table->schema = convert_optional_name(converter, range->schemaname);
    table->name = arena_copy_text(converter->arena, range->relname);
    table->database = convert_optional_name(converter, range->catalogname);
    return NULL; /* no table inherits, so ONLY changes nothing */
}

Direction convert_direction(PgQuery__SortByDir order, PgQuery__SortByNulls nulls)
{
    bool descending = order == PG_QUERY__SORT_BY_DIR__SORTBY_DESC;
    if (nulls == PG_QUERY__SORT_BY_NULLS__SORTBY_NULLS_DEFAULT)
        return (Direction){descending, .nulls_first = descending};
    return (Direction){descending, nulls == PG_QUERY__SORT_BY_NULLS__SORTBY_NULLS_FIRST};
}
