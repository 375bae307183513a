#include "sql/expr/function_catalog.h"

#include "sql/expr/function_session.h"
#include "sql/expr/function_table.h"

static Error *inquire(const KernelCall *call, InquiryKind kind)
{
    const SessionCalls *calls = call->context->session;
    Inquiry inquiry = {kind, .count = call->argument_count};
    EACH_ROW(row, call->selection) {
        if (!calls)
            return error_unsupported(call->arena, "reading the catalog, outside a session,");
        for (size_t i = 0; i < inquiry.count; i++) {
            inquiry.types[i] = argument_type(call, i);
            inquiry.arguments[i] = operand_get(&call->arguments[i], row);
        }
        Value answer = {0};
        TRY(calls->inquire(calls->catalog, call->arena, &inquiry, &answer));
        set_result(call, row, answer);
    }
    return NULL;
}

#define INQUIRY(kernel, kind)                                                                      \
    static Error *kernel(const KernelCall *call)                                                   \
    {                                                                                              \
        return inquire(call, INQUIRY_##kind);                                                      \
    }

INQUIRY(show_expression, EXPRESSION)
INQUIRY(show_constraint, CONSTRAINT)
INQUIRY(show_index, INDEX)
INQUIRY(show_view, VIEW)
INQUIRY(name_role, ROLE_NAME)
INQUIRY(class_is_visible, CLASS_IS_VISIBLE)
INQUIRY(type_is_visible, TYPE_IS_VISIBLE)
INQUIRY(is_publishable, IS_PUBLISHABLE)
INQUIRY(list_schemas, SCHEMAS)
INQUIRY(own_temporary, OWN_TEMPORARY)
INQUIRY(others_temporary, OTHERS_TEMPORARY)
INQUIRY(find_comment, COMMENT)
INQUIRY(find_shared_comment, SHARED_COMMENT)
INQUIRY(find_column_comment, COLUMN_COMMENT)
INQUIRY(own_size, OWN_SIZE)
INQUIRY(indexes_size, INDEXES_SIZE)
INQUIRY(total_size, TOTAL_SIZE)
INQUIRY(on_database, ON_DATABASE)
INQUIRY(on_schema, ON_SCHEMA)
INQUIRY(on_table, ON_TABLE)
INQUIRY(on_sequence, ON_SEQUENCE)
INQUIRY(on_any_column, ON_ANY_COLUMN)
INQUIRY(on_column, ON_COLUMN)
INQUIRY(on_role, ON_ROLE)

/* SYSTEM-10: there are no rules, triggers and so on, so no oid finds one. */
LOCAL_KERNEL(find_nothing)
{
    RESULT(nulls) = true;
    return NULL;
}

/* clang-format off */
#define ASKS(name, result, its_kernel, ...) \
    {name, COUNT_OF(((TypeId[]){__VA_ARGS__})), {__VA_ARGS__}, TYPE_##result, its_kernel, \
     .volatility = STABLE, .needs_session = true}

/* With a role's name or oid or no role, then the given types, and last the privileges' names. */
#define OF_ANY_ROLE(name, kernel, ...) \
    ASKS(name, BOOLEAN, kernel, __VA_ARGS__, TYPE_TEXT), \
    ASKS(name, BOOLEAN, kernel, TYPE_NAME, __VA_ARGS__, TYPE_TEXT), \
    ASKS(name, BOOLEAN, kernel, TYPE_OID, __VA_ARGS__, TYPE_TEXT)

#define PRIVILEGE(name, kernel) \
    OF_ANY_ROLE(name, kernel, TYPE_TEXT), \
    OF_ANY_ROLE(name, kernel, TYPE_OID)

#define MAYBE_PRETTY(name, kernel, ...) \
    ASKS(name, TEXT, kernel, __VA_ARGS__), \
    ASKS(name, TEXT, kernel, __VA_ARGS__, TYPE_BOOLEAN)
/* clang-format on */

static const Function functions[] = {
    ASKS("col_description", TEXT, find_column_comment, TYPE_OID, TYPE_INTEGER),
    ASKS("current_schemas", NAME_ARRAY, list_schemas, TYPE_BOOLEAN),
    PRIVILEGE("has_any_column_privilege", on_any_column),
    OF_ANY_ROLE("has_column_privilege", on_column, TYPE_TEXT, TYPE_TEXT),
    OF_ANY_ROLE("has_column_privilege", on_column, TYPE_TEXT, TYPE_SMALLINT),
    OF_ANY_ROLE("has_column_privilege", on_column, TYPE_OID, TYPE_TEXT),
    OF_ANY_ROLE("has_column_privilege", on_column, TYPE_OID, TYPE_SMALLINT),
    PRIVILEGE("has_database_privilege", on_database),
    PRIVILEGE("has_schema_privilege", on_schema),
    PRIVILEGE("has_sequence_privilege", on_sequence),
    PRIVILEGE("has_table_privilege", on_table),
    ASKS("obj_description", TEXT, find_comment, TYPE_OID),
    ASKS("obj_description", TEXT, find_comment, TYPE_OID, TYPE_NAME),
    ASKS("pg_function_is_visible", BOOLEAN, find_nothing, TYPE_OID),
    MAYBE_PRETTY("pg_get_constraintdef", show_constraint, TYPE_OID),
    MAYBE_PRETTY("pg_get_expr", show_expression, TYPE_PG_NODE_TREE, TYPE_OID),
    ASKS("pg_get_function_arguments", TEXT, find_nothing, TYPE_OID),
    ASKS("pg_get_function_result", TEXT, find_nothing, TYPE_OID),
    ASKS("pg_get_indexdef", TEXT, show_index, TYPE_OID),
    ASKS("pg_get_indexdef", TEXT, show_index, TYPE_OID, TYPE_INTEGER, TYPE_BOOLEAN),
    ASKS("pg_get_partkeydef", TEXT, find_nothing, TYPE_OID),
    MAYBE_PRETTY("pg_get_ruledef", find_nothing, TYPE_OID),
    ASKS("pg_get_statisticsobjdef_columns", TEXT, find_nothing, TYPE_OID),
    MAYBE_PRETTY("pg_get_triggerdef", find_nothing, TYPE_OID),
    ASKS("pg_get_userbyid", NAME, name_role, TYPE_OID),
    MAYBE_PRETTY("pg_get_viewdef", show_view, TYPE_OID),
    MAYBE_PRETTY("pg_get_viewdef", show_view, TYPE_TEXT),
    OF_ANY_ROLE("pg_has_role", on_role, TYPE_NAME),
    OF_ANY_ROLE("pg_has_role", on_role, TYPE_OID),
    ASKS("pg_indexes_size", BIGINT, indexes_size, TYPE_REGCLASS),
    ASKS("pg_is_other_temp_schema", BOOLEAN, others_temporary, TYPE_OID),
    NULLARY("pg_my_temp_schema", OID, own_temporary, .volatility = STABLE, .needs_session = true),
    ASKS("pg_relation_is_publishable", BOOLEAN, is_publishable, TYPE_REGCLASS),
    ASKS("pg_relation_size", BIGINT, own_size, TYPE_REGCLASS),
    ASKS("pg_table_is_visible", BOOLEAN, class_is_visible, TYPE_OID),
    ASKS("pg_table_size", BIGINT, own_size, TYPE_REGCLASS),
    ASKS("pg_total_relation_size", BIGINT, total_size, TYPE_REGCLASS),
    ASKS("pg_type_is_visible", BOOLEAN, type_is_visible, TYPE_OID),
    ASKS("shobj_description", TEXT, find_shared_comment, TYPE_OID, TYPE_NAME),
};

const FunctionFamily catalog_family = {functions, COUNT_OF(functions)};
