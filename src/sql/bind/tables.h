/* Finds tables by name, and binds the statements that change the catalog or name whole tables. */
#pragma once

#include "sql/bind/binder.h"

/* What a name in the schema "public", which holds every table and index, stands for. */
typedef struct TableLookup {
    bool schema_exists;
    const TableDescriptor *table; /* NULL if nothing has the name */
    bool is_index;                /* the name is that of one of the table's indexes */
} TableLookup;

Error *look_up_table(const Binder *binder, TableName name, TableLookup *lookup);

/* For a query. Fails unless the name is a table's. */
Error *require_table(const Binder *binder, TableName name, const TableDescriptor **table);

/* For any other statement: these report a missing schema as such, and point nowhere. */
Error *report_missing_schema(const Binder *binder, TableName name);
Error *require_table_or_index(const Binder *binder, TableName name, TableLookup *lookup);

typedef Error *StatementBinder(Binder *binder, const Statement *statement, BoundStatement *bound);

/* tables.c */
StatementBinder bind_drop_table, bind_analyze;

/* create.c */
StatementBinder bind_create_table, bind_create_index;

/* insert.c */
StatementBinder bind_insert;

/* update.c */
StatementBinder bind_update, bind_delete;
