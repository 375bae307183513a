/* The catalogs of comments, and the functions that read them (COMMENT-3). */
#include "server/system/families.h"
#include "server/system/inquiry.h"

typedef struct CommentedCatalog {
    const char *name;
    Oid oid;
    bool is_shared; /* among all databases */
    const char *(*find_comment)(const Inventory *inventory, Oid oid);
} CommentedCatalog;

static const char *comment_of_class(const Inventory *inventory, Oid oid)
{
    const Class *class = inventory_class(inventory, oid);
    if (!class)
        return NULL;
    return class->index ? class->index->comment : class->object->comment;
}

static const char *comment_of_constraint(const Inventory *inventory, Oid oid)
{
    const TableConstraint *constraint = inventory_constraint(inventory, oid);
    if (!constraint)
        return NULL;
    return constraint->definition ? constraint->definition->comment
                                  : constraint->index->index->constraint_comment;
}

static const char *comment_of(const Object *object)
{
    return object ? object->comment : NULL;
}

static const char *comment_of_schema(const Inventory *inventory, Oid oid)
{
    return comment_of(inventory_object(inventory, OBJECT_SCHEMA, oid));
}

static const char *comment_of_database(const Inventory *inventory, Oid oid)
{
    return comment_of(inventory_object(inventory, OBJECT_DATABASE, oid));
}

static const char *comment_of_role(const Inventory *inventory, Oid oid)
{
    return comment_of(inventory_object(inventory, OBJECT_ROLE, oid));
}

enum {
    CLASSES,
    CONSTRAINTS,
    SCHEMAS,
    DATABASES,
    ROLES,
};

static const CommentedCatalog catalogs[] = {
    [CLASSES] = {"pg_class", OID_OF_PG_CLASS, false, comment_of_class},
    [CONSTRAINTS] = {"pg_constraint", 2606, false, comment_of_constraint},
    [SCHEMAS] = {"pg_namespace", 2615, false, comment_of_schema},
    [DATABASES] = {"pg_database", 1262, true, comment_of_database},
    [ROLES] = {"pg_authid", 1260, true, comment_of_role},
};

static void add_comment(SystemScan *scan, const CommentedCatalog *catalog, Oid oid)
{
    const char *comment = catalog->find_comment(scan->inventory, oid);
    if (comment)
        ADD_ROW(scan, {"objoid", number_value(oid)}, {"classoid", number_value(catalog->oid)},
                {"description", text_value(comment)});
}

/* An index shows its table's columns, but not their comments. */
static ColumnDescriptorList commented_columns(Arena *arena, const Class *class)
{
    return class && !class->index ? class_columns(arena, class) : (ColumnDescriptorList){0};
}

static Error *list_comments(SystemScan *scan)
{
    const Inventory *inventory = scan->inventory;
    EACH(schema, inventory->schemas)
        add_comment(scan, &catalogs[SCHEMAS], oid_of((*schema)->id));
    EACH(class, inventory->classes) {
        add_comment(scan, &catalogs[CLASSES], (*class)->oid);
        ColumnDescriptorList columns = commented_columns(scan->arena, *class);
        EACH(column, columns) {
            if (column->comment)
                ADD_ROW(scan, {"objoid", number_value((*class)->oid)},
                        {"classoid", number_value(OID_OF_PG_CLASS)},
                        {"objsubid", number_value(column - columns.items + 1)},
                        {"description", text_value(column->comment)});
        }
    }
    EACH(constraint, inventory->constraints)
        add_comment(scan, &catalogs[CONSTRAINTS], (*constraint)->oid);
    return NULL;
}

static Error *list_shared_comments(SystemScan *scan)
{
    EACH(object, scan->inventory->objects) {
        add_comment(scan, &catalogs[DATABASES], oid_of((*object)->id));
        add_comment(scan, &catalogs[ROLES], oid_of((*object)->id));
    }
    return NULL;
}

Error *answer_comment(const Inventory *inventory, const Inquiry *inquiry, Value *answer)
{
    bool is_shared = inquiry->kind == INQUIRY_SHARED_COMMENT;
    for (size_t i = 0; i < COUNT_OF(catalogs) && answer->is_null; i++) {
        bool is_named = inquiry->count == 1 ||
                        bytes_equal(inquiry->arguments[1].bytes, bytes_of_text(catalogs[i].name));
        if (is_named && catalogs[i].is_shared == is_shared)
            *answer =
                text_value(catalogs[i].find_comment(inventory, (Oid)inquiry->arguments[0].integer));
    }
    return NULL;
}

Error *answer_column_comment(const Inventory *inventory, const Inquiry *inquiry, Value *answer)
{
    Oid oid = (Oid)inquiry->arguments[0].integer;
    int64_t number = inquiry->arguments[1].integer;
    ColumnDescriptorList columns =
        commented_columns(inventory->arena, inventory_class(inventory, oid));
    if (number == 0)
        *answer = text_value(comment_of_class(inventory, oid));
    else if (number > 0 && (size_t)number <= columns.count)
        *answer = text_value(columns.items[number - 1].comment);
    return NULL;
}

static const SystemRelation relations[] = {
    {"pg_description", 2609, "objoid oid, classoid oid, objsubid int4 = 0, description text",
     list_comments},
    {"pg_shdescription", 2396, "objoid oid, classoid oid, description text", list_shared_comments},
};

const SystemFamily comment_catalogs = {SCHEMA_PG_CATALOG, relations, COUNT_OF(relations)};
