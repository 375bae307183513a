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

static const char *const alteration_names[] = {
    [ALTER_ADD_COLUMN] = "ADD COLUMN",
    [ALTER_DROP_COLUMN] = "DROP COLUMN",
    [ALTER_SET_TYPE] = "ALTER COLUMN ... SET DATA TYPE",
    [ALTER_SET_DEFAULT] = "ALTER COLUMN ... SET DEFAULT",
    [ALTER_DROP_DEFAULT] = "ALTER COLUMN ... SET DEFAULT",
    [ALTER_SET_NOT_NULL] = "ALTER COLUMN ... SET NOT NULL",
    [ALTER_DROP_NOT_NULL] = "ALTER COLUMN ... DROP NOT NULL",
    [ALTER_ADD_CONSTRAINT] = "ADD CONSTRAINT",
    [ALTER_DROP_CONSTRAINT] = "DROP CONSTRAINT",
    [ALTER_SET_OWNER] = "OWNER TO",
};

const char *object_kind_name(ObjectKind kind)
{
    return object_words[kind].name;
}

const char *object_kind_keyword(ObjectKind kind)
{
    return object_words[kind].keyword;
}

const char *alteration_name(AlterationKind kind)
{
    return alteration_names[kind];
}

const char *view_query_text(Arena *arena, const Ddl *create_view)
{
    Buffer text = {.arena = arena};
    select_format(&text, create_view->select);
    return buffer_text(&text);
}

static void format_if(Buffer *out, bool condition, const char *words)
{
    buffer_append_text(out, condition ? words : "");
}

static void format_role(Buffer *out, const char *keywords, RoleName role)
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
    format_if(out, ddl->is_conditional, condition);
    format_names(out, ddl);
}

static void format_key_columns(Buffer *out, const IndexDefinition *index)
{
    for (size_t i = 0; i < index->columns.count; i++) {
        format_optional_name(out, i > 0 ? ", " : " (", index->columns.items[i].name);
        format_if(out, index->columns.items[i].is_collated, " COLLATE \"C\"");
        Direction direction = index->columns.items[i].direction;
        direction_format(out, direction.descending, direction.nulls_first);
    }
    buffer_append_byte(out, ')');
}

static void format_constraint_kind(Buffer *out, const IndexDefinition *index)
{
    format_optional_name(out, "CONSTRAINT ", index->name);
    format_if(out, index->name, " ");
    buffer_append_text(out, index->is_primary ? "PRIMARY KEY" : "UNIQUE");
}

static void format_column(Buffer *out, const ColumnDefinition *column)
{
    identifier_format(out, column->name);
    buffer_append_byte(out, ' ');
    declared_type_format(out, column->type);
    format_if(out, column->not_null, " NOT NULL");
    format_clause(out, " DEFAULT ", column->default_value);
}

static void format_create_table(Buffer *out, const Ddl *ddl)
{
    size_t element_count = 0;
    format_subject(out, ddl, " IF NOT EXISTS");
    buffer_append_text(out, " (");
    EACH(column, ddl->columns) {
        separator_format(out, element_count++);
        format_column(out, column);
    }
    EACH(index, ddl->indexes) {
        separator_format(out, element_count++);
        format_constraint_kind(out, index);
        format_key_columns(out, index);
    }
    buffer_append_byte(out, ')');
}

static void format_create_index(Buffer *out, const Ddl *ddl)
{
    const IndexDefinition *index = &ddl->indexes.items[0];
    buffer_format(out, "CREATE %sINDEX", index->is_unique ? "UNIQUE " : "");
    format_if(out, ddl->is_conditional, " IF NOT EXISTS");
    format_optional_name(out, " ", index->name);
    buffer_append_text(out, " ON");
    format_names(out, ddl);
    format_key_columns(out, index);
}

static void format_create_view(Buffer *out, const Ddl *ddl)
{
    buffer_format(out, "CREATE %sVIEW", ddl->replaces ? "OR REPLACE " : "");
    format_names(out, ddl);
    format_name_list(out, "", ddl->column_names);
    buffer_append_text(out, " AS ");
    select_format(out, ddl->select);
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
    format_roles(out, " IN ROLE ", options->groups);
    format_roles(out, " USER ", options->members);
    format_roles(out, " ADMIN ", options->admins);
}

static void format_column_alteration(Buffer *out, const Alteration *alteration)
{
    const ColumnDefinition *column = &alteration->column;
    format_optional_name(out, "ALTER COLUMN ", column->name);
    format_if(out, alteration->kind == ALTER_SET_NOT_NULL, " SET NOT NULL");
    format_if(out, alteration->kind == ALTER_DROP_NOT_NULL, " DROP NOT NULL");
    format_if(out, alteration->kind == ALTER_DROP_DEFAULT, " DROP DEFAULT");
    format_clause(out, " SET DEFAULT ", column->default_value);
    if (alteration->kind == ALTER_SET_TYPE) {
        buffer_append_text(out, " TYPE ");
        declared_type_format(out, column->type);
        format_clause(out, " USING ", alteration->conversion);
    }
}

static void format_alteration(Buffer *out, const Alteration *alteration)
{
    switch (alteration->kind) {
    case ALTER_ADD_COLUMN:
        buffer_format(out, "ADD COLUMN %s", alteration->is_conditional ? "IF NOT EXISTS " : "");
        format_column(out, &alteration->column);
        EACH(constraint, alteration->constraints) {
            buffer_append_byte(out, ' ');
            format_constraint_kind(out, constraint);
        }
        break;
    case ALTER_ADD_CONSTRAINT:
        buffer_append_text(out, "ADD ");
        format_constraint_kind(out, &alteration->constraints.items[0]);
        format_key_columns(out, &alteration->constraints.items[0]);
        break;
    case ALTER_DROP_COLUMN:
    case ALTER_DROP_CONSTRAINT:
        buffer_append_text(out, alteration_name(alteration->kind));
        format_if(out, alteration->is_conditional, " IF EXISTS");
        format_optional_name(out, " ", alteration->column.name);
        format_optional_name(out, " ", alteration->constraint);
        format_if(out, alteration->cascades, " CASCADE");
        break;
    case ALTER_SET_OWNER:
        format_role(out, "OWNER TO ", alteration->owner);
        break;
    default:
        format_column_alteration(out, alteration);
    }
}

static void format_alter(Buffer *out, const Ddl *ddl)
{
    format_subject(out, ddl, " IF EXISTS");
    for (size_t i = 0; i < ddl->alterations.count; i++) {
        buffer_append_text(out, i > 0 ? ", " : " ");
        format_alteration(out, &ddl->alterations.items[i]);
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
        buffer_format(out, " ON %s",
                      ddl->names_schemas ? "ALL TABLES IN SCHEMA"
                                         : object_kind_keyword(ddl->object));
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
        [DDL_CREATE_VIEW] = format_create_view,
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
        [DDL_GRANT] = format_grant,
        [DDL_GRANT_ROLE] = format_grant,
    };
    formatters[ddl->kind](out, ddl);
}
