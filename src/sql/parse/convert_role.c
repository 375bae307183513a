/* Roles, GRANT and REVOKE. */
#include <string.h>

#include "base/map.h"
#include "sql/parse/convert_ddl.h"
#include "sql/parse/format.h"

#define ROLE_SPEC(kind) PG_QUERY__ROLE_SPEC_TYPE__ROLESPEC_##kind

enum {
    MAX_PASSWORD_BYTES = 1024,
    MD5_DIGITS = 32,
};

RoleName convert_role_name(const Converter *converter, const PgQuery__RoleSpec *role)
{
    static const RoleNameKind kinds[] = {
        [ROLE_SPEC(CSTRING)] = ROLE_NAME_WRITTEN,
        [ROLE_SPEC(CURRENT_ROLE)] = ROLE_NAME_CURRENT_USER,
        [ROLE_SPEC(CURRENT_USER)] = ROLE_NAME_CURRENT_USER,
        [ROLE_SPEC(SESSION_USER)] = ROLE_NAME_SESSION_USER,
        [ROLE_SPEC(PUBLIC)] = ROLE_NAME_PUBLIC,
    };
    if (!role)
        return (RoleName){ROLE_NAME_ABSENT, NULL};
    return (RoleName){kinds[role->roletype], convert_optional_name(converter, role->rolename)};
}

static RoleNameList convert_role_names(const Converter *converter, ParseNode *const *roles,
                                       size_t count)
{
    RoleNameList names = {0};
    for (size_t i = 0; i < count; i++)
        APPEND(converter->arena, &names, convert_role_name(converter, roles[i]->role_spec));
    return names;
}

/* PASSWORD-1, PASSWORD-2 */
static Error *convert_password(const Converter *converter, const char *password,
                               RoleOptions *options)
{
    size_t size = strlen(password);
    if (size > MAX_PASSWORD_BYTES)
        return error_new(converter->arena, SQLSTATE_PROGRAM_LIMIT_EXCEEDED,
                         "password is longer than the limit of %d bytes", MAX_PASSWORD_BYTES);
    bool is_md5_hash = size == strlen("md5") + MD5_DIGITS && strncmp(password, "md5", 3) == 0 &&
                       strspn(password + 3, "0123456789abcdef") == MD5_DIGITS;
    options->password = arena_copy_text(converter->arena, password);
    return refuse_if(converter, is_md5_hash, "a password hashed with MD5");
}

static Error *convert_role_option(const Converter *converter, const PgQuery__DefElem *option,
                                  RoleOptions *options)
{
    const char *name = option->defname;
    for (size_t i = 0; i < ROLE_ATTRIBUTE_COUNT; i++) {
        if (strcmp(name, role_attribute_words[i].option) == 0) {
            options->mentioned |= role_attribute_words[i].attribute;
            options->granted |=
                option->arg->boolean->boolval ? role_attribute_words[i].attribute : 0;
            return NULL;
        }
    }
    TRY(refuse_parameter(converter, option->arg));
    if (strcmp(name, "password") == 0)
        return convert_password(converter, option->arg ? option->arg->string->sval : "", options);
    TRY(refuse_if(converter, strcmp(name, "connectionlimit") == 0, "CONNECTION LIMIT"));
    TRY(refuse_if(converter, strcmp(name, "validUntil") == 0, "VALID UNTIL"));
    TRY(refuse_if(converter, strcmp(name, "sysid") == 0, "SYSID"));

    const PgQuery__List *list = option->arg->list;
    RoleNameList roles = convert_role_names(converter, list->items, list->n_items);
    if (strcmp(name, "addroleto") == 0)
        options->groups = roles;
    else if (strcmp(name, "adminmembers") == 0)
        options->admins = roles;
    else
        options->members = roles;
    return NULL;
}

static Error *convert_role_options(const Converter *converter, ParseNode *const *nodes,
                                   size_t count, RoleOptions *options)
{
    Map seen = {.arena = converter->arena};
    for (size_t i = 0; i < count; i++) {
        const PgQuery__DefElem *option = nodes[i]->def_elem;
        if (map_get(&seen, bytes_of_text(option->defname)))
            return report_redundant_option(converter, option);
        map_put(&seen, bytes_of_text(option->defname), options);
        TRY(convert_role_option(converter, option, options));
    }
    return NULL;
}

Error *convert_create_role(Converter *converter, const ParseNode *node, Ddl *ddl)
{
    const PgQuery__CreateRoleStmt *create = node->create_role_stmt;
    RoleOptions *options = &ddl->options;
    ddl->kind = DDL_CREATE_ROLE;
    ddl->object = OBJECT_ROLE;
    add_plain_name(converter, create->role, ddl);
    TRY(convert_role_options(converter, create->options, create->n_options, options));
    if (create->stmt_type == PG_QUERY__ROLE_STMT_TYPE__ROLESTMT_USER &&
        !(options->mentioned & ROLE_LOGIN)) {
        options->mentioned |= ROLE_LOGIN;
        options->granted |= ROLE_LOGIN;
    }
    return NULL;
}

Error *convert_alter_role(Converter *converter, const ParseNode *node, Ddl *ddl)
{
    const PgQuery__AlterRoleStmt *alter = node->alter_role_stmt;
    *ddl = (Ddl){DDL_ALTER_ROLE, OBJECT_ROLE, .is_revoke = alter->action < 0,
                 .role = convert_role_name(converter, alter->role)};
    return convert_role_options(converter, alter->options, alter->n_options, &ddl->options);
}

Error *convert_drop_role(Converter *converter, const ParseNode *node, Ddl *ddl)
{
    const PgQuery__DropRoleStmt *drop = node->drop_role_stmt;
    *ddl = (Ddl){DDL_DROP_ROLE, OBJECT_ROLE, .is_conditional = drop->missing_ok,
                 .roles = convert_role_names(converter, drop->roles, drop->n_roles)};
    return NULL;
}

/* The grammar reads a granted role as it does a privilege. */
static Error *convert_granted(const Converter *converter, ParseNode *const *nodes, size_t count,
                              Ddl *ddl)
{
    for (size_t i = 0; i < count; i++) {
        const PgQuery__AccessPriv *granted = nodes[i]->access_priv;
        TRY(refuse_if(converter, granted->n_cols > 0, "a privilege on columns"));
        APPEND(converter->arena, &ddl->granted,
               arena_copy_text(converter->arena, granted->priv_name));
    }
    return NULL;
}

Error *convert_grant(Converter *converter, const ParseNode *node, Ddl *ddl)
{
    const PgQuery__GrantStmt *grant = node->grant_stmt;
    *ddl = (Ddl){
        .kind = DDL_GRANT,
        .tag = grant->is_grant ? "GRANT" : "REVOKE",
        .cascades = is_cascade(grant->behavior),
        .is_revoke = !grant->is_grant,
        .with_option = grant->grant_option,
        .names_schemas = grant->targtype == PG_QUERY__GRANT_TARGET_TYPE__ACL_TARGET_ALL_IN_SCHEMA,
        .role = convert_role_name(converter, grant->grantor),
        .roles = convert_role_names(converter, grant->grantees, grant->n_grantees),
    };
    TRY(convert_object_kind(converter, "a privilege on a", grant->objtype, &ddl->object));
    for (size_t i = 0; i < grant->n_objects; i++) {
        if (grant->objects[i]->node_case == NODE_KIND(RANGE_VAR))
            TRY(add_relation_name(converter, grant->objects[i]->range_var, ddl));
        else
            add_plain_name(converter, grant->objects[i]->string->sval, ddl);
    }
    return convert_granted(converter, grant->privileges, grant->n_privileges, ddl);
}

Error *convert_grant_role(Converter *converter, const ParseNode *node, Ddl *ddl)
{
    const PgQuery__GrantRoleStmt *grant = node->grant_role_stmt;
    *ddl = (Ddl){
        .kind = DDL_GRANT_ROLE,
        .object = OBJECT_ROLE,
        .tag = grant->is_grant ? "GRANT ROLE" : "REVOKE ROLE",
        .cascades = is_cascade(grant->behavior),
        .is_revoke = !grant->is_grant,
        .with_option = grant->admin_opt,
        .roles = convert_role_names(converter, grant->grantee_roles, grant->n_grantee_roles),
    };
    TRY(refuse_if(converter, grant->grantor, "GRANTED BY for a role"));
    return convert_granted(converter, grant->granted_roles, grant->n_granted_roles, ddl);
}
