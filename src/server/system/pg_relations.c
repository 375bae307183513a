/* SYSTEM-8: relations, and their columns, indexes and constraints. */
#include "server/system/definition_text.h"
#include "server/system/families.h"
#include "sql/types/array.h"
#include "sql/types/catalog_types.h"

/* The bits of `indoption`. */
enum {
    OPTION_DESCENDING = 1,
    OPTION_NULLS_FIRST = 2,
};

char class_letter(const Class *class)
{
    switch (class->kind) {
    case OBJECT_INDEX:
        return 'i';
    case OBJECT_SEQUENCE:
        return 'S';
    case OBJECT_VIEW:
        return class->oid < FIRST_SYSTEM_VIEW_OID ? 'r' : 'v';
    default:
        return 'r';
    }
}

/* Of a stored table. Any other class gets one with no parts. */
static const TableDescriptor *table_of(const Class *class)
{
    static const TableDescriptor none = {0};
    return class->kind == OBJECT_TABLE ? class->object->table : &none;
}

static size_t count_constraints(const Class *class, ConstraintKind kind)
{
    size_t count = 0;
    EACH(constraint, table_of(class)->constraints)
        count += constraint->kind == kind;
    return count;
}

static bool has_index(const Class *class)
{
    const TableDescriptor *table = table_of(class);
    return table->indexes.count > 0 && (table->indexes.count > 1 || !table_has_hidden_key(table));
}

/* PostgreSQL enforces foreign keys by triggers, and psql looks for them only where there are any.
 */
static bool has_triggers(const Class *class)
{
    return count_constraints(class, CONSTRAINT_FOREIGN_KEY) + table_of(class)->referrers.count > 0;
}

static Oid access_method_of(const Class *class)
{
    if (class->index)
        return OID_OF_BTREE;
    return class_letter(class) == 'r' ? OID_OF_HEAP : 0;
}

static Error *list_classes(SystemScan *scan)
{
    static const char *const persistences[] = {
        [PERSISTENCE_PERMANENT] = "p", [PERSISTENCE_UNLOGGED] = "u", [PERSISTENCE_TEMPORARY] = "t"};
    Arena *arena = scan->arena;
    EACH(each, scan->inventory->classes) {
        const Class *class = *each;
        Value grants = NULL_VALUE;
        if (!class->index)
            TRY(grants_value(scan->inventory, class->object, &grants));
        ADD_ROW(scan, {"oid", number_value(class->oid)}, {"relname", text_value(class->name)},
                {"relnamespace", number_value(oid_of(class->schema->id))},
                {"relowner", number_value(oid_of(class->object->owner))},
                {"relam", number_value(access_method_of(class))},
                {"relhasindex", number_value(has_index(class))},
                {"relpersistence", text_value(persistences[class->object->persistence])},
                {"relkind", letter_value(arena, class_letter(class))},
                {"relnatts", number_value((int64_t)class_columns(arena, class).count)},
                {"relchecks", number_value((int64_t)count_constraints(class, CONSTRAINT_CHECK))},
                {"relhasrules", number_value(class_letter(class) == 'v')},
                {"relhastriggers", number_value(has_triggers(class))},
                {"relreplident", text_value(class->kind == OBJECT_TABLE ? "d" : "n")},
                {"relacl", grants});
    }
    return NULL;
}

static void add_attribute(SystemScan *scan, const Class *class, const ColumnDescriptor *column,
                          size_t position)
{
    static const char *const identities[] = {[GENERATED_NEVER] = "",
                                             [GENERATED_ALWAYS] = "a",
                                             [GENERATED_BY_DEFAULT] = "d",
                                             [GENERATED_STORED] = ""};
    TypeId type = column->type.id;
    TypeStorage storage = type_storage(type);
    ADD_ROW(scan, {"attrelid", number_value(class->oid)}, {"attname", text_value(column->name)},
            {"atttypid", number_value(type_traits[type].oid)},
            {"attlen", number_value(type_traits[type].size)},
            {"attnum", number_value((int64_t)position + 1)},
            {"attndims", number_value(type_is_array(type))},
            {"atttypmod", number_value(type_modifier(column->type))},
            {"attbyval", number_value(storage.is_by_value)},
            {"attalign", letter_value(scan->arena, storage.alignment)},
            {"attstorage", letter_value(scan->arena, storage.strategy)},
            {"attnotnull", number_value(column->not_null)},
            {"atthasdef", number_value(column_expression(column) != NULL)},
            {"attidentity", text_value(identities[column->generation])},
            {"attgenerated", text_value(column->generation == GENERATED_STORED ? "s" : "")},
            {"attcollation", number_value(storage.collation)});
}

static Error *list_attributes(SystemScan *scan)
{
    EACH(class, scan->inventory->classes) {
        ColumnDescriptorList columns = class_columns(scan->arena, *class);
        for (size_t i = 0; i < columns.count; i++)
            add_attribute(scan, *class, &columns.items[i], i);
    }
    return NULL;
}

/* A pg_node_tree holds only the oid of its row, by which pg_get_expr finds the expression. */
static Value tree_value(Arena *arena, Oid oid)
{
    return text_value(arena_format(arena, "%u", oid));
}

static Error *list_defaults(SystemScan *scan)
{
    EACH(each, scan->inventory->expressions)
        ADD_ROW(scan, {"oid", number_value((*each)->oid)},
                {"adrelid", number_value((*each)->table->oid)},
                {"adnum", number_value((*each)->position + 1)},
                {"adbin", tree_value(scan->arena, (*each)->oid)});
    return NULL;
}

/* Each number plus `offset`, as an array or a vector. Null if there are none. */
static Value numbers_value(Arena *arena, TypeId element, IndexList numbers, uint32_t offset)
{
    ArrayBuilder builder = array_builder_create(arena, element);
    EACH(number, numbers) {
        const Error *too_large = array_builder_append(&builder, number_value(*number + offset));
        ASSERT(!too_large);
    }
    return numbers.count > 0 ? (Value){.bytes = array_builder_finish(&builder)} : NULL_VALUE;
}

static Value columns_value(Arena *arena, IndexList positions)
{
    return numbers_value(arena, TYPE_SMALLINT, positions, 1);
}

static void add_index(SystemScan *scan, const Class *class)
{
    Arena *arena = scan->arena;
    const IndexDescriptor *index = class->index;
    IndexList positions = {0};
    IndexList collations = {0};
    IndexList operator_classes = {0};
    IndexList options = {0};
    EACH(key, index->keys) {
        TypeId type = class->object->table->columns.items[key->column].type.id;
        APPEND(arena, &positions, key->column);
        APPEND(arena, &collations, type_storage(type).collation);
        APPEND(arena, &operator_classes, 0);
        APPEND(arena, &options,
               (key->descending ? OPTION_DESCENDING : 0) |
                   (key->nulls_first ? OPTION_NULLS_FIRST : 0));
    }
    Value count = number_value((int64_t)index->keys.count);
    ADD_ROW(scan, {"indexrelid", number_value(class->oid)},
            {"indrelid", number_value(oid_of(class->object->id))}, {"indnatts", count},
            {"indnkeyatts", count}, {"indisunique", number_value(index->is_unique)},
            {"indnullsnotdistinct", number_value(index->nulls_not_distinct)},
            {"indisprimary", number_value(class_is_primary_index(class))},
            {"indkey", columns_value(arena, positions)},
            {"indcollation", numbers_value(arena, TYPE_OID, collations, 0)},
            {"indclass", numbers_value(arena, TYPE_OID, operator_classes, 0)},
            {"indoption", numbers_value(arena, TYPE_SMALLINT, options, 0)});
}

static Error *list_indexes(SystemScan *scan)
{
    EACH(class, scan->inventory->classes) {
        if ((*class)->index)
            add_index(scan, *class);
    }
    return NULL;
}

static const char *constraint_letter(const TableConstraint *constraint)
{
    if (constraint->definition)
        return constraint->referenced ? "f" : "c";
    return class_is_primary_index(constraint->index) ? "p" : "u";
}

static void add_constraint(SystemScan *scan, const TableConstraint *constraint)
{
    static const char *const actions[KEY_ACTION_COUNT] = {[KEY_NO_ACTION] = "a",
                                                          [KEY_RESTRICT] = "r",
                                                          [KEY_CASCADE] = "c",
                                                          [KEY_SET_NULL] = "n",
                                                          [KEY_SET_DEFAULT] = "d"};
    static const Constraint of_index = {.is_valid = true};
    Arena *arena = scan->arena;
    const Constraint *definition = constraint->definition ? constraint->definition : &of_index;
    const Class *referenced = constraint->referenced;
    const char *match = definition->matches_full ? "f" : "s";
    ADD_ROW(scan, {"oid", number_value(constraint->oid)}, {"conname", text_value(constraint->name)},
            {"connamespace", number_value(oid_of(constraint->table->schema->id))},
            {"contype", text_value(constraint_letter(constraint))},
            {"condeferrable", number_value(definition->deferral != NOT_DEFERRABLE)},
            {"condeferred", number_value(definition->deferral == INITIALLY_DEFERRED)},
            {"convalidated", number_value(definition->is_valid)},
            {"conrelid", number_value(constraint->table->oid)},
            {"conindid", number_value(constraint->index ? constraint->index->oid : 0)},
            {"confrelid", number_value(referenced ? referenced->oid : 0)},
            {"confupdtype", text_value(referenced ? actions[definition->on_update] : " ")},
            {"confdeltype", text_value(referenced ? actions[definition->on_delete] : " ")},
            {"confmatchtype", text_value(referenced ? match : " ")},
            {"connoinherit", number_value(!definition->condition)},
            {"conkey", columns_value(arena, constraint->columns)},
            {"confkey", columns_value(arena, constraint->referenced_columns)},
            {"confdelsetcols", columns_value(arena, constraint_cleared_columns(arena, constraint))},
            {"conbin", definition->condition ? tree_value(arena, constraint->oid) : NULL_VALUE});
}

static Error *list_constraints(SystemScan *scan)
{
    EACH(constraint, scan->inventory->constraints)
        add_constraint(scan, *constraint);
    return NULL;
}

static Error *list_sequences(SystemScan *scan)
{
    EACH(class, scan->inventory->classes) {
        const SequenceDefinition *sequence = &(*class)->object->sequence;
        if ((*class)->kind == OBJECT_SEQUENCE)
            ADD_ROW(scan, {"seqrelid", number_value((*class)->oid)},
                    {"seqtypid", number_value(type_traits[sequence->type].oid)},
                    {"seqstart", number_value(sequence->start)},
                    {"seqincrement", number_value(sequence->increment)},
                    {"seqmax", number_value(sequence->maximum)},
                    {"seqmin", number_value(sequence->minimum)},
                    {"seqcache", number_value(sequence->cache)},
                    {"seqcycle", number_value(sequence->cycles)});
    }
    return NULL;
}

static Error *list_owned_sequences(SystemScan *scan)
{
    EACH(class, scan->inventory->classes) {
        SequenceDefinition sequence = (*class)->object->sequence;
        if (sequence.table == NO_OBJECT)
            continue;
        const Class *owner = inventory_class(scan->inventory, oid_of(sequence.table));
        ColumnDescriptorList columns = object_columns(owner->object);
        EACH(column, columns) {
            if (column->id == sequence.column)
                ADD_ROW(scan, {"classid", number_value(OID_OF_PG_CLASS)},
                        {"objid", number_value((*class)->oid)},
                        {"refclassid", number_value(OID_OF_PG_CLASS)},
                        {"refobjid", number_value(owner->oid)},
                        {"refobjsubid", number_value(column - columns.items + 1)},
                        {"deptype", text_value(sequence.is_identity ? "i" : "a")});
        }
    }
    return NULL;
}

static Error *name_tables(SystemScan *scan)
{
    EACH(class, scan->inventory->classes) {
        if (class_letter(*class) == 'r')
            ADD_ROW(scan, {"schemaname", text_value((*class)->schema->name)},
                    {"tablename", text_value((*class)->name)},
                    {"tableowner", owner_name(scan->inventory, (*class)->object)},
                    {"hasindexes", number_value(has_index(*class))},
                    {"hastriggers", number_value(has_triggers(*class))});
    }
    return NULL;
}

static Error *name_views(SystemScan *scan)
{
    EACH(class, scan->inventory->classes) {
        if (class_letter(*class) == 'v')
            ADD_ROW(scan, {"schemaname", text_value((*class)->schema->name)},
                    {"viewname", text_value((*class)->name)},
                    {"viewowner", owner_name(scan->inventory, (*class)->object)},
                    {"definition", text_value(view_text(scan->inventory, *class))});
    }
    return NULL;
}

static Error *name_indexes(SystemScan *scan)
{
    EACH(class, scan->inventory->classes) {
        if ((*class)->index)
            ADD_ROW(scan, {"schemaname", text_value((*class)->schema->name)},
                    {"tablename", text_value((*class)->object->name)},
                    {"indexname", text_value((*class)->name)},
                    {"indexdef", text_value(index_text(scan->inventory, *class, false))});
    }
    return NULL;
}

static const SystemRelation relations[] = {
    {"pg_attrdef", 2604, "oid oid, adrelid oid, adnum int2, adbin pg_node_tree", list_defaults},
    {"pg_attribute", 1249,
     "attrelid oid, attname name, atttypid oid, attstattarget int4 = -1, attlen int2, "
     "attnum int2, attndims int4, attcacheoff int4 = -1, atttypmod int4, attbyval bool, "
     "attalign char, attstorage char, attcompression char =, attnotnull bool, atthasdef bool, "
     "atthasmissing bool = f, attidentity char, attgenerated char, attisdropped bool = f, "
     "attislocal bool = t, attinhcount int4 = 0, attcollation oid, attacl aclitem[], "
     "attoptions text[], attfdwoptions text[], attmissingval text[]",
     list_attributes},
    {"pg_class", OID_OF_PG_CLASS,
     "oid oid, relname name, relnamespace oid, reltype oid = 0, reloftype oid = 0, relowner oid, "
     "relam oid, relfilenode oid = 0, reltablespace oid = 0, relpages int4 = 0, "
     "reltuples float4 = -1, relallvisible int4 = 0, reltoastrelid oid = 0, relhasindex bool, "
     "relisshared bool = f, relpersistence char, relkind char, relnatts int2, relchecks int2, "
     "relhasrules bool, relhastriggers bool, relhassubclass bool = f, relrowsecurity bool = f, "
     "relforcerowsecurity bool = f, relispopulated bool = t, relreplident char, "
     "relispartition bool = f, relrewrite oid = 0, relfrozenxid xid = 0, relminmxid xid = 0, "
     "relacl aclitem[], reloptions text[], relpartbound pg_node_tree",
     list_classes},
    {"pg_constraint", 2606,
     "oid oid, conname name, connamespace oid, contype char, condeferrable bool, "
     "condeferred bool, convalidated bool, conrelid oid, contypid oid = 0, conindid oid, "
     "conparentid oid = 0, confrelid oid, confupdtype char, confdeltype char, confmatchtype char, "
     "conislocal bool = t, coninhcount int4 = 0, connoinherit bool, conkey int2[], confkey int2[], "
     "conpfeqop oid[], conppeqop oid[], conffeqop oid[], confdelsetcols int2[], conexclop oid[], "
     "conbin pg_node_tree",
     list_constraints},
    {"pg_depend", 2608,
     "classid oid, objid oid, objsubid int4 = 0, refclassid oid, refobjid oid, refobjsubid int4, "
     "deptype char",
     list_owned_sequences},
    {"pg_index", 2610,
     "indexrelid oid, indrelid oid, indnatts int2, indnkeyatts int2, indisunique bool, "
     "indnullsnotdistinct bool, indisprimary bool, indisexclusion bool = f, "
     "indimmediate bool = t, indisclustered bool = f, indisvalid bool = t, indcheckxmin bool = f, "
     "indisready bool = t, indislive bool = t, indisreplident bool = f, indkey int2vector, "
     "indcollation oidvector, indclass oidvector, indoption int2vector, indexprs pg_node_tree, "
     "indpred pg_node_tree",
     list_indexes},
    {"pg_indexes", 12043,
     "schemaname name, tablename name, indexname name, tablespace name, indexdef text",
     name_indexes},
    {"pg_sequence", 2224,
     "seqrelid oid, seqtypid oid, seqstart int8, seqincrement int8, seqmax int8, seqmin int8, "
     "seqcache int8, seqcycle bool",
     list_sequences},
    {"pg_tables", 12033,
     "schemaname name, tablename name, tableowner name, tablespace name, hasindexes bool, "
     "hasrules bool = f, hastriggers bool, rowsecurity bool = f",
     name_tables},
    {"pg_views", 12028, "schemaname name, viewname name, viewowner name, definition text",
     name_views},
};

const SystemFamily relation_catalogs = {SCHEMA_PG_CATALOG, relations, COUNT_OF(relations)};
