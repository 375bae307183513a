/* Which converter each DDL statement has, what they share, and DROP and TRUNCATE. */
#include "sql/parse/convert_ddl.h"

#include <string.h>

#include "sql/parse/format.h"

/* A comment is part of its table's descriptor, which every plan carries. */
enum {
    MAX_COMMENT_BYTES = 64 << 10
};

Error *convert_object_kind(const Converter *converter, const char *verb, PgQuery__ObjectType type,
                           ObjectKind *kind)
{
    static const PgQuery__ObjectType types[] = {
        [OBJECT_DATABASE] = OBJECT_TYPE(DATABASE), [OBJECT_SCHEMA] = OBJECT_TYPE(SCHEMA),
        [OBJECT_TABLE] = OBJECT_TYPE(TABLE),       [OBJECT_VIEW] = OBJECT_TYPE(VIEW),
        [OBJECT_ROLE] = OBJECT_TYPE(ROLE),         [OBJECT_INDEX] = OBJECT_TYPE(INDEX),
        [OBJECT_SEQUENCE] = OBJECT_TYPE(SEQUENCE),
    };
    for (*kind = 0; *kind < COUNT_OF(types); ++*kind)
        if (types[*kind] == type)
            return NULL;
    const ProtobufCEnumValue *value =
        protobuf_c_enum_descriptor_get_value(&pg_query__object_type__descriptor, (int)type);
    return error_unsupported(converter->arena, "%s %s", verb, value->name + sizeof "OBJECT_" - 1);
}

Error *add_relation_name(const Converter *converter, const PgQuery__RangeVar *range, Ddl *ddl)
{
    TableName name = {0};
    TRY(convert_table_name(converter, range, &name));
    APPEND(converter->arena, &ddl->names, name);
    if (*range->relpersistence != 'p')
        ddl->persistence =
            *range->relpersistence == 't' ? PERSISTENCE_TEMPORARY : PERSISTENCE_UNLOGGED;
    return NULL;
}

void add_plain_name(const Converter *converter, const char *name, Ddl *ddl)
{
    APPEND(converter->arena, &ddl->names, {.name = arena_copy_text(converter->arena, name)});
}

Error *report_redundant_option(const Converter *converter, const PgQuery__DefElem *option)
{
    return error_at(
        position_of(option->location),
        error_new(converter->arena, SQLSTATE_SYNTAX_ERROR, "conflicting or redundant options"));
}

Error *convert_dotted_name(const Converter *converter, TextList parts, TableName *name)
{
    if (parts.count > 3) {
        Buffer whole = {.arena = converter->arena};
        EACH(part, parts)
            buffer_format(&whole, "%s%s", part == parts.items ? "" : ".", *part);
        return error_new(converter->arena, SQLSTATE_SYNTAX_ERROR,
                         "improper relation name (too many dotted names): %s", buffer_text(&whole));
    }
    *name = (TableName){.database = parts.count > 2 ? parts.items[0] : NULL,
                        .schema = parts.count > 1 ? parts.items[parts.count - 2] : NULL,
                        .name = LAST(parts)};
    return NULL;
}

static Error *add_dotted_name(const Converter *converter, const PgQuery__List *dotted, Ddl *ddl)
{
    APPEND(converter->arena, &ddl->names, {0});
    return convert_dotted_name(converter, convert_names(converter, dotted->items, dotted->n_items),
                               &LAST(ddl->names));
}

static Error *convert_drop(Converter *converter, const ParseNode *node, Ddl *ddl)
{
    const PgQuery__DropStmt *drop = node->drop_stmt;
    ddl->kind = DDL_DROP;
    ddl->is_conditional = drop->missing_ok;
    ddl->cascades = is_cascade(drop->behavior);
    TRY(convert_object_kind(converter, "DROP", drop->remove_type, &ddl->object));
    ddl->is_concurrent = drop->concurrent;
    if (drop->concurrent && (drop->n_objects > 1 || ddl->cascades))
        return error_new(converter->arena, SQLSTATE_FEATURE_NOT_SUPPORTED,
                         "DROP INDEX CONCURRENTLY does not support %s",
                         drop->n_objects > 1 ? "dropping multiple objects" : "CASCADE");
    for (size_t i = 0; i < drop->n_objects; i++) {
        if (ddl->object == OBJECT_SCHEMA)
            add_plain_name(converter, drop->objects[i]->string->sval, ddl);
        else
            TRY(add_dotted_name(converter, drop->objects[i]->list, ddl));
    }
    return NULL;
}

static Error *convert_drop_database(Converter *converter, const ParseNode *node, Ddl *ddl)
{
    const PgQuery__DropdbStmt *drop = node->dropdb_stmt;
    *ddl = (Ddl){DDL_DROP, OBJECT_DATABASE, .is_conditional = drop->missing_ok};
    add_plain_name(converter, drop->dbname, ddl);
    return refuse_if(converter, drop->n_options > 0, "DROP DATABASE with FORCE");
}

static Error *convert_truncate(Converter *converter, const ParseNode *node, Ddl *ddl)
{
    const PgQuery__TruncateStmt *truncate = node->truncate_stmt;
    *ddl = (Ddl){DDL_TRUNCATE, OBJECT_TABLE, .cascades = is_cascade(truncate->behavior),
                 .restarts_identity = truncate->restart_seqs};
    for (size_t i = 0; i < truncate->n_relations; i++)
        TRY(add_relation_name(converter, truncate->relations[i]->range_var, ddl));
    return NULL;
}

static Error *convert_reindex(Converter *converter, const ParseNode *node, Ddl *ddl)
{
    const PgQuery__ReindexStmt *reindex = node->reindex_stmt;
    bool is_index = reindex->kind == PG_QUERY__REINDEX_OBJECT_TYPE__REINDEX_OBJECT_INDEX;
    *ddl = (Ddl){DDL_REINDEX, is_index ? OBJECT_INDEX : OBJECT_TABLE, .tag = "REINDEX"};
    TRY(refuse_if(converter, !reindex->relation, "REINDEX of a schema or a database"));
    for (size_t i = 0; i < reindex->n_params; i++) {
        const PgQuery__DefElem *option = reindex->params[i]->def_elem;
        ddl->is_concurrent = strcmp(option->defname, "concurrently") == 0 && !option->arg;
        TRY(refuse_if(converter, !ddl->is_concurrent, "REINDEX with options"));
    }
    return add_relation_name(converter, reindex->relation, ddl);
}

/* The last name is the part's, and the others are the table's. */
static Error *add_name_of_part(const Converter *converter, const PgQuery__List *dotted, Ddl *ddl)
{
    TextList parts = convert_names(converter, dotted->items, dotted->n_items);
    if (parts.count < 2)
        return error_new(converter->arena, SQLSTATE_SYNTAX_ERROR, "column name must be qualified");
    ddl->part = parts.items[--parts.count];
    APPEND(converter->arena, &ddl->names, {0});
    return convert_dotted_name(converter, parts, &LAST(ddl->names));
}

/* COMMENT-1 */
static Error *convert_comment(Converter *converter, const ParseNode *node, Ddl *ddl)
{
    const PgQuery__CommentStmt *comment = node->comment_stmt;
    *ddl = (Ddl){DDL_COMMENT, OBJECT_TABLE, .tag = "COMMENT"};
    if (strlen(comment->comment) > MAX_COMMENT_BYTES)
        return error_new(converter->arena, SQLSTATE_PROGRAM_LIMIT_EXCEEDED,
                         "comment is longer than the limit of %d bytes", MAX_COMMENT_BYTES);
    ddl->comment = *comment->comment ? arena_copy_text(converter->arena, comment->comment) : NULL;
    if (comment->objtype == OBJECT_TYPE(COLUMN) || comment->objtype == OBJECT_TYPE(TABCONSTRAINT)) {
        ddl->kind =
            comment->objtype == OBJECT_TYPE(COLUMN) ? DDL_COMMENT_COLUMN : DDL_COMMENT_CONSTRAINT;
        return add_name_of_part(converter, comment->object->list, ddl);
    }
    TRY(convert_object_kind(converter, "COMMENT ON", comment->objtype, &ddl->object));
    if (comment->object->node_case == NODE_KIND(LIST))
        return add_dotted_name(converter, comment->object->list, ddl);
    add_plain_name(converter, comment->object->string->sval, ddl);
    return NULL;
}

static const struct {
    PgQuery__Node__NodeCase kind;
    const char *verb;
    DdlConverter *convert;
} converters[] = {
    {NODE_KIND(CREATEDB_STMT), "CREATE", convert_create_database},
    {NODE_KIND(CREATE_SCHEMA_STMT), "CREATE", convert_create_schema},
    {NODE_KIND(CREATE_STMT), "CREATE", convert_create_table},
    {NODE_KIND(CREATE_TABLE_AS_STMT), "CREATE", convert_create_table_as},
    {NODE_KIND(SELECT_STMT), "SELECT", convert_select_into},
    {NODE_KIND(CREATE_SEQ_STMT), "CREATE", convert_create_sequence},
    {NODE_KIND(ALTER_SEQ_STMT), "ALTER", convert_alter_sequence},
    {NODE_KIND(INDEX_STMT), "CREATE", convert_create_index},
    {NODE_KIND(VIEW_STMT), "CREATE", convert_create_view},
    {NODE_KIND(CREATE_ROLE_STMT), "CREATE", convert_create_role},
    {NODE_KIND(ALTER_ROLE_STMT), "ALTER", convert_alter_role},
    {NODE_KIND(ALTER_TABLE_STMT), "ALTER", convert_alter_relation},
    {NODE_KIND(RENAME_STMT), "ALTER", convert_rename},
    {NODE_KIND(ALTER_OBJECT_SCHEMA_STMT), "ALTER", convert_set_schema},
    {NODE_KIND(ALTER_OWNER_STMT), "ALTER", convert_set_owner},
    {NODE_KIND(DROP_STMT), "DROP", convert_drop},
    {NODE_KIND(DROPDB_STMT), "DROP", convert_drop_database},
    {NODE_KIND(DROP_ROLE_STMT), "DROP", convert_drop_role},
    {NODE_KIND(TRUNCATE_STMT), "TRUNCATE", convert_truncate},
    {NODE_KIND(REINDEX_STMT), "REINDEX", convert_reindex},
    {NODE_KIND(GRANT_STMT), "GRANT", convert_grant},
    {NODE_KIND(GRANT_ROLE_STMT), "GRANT", convert_grant_role},
    {NODE_KIND(COMMENT_STMT), "COMMENT", convert_comment},
};

Error *convert_ddl(Converter *converter, const ParseNode *node, Statement *statement)
{
    for (size_t i = 0; i < COUNT_OF(converters); i++) {
        if (converters[i].kind != node->node_case)
            continue;
        Ddl *ddl = NEW(converter->arena, Ddl);
        statement->kind = STATEMENT_DDL;
        statement->ddl = ddl;
        TRY(converters[i].convert(converter, node, ddl));
        if (!ddl->tag)
            ddl->tag = arena_format(converter->arena, "%s %s", converters[i].verb,
                                    object_kind_keyword(ddl->object));
        return NULL;
    }
    return refuse_node(converter, node);
}
