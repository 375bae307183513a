/* Prints DDL (PARSE-8), and holds its words. */
#include "sql/parse/format.h"

static const struct {
    const char *name;
    const char *keyword;
} object_words[] = {
    [OBJECT_DATABASE] = {"database", "DATABASE"},
    [OBJECT_SCHEMA] = {"schema", "SCHEMA"},
    [OBJECT_TABLE] = {"table", "TABLE"},
    [OBJECT_VIEW] = {"view", "VIEW"},
    [OBJECT_ROLE] = {"role", "ROLE"},
    [OBJECT_SEQUENCE] = {"sequence", "SEQUENCE"},
    [OBJECT_INDEX] = {"index", "INDEX"},
};

const RoleAttributeWords role_attribute_words[ROLE_ATTRIBUTE_COUNT] = {
    {ROLE_SUPERUSER, "SUPERUSER", "superuser"},
    {ROLE_INHERIT, "INHERIT", "inherit"},
    {ROLE_CREATEROLE, "CREATEROLE", "createrole"},
    {ROLE_CREATEDB, "CREATEDB", "createdb"},
    {ROLE_LOGIN, "LOGIN", "canlogin"},
    {ROLE_REPLICATION, "REPLICATION", "isreplication"},
    {ROLE_BYPASSRLS, "BYPASSRLS", "bypassrls"},
};

const char *object_kind_name(ObjectKind kind)
{
    return object_words[kind].name;
}

const char *object_kind_keyword(ObjectKind kind)
{
    return object_words[kind].keyword;
}

const char *view_query_text(Arena *arena, const Ddl *create_view)
{
    Buffer text = {.arena = arena};
    select_format(&text, create_view->select);
    return buffer_text(&text);
}

void format_if(Buffer *out, bool condition, const char *words)
{
    buffer_append_text(out, condition ? words : "");
}

void format_role(Buffer *out, const char *keywords, RoleName role)
{
    static const char *const special[] = {
        [ROLE_NAME_CURRENT_USER] = "CURRENT_USER",
        [ROLE_NAME_SESSION_USER] = "SESSION_USER",
        [ROLE_NAME_PUBLIC] = "PUBLIC",
    };
    if (special[role.kind])
        buffer_format(out, "%s%s", keywords, special[role.kind]);
    else
        format_optional_name(out, keywords, role.text);
}

static void format_roles(Buffer *out, const char *keywords, RoleNameList roles)
{
    for (size_t i = 0; i < roles.count; i++)
        format_role(out, i > 0 ? ", " : keywords, roles.items[i]);
}

static void format_names(Buffer *out, const Ddl *ddl)
{
    for (size_t i = 0; i < ddl->names.count; i++) {
        buffer_append_text(out, i > 0 ? ", " : " ");
        format_table_name(out, ddl->names.items[i]);
    }
}

/* As in "DROP VIEW IF EXISTS a, b". */
static void format_subject(Buffer *out, const Ddl *ddl, const char *condition)
{
    buffer_append_text(out, ddl->tag);
    format_if(out, ddl->is_concurrent, " CONCURRENTLY");
    format_if(out, ddl->is_conditional, condition);
    format_names(out, ddl);
}

static void format_creation(Buffer *out, const Ddl *ddl)
{
    static const char *const persistences[] = {[PERSISTENCE_PERMANENT] = "",
                                               [PERSISTENCE_UNLOGGED] = " UNLOGGED",
                                               [PERSISTENCE_TEMPORARY] = " TEMPORARY"};
    buffer_format(out, "CREATE%s%s %s", ddl->replaces ? " OR REPLACE" : "",
                  persistences[ddl->persistence], object_kind_keyword(ddl->object));
    format_if(out, ddl->is_conditional, " IF NOT EXISTS");
    format_names(out, ddl);
}

static void format_on_commit(Buffer *out, const Ddl *ddl)
{
    format_if(out, ddl->on_commit == ON_COMMIT_DELETE_ROWS, " ON COMMIT DELETE ROWS");
    format_if(out, ddl->on_commit == ON_COMMIT_DROP, " ON COMMIT DROP");
}

static void format_create_table(Buffer *out, const Ddl *ddl)
{
    format_creation(out, ddl);
    table_elements_format(out, ddl);
    format_on_commit(out, ddl);
}

static void format_create_index(Buffer *out, const Ddl *ddl)
{
    const IndexDefinition *index = &ddl->additions.indexes.items[0];
    buffer_format(out, "CREATE %sINDEX", index->is_unique ? "UNIQUE " : "");
    format_if(out, ddl->is_concurrent, " CONCURRENTLY");
    format_if(out, ddl->is_conditional, " IF NOT EXISTS");
    format_optional_name(out, " ", index->name);
    buffer_append_text(out, " ON");
    format_names(out, ddl);
    key_columns_format(out, index);
    format_if(out, index->nulls_not_distinct, " NULLS NOT DISTINCT");
}

static void format_reindex(Buffer *out, const Ddl *ddl)
{
    buffer_format(out, "REINDEX %s", object_kind_keyword(ddl->object));
    format_if(out, ddl->is_concurrent, " CONCURRENTLY");
    format_names(out, ddl);
}

static void format_comment(Buffer *out, const Ddl *ddl)
{
    buffer_append_text(out, "COMMENT ON ");
    if (ddl->kind == DDL_COMMENT_CONSTRAINT) {
        format_optional_name(out, "CONSTRAINT ", ddl->part);
        buffer_append_text(out, " ON");
    } else {
        buffer_append_text(out, ddl->part ? "COLUMN" : object_kind_keyword(ddl->object));
    }
    format_names(out, ddl);
    format_optional_name(out, ".", ddl->kind == DDL_COMMENT_COLUMN ? ddl->part : NULL);
    buffer_append_text(out, ddl->comment ? " IS " : " IS NULL");
    if (ddl->comment)
        buffer_append_quoted(out, bytes_of_text(ddl->comment), '\'');
}

static void format_sequence(Buffer *out, const Ddl *ddl)
{
    if (ddl->kind == DDL_CREATE_SEQUENCE)
        format_creation(out, ddl);
    else
        format_subject(out, ddl, " IF EXISTS");
    sequence_options_format(out, " ", &ddl->sequence);
}

static void format_create_as(Buffer *out, const Ddl *ddl)
{
    format_creation(out, ddl);
    format_name_list(out, "", ddl->column_names);
    format_on_commit(out, ddl);
    buffer_append_text(out, " AS ");
    select_format(out, ddl->select);
    format_if(out, ddl->has_no_data, " WITH NO DATA");
}

static void format_create_container(Buffer *out, const Ddl *ddl)
{
    format_subject(out, ddl, " IF NOT EXISTS");
    format_role(out, ddl->object == OBJECT_SCHEMA ? " AUTHORIZATION " : " OWNER ", ddl->role);
}

static void format_role_definition(Buffer *out, const Ddl *ddl)
{
    const RoleOptions *options = &ddl->options;
    if (ddl->is_revoke) {
        format_role(out, "ALTER GROUP ", ddl->role);
        format_roles(out, " DROP USER ", options->members);
        return;
    }
    format_subject(out, ddl, "");
    format_role(out, " ", ddl->role);
    for (size_t i = 0; i < ROLE_ATTRIBUTE_COUNT; i++) {
        const RoleAttributeWords *words = &role_attribute_words[i];
        if (options->mentioned & words->attribute)
            buffer_format(out, " %s%s", options->granted & words->attribute ? "" : "NO",
                          words->keyword);
    }
    if (options->password) {
        buffer_append_text(out, " PASSWORD ");
        buffer_append_quoted(out, bytes_of_text(options->password), '\'');
    }
    format_roles(out, " IN ROLE ", options->groups);
    format_roles(out, " USER ", options->members);
    format_roles(out, " ADMIN ", options->admins);
}

static void format_alter(Buffer *out, const Ddl *ddl)
{
    format_subject(out, ddl, " IF EXISTS");
    for (size_t i = 0; i < ddl->alterations.count; i++) {
        buffer_append_text(out, i > 0 ? ", " : " ");
        alteration_format(out, &ddl->alterations.items[i]);
    }
    format_role(out, " OWNER TO ", ddl->role);
    format_optional_name(out, " SET SCHEMA ", ddl->new_name);
}

static void format_rename(Buffer *out, const Ddl *ddl)
{
    format_subject(out, ddl, " IF EXISTS");
    buffer_append_text(out, " RENAME");
    format_optional_name(out, ddl->kind == DDL_RENAME_COLUMN ? " COLUMN " : " CONSTRAINT ",
                         ddl->part);
    format_optional_name(out, " TO ", ddl->new_name);
}

static void format_drop(Buffer *out, const Ddl *ddl)
{
    format_subject(out, ddl, " IF EXISTS");
    format_roles(out, " ", ddl->roles);
    format_if(out, ddl->restarts_identity, " RESTART IDENTITY");
    format_if(out, ddl->cascades, " CASCADE");
}

static void format_grant(Buffer *out, const Ddl *ddl)
{
    const char *option = ddl->kind == DDL_GRANT ? "GRANT OPTION" : "ADMIN OPTION";
    buffer_append_text(out, ddl->is_revoke ? "REVOKE" : "GRANT");
    if (ddl->with_option && ddl->is_revoke)
        buffer_format(out, " %s FOR", option);
    format_if(out, ddl->granted.count == 0, " ALL");
    for (size_t i = 0; i < ddl->granted.count; i++)
        format_optional_name(out, i > 0 ? ", " : " ", ddl->granted.items[i]);
    if (ddl->kind == DDL_GRANT)
        buffer_format(out, ddl->names_schemas ? " ON ALL %sS IN SCHEMA" : " ON %s",
                      object_kind_keyword(ddl->object));
    format_names(out, ddl);
    format_roles(out, ddl->is_revoke ? " FROM " : " TO ", ddl->roles);
    if (ddl->with_option && !ddl->is_revoke)
        buffer_format(out, " WITH %s", option);
    format_role(out, " GRANTED BY ", ddl->role);
    format_if(out, ddl->cascades, " CASCADE");
}

void ddl_format(Buffer *out, const Ddl *ddl)
{
    static void (*const formatters[])(Buffer *, const Ddl *) = {
        [DDL_CREATE_DATABASE] = format_create_container,
        [DDL_CREATE_SCHEMA] = format_create_container,
        [DDL_CREATE_TABLE] = format_create_table,
        [DDL_CREATE_INDEX] = format_create_index,
        [DDL_CREATE_VIEW] = format_create_as,
        [DDL_CREATE_TABLE_AS] = format_create_as,
        [DDL_CREATE_SEQUENCE] = format_sequence,
        [DDL_ALTER_SEQUENCE] = format_sequence,
        [DDL_CREATE_ROLE] = format_role_definition,
        [DDL_ALTER_ROLE] = format_role_definition,
        [DDL_ALTER_RELATION] = format_alter,
        [DDL_RENAME] = format_rename,
        [DDL_RENAME_COLUMN] = format_rename,
        [DDL_RENAME_CONSTRAINT] = format_rename,
        [DDL_SET_SCHEMA] = format_alter,
        [DDL_SET_OWNER] = format_alter,
        [DDL_DROP] = format_drop,
        [DDL_DROP_ROLE] = format_drop,
        [DDL_TRUNCATE] = format_drop,
        [DDL_REINDEX] = format_reindex,
        [DDL_GRANT] = format_grant,
        [DDL_GRANT_ROLE] = format_grant,
        [DDL_COMMENT] = format_comment,
        [DDL_COMMENT_COLUMN] = format_comment,
        [DDL_COMMENT_CONSTRAINT] = format_comment,
    };
    formatters[ddl->kind](out, ddl);
}
