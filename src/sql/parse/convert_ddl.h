/* The converters of DDL; private to this folder. Each fills in a Ddl that is zeroed. */
#pragma once

#include "sql/parse/convert.h"
#include "sql/parse/ddl.h"

#define OBJECT_TYPE(type) PG_QUERY__OBJECT_TYPE__OBJECT_##type

typedef Error *DdlConverter(Converter *converter, const ParseNode *node, Ddl *ddl);

/* convert_create.c */
DdlConverter convert_create_table, convert_create_table_as, convert_select_into,
    convert_create_index, convert_create_view, convert_create_schema, convert_create_database;

/* convert_column.c. Both append to `additions`. `table` is for messages. */
Error *convert_column_definition(Converter *converter, const PgQuery__ColumnDef *source,
                                 const char *table, ColumnDefinition *column, Additions *additions);
Error *convert_table_constraint(Converter *converter, const PgQuery__Constraint *constraint,
                                Additions *additions);

/* convert_sequence.c */
DdlConverter convert_create_sequence, convert_alter_sequence;

/* Both give the column its `sequence`: from GENERATED ... AS IDENTITY, and from SET and RESTART. */
Error *convert_identity(const Converter *converter, const PgQuery__Constraint *constraint,
                        ColumnDefinition *column);
Error *convert_identity_changes(const Converter *converter, const PgQuery__List *changes,
                                ColumnDefinition *column);

/* convert_alter.c */
DdlConverter convert_alter_relation, convert_rename, convert_set_schema, convert_set_owner;

/* convert_role.c */
DdlConverter convert_create_role, convert_alter_role, convert_drop_role, convert_grant,
    convert_grant_role;

/* Accepts NULL. */
RoleName convert_role_name(const Converter *converter, const PgQuery__RoleSpec *role);

/* convert_ddl.c. A kind that Orrery lacks is refused as, for example, "DROP TRIGGER". */
Error *convert_object_kind(const Converter *converter, const char *verb, PgQuery__ObjectType type,
                           ObjectKind *kind);

/* Both append to the statement's names. */
Error *add_relation_name(const Converter *converter, const PgQuery__RangeVar *range, Ddl *ddl);
void add_plain_name(const Converter *converter, const char *name, Ddl *ddl);

/* 42601 for more than three parts. */
Error *convert_dotted_name(const Converter *converter, TextList parts, TableName *name);

Error *report_redundant_option(const Converter *converter, const PgQuery__DefElem *option);

static inline bool is_cascade(PgQuery__DropBehavior behavior)
{
    return behavior == PG_QUERY__DROP_BEHAVIOR__DROP_CASCADE;
}
