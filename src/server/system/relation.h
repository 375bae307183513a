/* System relations: read-only, with rows that a function makes whenever a statement runs. */
#pragma once

#include "server/system/inventory.h"
#include "sql/expr/function_session.h"

/* The making of one relation's rows, at the gateway, once for a statement. */
typedef struct SystemScan {
    Arena *arena; /* of the statement. The rows borrow their values, so those belong here too */
    void *session;
    const Inventory *inventory;
    ColumnDescriptorList columns;
    const Value *defaults; /* one for each column */
    SystemRows rows;
} SystemScan;

/* May yield. Every role can read every system relation, so this is where privileges are checked. */
typedef Error *RowMaker(SystemScan *scan);

typedef struct SystemRelation {
    const char *name; /* unique over both schemas */
    Oid oid;          /* below FIRST_OBJECT_OID. Stored views refer to it, so it never changes */

    /*
     * As in "id int4, is_live bool = false, voters int4[]". Types go by their names in pg_type.
     * Stored views refer to columns by position, so a new one goes last.
     */
    const char *columns;
    RowMaker *make_rows; /* NULL if it never has any */
} SystemRelation;

typedef enum SystemSchema {
    SCHEMA_PG_CATALOG = OID_OF_PG_CATALOG,
    SCHEMA_INFORMATION = OID_OF_INFORMATION_SCHEMA,
} SystemSchema;

/* The relations of one file. */
typedef struct SystemFamily {
    SystemSchema schema;
    const SystemRelation *relations;
    size_t count;
} SystemFamily;

/* Ends with NULL. */
typedef const SystemFamily *const *SystemFamilies;

typedef struct NamedCell {
    const char *column;
    Value value;
} NamedCell;

/* The cells are in the order of the columns. A column that has none gets its default, or null. */
void system_scan_add(SystemScan *scan, const NamedCell *cells, size_t count);

#define ADD_ROW(scan, ...)                                                                         \
    do {                                                                                           \
        const NamedCell added_cells[] = {__VA_ARGS__};                                             \
        system_scan_add(scan, added_cells, COUNT_OF(added_cells));                                 \
    } while (0)

/* For any type that is held as an integer, such as a boolean or an oid. */
static inline Value number_value(int64_t number)
{
    return (Value){.integer = number};
}

/* For any type that is held as its text. Null for NULL. */
static inline Value text_value(const char *text)
{
    return text ? (Value){.bytes = bytes_of_text(text)} : NULL_VALUE;
}

/* NULL if there is none. */
const SystemRelation *system_relation_find(SystemFamilies families, const char *name);

/* Both schemas, and then every relation, as they are in that database. */
ObjectList system_objects(Arena *arena, SystemFamilies families, ObjectId database);

/* SYSTEM-1: the stored catalog, with the system schemas in that database. */
Resolver system_resolver(Arena *arena, SystemFamilies families, ObjectId database, Resolver stored);

Error *system_relation_read(const SystemRelation *relation, Arena *arena, void *session,
                            const Inventory *inventory, SystemRows *rows);
