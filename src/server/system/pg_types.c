/* SYSTEM-9: types, collations and access methods, which are the same in every database. */
#include <string.h>

#include "server/system/families.h"
#include "sql/types/catalog_types.h"

enum {
    OID_OF_DEFAULT_COLLATION = 100,
    OID_OF_C_COLLATION = 950,
    OID_OF_POSIX_COLLATION = 951,
};

/* Drivers tell an array by its input function. That of every array is under TYPE_ID_COUNT. */
static const struct {
    const char *name;
    Oid oid;
} input_functions[TYPE_ID_COUNT + 1] = {
    [TYPE_UNKNOWN] = {"unknownin", 109},
    [TYPE_BOOLEAN] = {"boolin", 1242},
    [TYPE_SMALLINT] = {"int2in", 38},
    [TYPE_INTEGER] = {"int4in", 42},
    [TYPE_BIGINT] = {"int8in", 460},
    [TYPE_NUMERIC] = {"numeric_in", 1701},
    [TYPE_REAL] = {"float4in", 200},
    [TYPE_DOUBLE] = {"float8in", 214},
    [TYPE_TEXT] = {"textin", 46},
    [TYPE_VARCHAR] = {"varcharin", 1046},
    [TYPE_CHAR] = {"bpcharin", 1044},
    [TYPE_DATE] = {"date_in", 1084},
    [TYPE_TIMESTAMP] = {"timestamp_in", 1312},
    [TYPE_INTERVAL] = {"interval_in", 1160},
    [TYPE_TIME] = {"time_in", 1143},
    [TYPE_TIMESTAMPTZ] = {"timestamptz_in", 1150},
    [TYPE_BYTEA] = {"byteain", 1244},
    [TYPE_UUID] = {"uuid_in", 2952},
    [TYPE_OID] = {"oidin", 1798},
    [TYPE_NAME] = {"namein", 34},
    [TYPE_QUOTED_CHAR] = {"charin", 1245},
    [TYPE_XID] = {"xidin", 50},
    [TYPE_ACLITEM] = {"aclitemin", 1031},
    [TYPE_REGTYPE] = {"regtypein", 2220},
    [TYPE_REGCLASS] = {"regclassin", 2218},
    [TYPE_REGNAMESPACE] = {"regnamespacein", 4084},
    [TYPE_REGPROC] = {"regprocin", 44},
    [TYPE_REGROLE] = {"regrolein", 4098},
    [TYPE_PG_NODE_TREE] = {"pg_node_tree_in", 195},
    [TYPE_INT2VECTOR] = {"int2vectorin", 40},
    [TYPE_OIDVECTOR] = {"oidvectorin", 54},
    [TYPE_ARRAY_ENTRY] = {"record_in", 2290},
    [TYPE_ID_COUNT] = {"array_in", 750},
};

Oid input_function_named(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(input_functions); i++) {
        if (input_functions[i].name && strcmp(input_functions[i].name, name) == 0)
            return input_functions[i].oid;
    }
    return 0;
}

const char *input_function_name(Oid oid)
{
    for (size_t i = 0; i < COUNT_OF(input_functions); i++) {
        if (input_functions[i].oid == oid)
            return input_functions[i].name;
    }
    return NULL;
}

static char alignment_of(TypeId type)
{
    int16_t size = type_traits[type].size;
    if (type == TYPE_UUID || type == TYPE_NAME || type == TYPE_UNKNOWN || size == 1)
        return 'c';
    if (type == TYPE_ARRAY_ENTRY || type == TYPE_INTERVAL || size == 8)
        return 'd';
    if (type_is_array(type))
        return alignment_of(type_element(type)) == 'd' ? 'd' : 'i';
    return size == 2 ? 's' : 'i';
}

TypeStorage type_storage(TypeId type)
{
    int16_t size = type_traits[type].size;
    TypeId scalar = type_scalar(type_of(type)).id;
    TypeStorage storage = {size > 0 && size <= 8, alignment_of(type), .strategy = 'p'};
    if (size == -1 && !type_is_vector(type))
        storage.strategy = type == TYPE_NUMERIC ? 'm' : 'x';
    if (type_category(scalar) == CATEGORY_STRING || scalar == TYPE_PG_NODE_TREE)
        storage.collation = scalar == TYPE_NAME ? OID_OF_C_COLLATION : OID_OF_DEFAULT_COLLATION;
    return storage;
}

static Value oid_unless_unknown(TypeId type)
{
    return number_value(type == TYPE_UNKNOWN ? 0 : type_traits[type].oid);
}

static Error *list_types(SystemScan *scan)
{
    Arena *arena = scan->arena;
    for (TypeId type = TYPE_UNKNOWN; type < TYPE_ID_COUNT; type++) {
        const TypeTraits *traits = &type_traits[type];
        TypeStorage storage = type_storage(type);
        size_t input = input_functions[type].name ? type : TYPE_ID_COUNT;
        bool is_pseudo = type == TYPE_UNKNOWN || type == TYPE_ARRAY_ENTRY;
        TypeId element = type == TYPE_NAME ? TYPE_QUOTED_CHAR : traits->element;
        ADD_ROW(
            scan, {"oid", number_value(traits->oid)}, {"typname", text_value(traits->catalog_name)},
            {"typnamespace", number_value(OID_OF_PG_CATALOG)},
            {"typowner", number_value(oid_of(FIRST_SUPERUSER))},
            {"typlen", number_value(traits->size)}, {"typbyval", number_value(storage.is_by_value)},
            {"typtype", text_value(is_pseudo ? "p" : "b")},
            {"typcategory", letter_value(arena, type_category_letter(type))},
            {"typispreferred", number_value(traits->is_preferred)}, {"typdelim", text_value(",")},
            {"typelem", oid_unless_unknown(is_pseudo ? TYPE_UNKNOWN : element)},
            {"typarray", oid_unless_unknown(traits->array)},
            {"typinput",
             {.bytes = reference_create(arena, input_functions[input].oid,
                                        input_functions[input].name)}},
            {"typalign", letter_value(arena, storage.alignment)},
            {"typstorage", letter_value(arena, storage.strategy)},
            {"typcollation", number_value(storage.collation)});
    }
    return NULL;
}

static void add_collation(SystemScan *scan, Oid oid, const char *name)
{
    bool is_default = oid == OID_OF_DEFAULT_COLLATION;
    Value locale = text_value(is_default ? NULL : name);
    ADD_ROW(scan, {"oid", number_value(oid)}, {"collname", text_value(name)},
            {"collnamespace", number_value(OID_OF_PG_CATALOG)},
            {"collowner", number_value(oid_of(FIRST_SUPERUSER))},
            {"collprovider", text_value(is_default ? "d" : "c")}, {"collcollate", locale},
            {"collctype", locale});
}

static Error *list_collations(SystemScan *scan)
{
    add_collation(scan, OID_OF_DEFAULT_COLLATION, "default");
    add_collation(scan, OID_OF_C_COLLATION, "C");
    add_collation(scan, OID_OF_POSIX_COLLATION, "POSIX");
    return NULL;
}

static Error *list_access_methods(SystemScan *scan)
{
    ADD_ROW(scan, {"oid", number_value(OID_OF_HEAP)}, {"amname", text_value("heap")},
            {"amtype", text_value("t")});
    ADD_ROW(scan, {"oid", number_value(OID_OF_BTREE)}, {"amname", text_value("btree")},
            {"amtype", text_value("i")});
    return NULL;
}

static const SystemRelation relations[] = {
    {"pg_am", 2601, "oid oid, amname name, amhandler regproc = -, amtype char",
     list_access_methods},
    {"pg_collation", 3456,
     "oid oid, collname name, collnamespace oid, collowner oid, collprovider char, "
     "collisdeterministic bool = t, collencoding int4 = -1, collcollate text, collctype text, "
     "colliculocale text, collversion text",
     list_collations},
    {"pg_type", 1247,
     "oid oid, typname name, typnamespace oid, typowner oid, typlen int2, typbyval bool, "
     "typtype char, typcategory char, typispreferred bool, typisdefined bool = t, typdelim char, "
     "typrelid oid = 0, typsubscript regproc = -, typelem oid, typarray oid, typinput regproc, "
     "typoutput regproc = -, typreceive regproc = -, typsend regproc = -, typmodin regproc = -, "
     "typmodout regproc = -, typanalyze regproc = -, typalign char, typstorage char, "
     "typnotnull bool = f, typbasetype oid = 0, typtypmod int4 = -1, typndims int4 = 0, "
     "typcollation oid, typdefaultbin pg_node_tree, typdefault text, typacl aclitem[]",
     list_types},
};

const SystemFamily type_catalogs = {SCHEMA_PG_CATALOG, relations, COUNT_OF(relations)};
