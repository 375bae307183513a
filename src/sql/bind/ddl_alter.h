/* What the actions of ALTER TABLE share; private to the files that hold them. */
#pragma once

#include "sql/bind/table_edit.h"

typedef struct Alter {
    Draft *draft;
    TableEdit edit;
    ObjectList dependents;
    bool *is_added; /* for each action: ADD COLUMN found its name free */
    const Alteration *first_action;
} Alter;

typedef Error *Action(Alter *alter, const Alteration *action);

/* ddl_alter_column.c */
Action alter_add_column, alter_drop_column, alter_type, alter_nullability, alter_default,
    alter_add_identity, alter_set_identity, alter_drop_identity, alter_drop_expression;

/* ddl_alter.c. VIEW-4. `column` may be NULL. */
ObjectList views_using(const Alter *alter, const ColumnDescriptor *column, bool or_primary_key);

/* For messages. `part` is as in "column a of". */
Error *describe_part(const Alter *alter, const char *part, const char **description);
Error *drop_views(const Alter *alter, const Alteration *action, ObjectList views,
                  const char *description);
