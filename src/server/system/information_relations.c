/* SYSTEM-11: the information schema's views of schemas, relations, columns and grants. */
#include <inttypes.h>
#include <string.h>

#include "server/system/definition_text.h"
#include "server/system/families.h"
#include "server/system/privilege_names.h"

enum {
    MAX_CHARACTER_BYTES = 4,
    UNLIMITED_OCTETS = 1 << 30,
};

bool information_shows(const Inventory *inventory, const Class *class, Privileges any_of)
{
    if (class->index || inventory_is_others_temporary(inventory, class->schema))
        return false;
    return authority_includes(inventory->authority, class->object->owner) ||
           privileges_held(inventory->authority, class->object) & any_of;
}

static bool is_table_or_view(const Class *class)
{
    return class->kind == OBJECT_TABLE || class->kind == OBJECT_VIEW;
}

static bool shows_table(const Inventory *inventory, const Class *class)
{
    return is_table_or_view(class) &&
           information_shows(inventory, class, privileges_of_kind(OBJECT_TABLE));
}

static Value database_name(const SystemScan *scan)
{
    return text_value(scan->inventory->database->name);
}

static Error *list_schemata(SystemScan *scan)
{
    const Inventory *inventory = scan->inventory;
    EACH(schema, inventory->schemas) {
        bool may_use = privileges_held(inventory->authority, *schema) &&
                       !inventory_is_others_temporary(inventory, *schema);
        if (may_use || authority_includes(inventory->authority, (*schema)->owner))
            ADD_ROW(scan, {"catalog_name", database_name(scan)},
                    {"schema_name", text_value((*schema)->name)},
                    {"schema_owner", owner_name(inventory, *schema)});
    }
    return NULL;
}

static const char *table_type(const Class *class)
{
    if (class->object->persistence == PERSISTENCE_TEMPORARY)
        return "LOCAL TEMPORARY";
    return class_letter(class) == 'v' ? "VIEW" : "BASE TABLE";
}

static Error *list_tables(SystemScan *scan)
{
    EACH(class, scan->inventory->classes) {
        if (shows_table(scan->inventory, *class))
            ADD_ROW(scan, {"table_catalog", database_name(scan)},
                    {"table_schema", text_value((*class)->schema->name)},
                    {"table_name", text_value((*class)->name)},
                    {"table_type", text_value(table_type(*class))},
                    {"is_insertable_into", yes_or_no((*class)->kind == OBJECT_TABLE)});
    }
    return NULL;
}

static Error *list_views(SystemScan *scan)
{
    const Inventory *inventory = scan->inventory;
    EACH(class, inventory->classes) {
        if (class_letter(*class) != 'v' || !shows_table(inventory, *class))
            continue;
        bool is_owner = information_shows(inventory, *class, 0);
        ADD_ROW(scan, {"table_catalog", database_name(scan)},
                {"table_schema", text_value((*class)->schema->name)},
                {"table_name", text_value((*class)->name)},
                {"view_definition", text_value(is_owner ? view_text(inventory, *class) : NULL)});
    }
    return NULL;
}

/* What the standard says of a type. Whatever does not apply is null. */
typedef struct TypeFacts {
    Value length;
    Value octets;
    Value precision;
    Value radix;
    Value scale;
    Value second_digits;
} TypeFacts;

static void add_number_facts(TypeFacts *facts, Type type)
{
    facts->radix = number_value(type.id == TYPE_NUMERIC ? 10 : 2);
    if (type.id == TYPE_REAL || type.id == TYPE_DOUBLE) {
        facts->precision = number_value(type.id == TYPE_REAL ? 24 : 53);
    } else if (type.id != TYPE_NUMERIC) {
        facts->precision = number_value(8 * type_traits[type.id].size);
        facts->scale = number_value(0);
    } else if (type.length > 0) {
        facts->precision = number_value(type.length);
        facts->scale = number_value(type.scale);
    }
}

static TypeFacts facts_of(Type type)
{
    TypeFacts facts = {NULL_VALUE, NULL_VALUE, NULL_VALUE, NULL_VALUE, NULL_VALUE, NULL_VALUE};
    if (type_category(type.id) == CATEGORY_NUMBER && !type_is_identifier(type.id)) {
        add_number_facts(&facts, type);
    } else if (type_category(type.id) == CATEGORY_STRING && type.id != TYPE_NAME) {
        facts.length = type.length > 0 ? number_value(type.length) : NULL_VALUE;
        facts.octets =
            number_value(type.length > 0 ? type.length * MAX_CHARACTER_BYTES : UNLIMITED_OCTETS);
    } else if (type_has_seconds(type.id)) {
        facts.second_digits = number_value(type.length > 0 ? type.scale : TIME_MAX_SCALE);
    } else if (type.id == TYPE_DATE) {
        facts.second_digits = number_value(0);
    }
    return facts;
}

/* What follows the word INTERVAL in the type, as in "DAY TO SECOND(2)". */
static Value interval_fields(Arena *arena, Type type)
{
    if (type.id != TYPE_INTERVAL || type.length <= QUALIFIER_NONE)
        return NULL_VALUE;
    Buffer text = {.arena = arena};
    type_format(&text, type);
    for (size_t i = 0; i < text.size; i++)
        text.data[i] -= text.data[i] >= 'a' ? 'a' - 'A' : 0;
    return text_value(buffer_text(&text) + strlen("INTERVAL "));
}

/* NULL unless it is an identity column. */
static const SequenceDefinition *identity_of_column(const SystemScan *scan,
                                                    const ColumnDescriptor *column)
{
    IndexList called = {0};
    if (!generation_is_identity(column->generation))
        return NULL;
    expr_add_sequences(scan->arena, column->default_value, &called);
    return &inventory_class(scan->inventory, oid_of(called.items[0]))->object->sequence;
}

static Value digits(const SystemScan *scan, int64_t number)
{
    return text_value(arena_format(scan->arena, "%" PRId64, number));
}

static void add_column(SystemScan *scan, const Class *class, const ColumnDescriptor *column,
                       uint32_t position)
{
    static const char *const identities[GENERATED_STORED + 1] = {
        [GENERATED_ALWAYS] = "ALWAYS", [GENERATED_BY_DEFAULT] = "BY DEFAULT"};
    Type type = column->type;
    TypeFacts facts = facts_of(type);
    const SequenceDefinition *identity = identity_of_column(scan, column);
    Value expression = text_value(
        column_expression(column) ? column_expression_text(scan->inventory, class, position, false)
                                  : NULL);
    ADD_ROW(
        scan, {"table_catalog", database_name(scan)},
        {"table_schema", text_value(class->schema->name)}, {"table_name", text_value(class->name)},
        {"column_name", text_value(column->name)}, {"ordinal_position", number_value(position + 1)},
        {"column_default", column->generator ? NULL_VALUE : expression},
        {"is_nullable", yes_or_no(!column->not_null)},
        {"data_type", text_value(type_is_array(type.id) ? "ARRAY" : type_name(type.id))},
        {"character_maximum_length", facts.length}, {"character_octet_length", facts.octets},
        {"numeric_precision", facts.precision}, {"numeric_precision_radix", facts.radix},
        {"numeric_scale", facts.scale}, {"datetime_precision", facts.second_digits},
        {"interval_type", interval_fields(scan->arena, type)}, {"udt_catalog", database_name(scan)},
        {"udt_name", text_value(type_traits[type.id].catalog_name)},
        {"dtd_identifier", digits(scan, position + 1)}, {"is_identity", yes_or_no(identity)},
        {"identity_generation", text_value(identities[column->generation])},
        {"identity_start", identity ? digits(scan, identity->start) : NULL_VALUE},
        {"identity_increment", identity ? digits(scan, identity->increment) : NULL_VALUE},
        {"identity_maximum", identity ? digits(scan, identity->maximum) : NULL_VALUE},
        {"identity_minimum", identity ? digits(scan, identity->minimum) : NULL_VALUE},
        {"identity_cycle", yes_or_no(identity && identity->cycles)},
        {"is_generated", text_value(column->generator ? "ALWAYS" : "NEVER")},
        {"generation_expression", column->generator ? expression : NULL_VALUE},
        {"is_updatable", yes_or_no(class->kind == OBJECT_TABLE)});
}

static Error *list_columns(SystemScan *scan)
{
    EACH(class, scan->inventory->classes) {
        if (!is_table_or_view(*class) ||
            !information_shows(scan->inventory, *class, PRIVILEGES_ON_COLUMNS))
            continue;
        ColumnDescriptorList columns = class_columns(scan->arena, *class);
        for (uint32_t i = 0; i < columns.count; i++)
            add_column(scan, *class, &columns.items[i], i);
    }
    return NULL;
}

static Error *list_sequences(SystemScan *scan)
{
    EACH(class, scan->inventory->classes) {
        const SequenceDefinition *sequence = &(*class)->object->sequence;
        if ((*class)->kind != OBJECT_SEQUENCE || sequence->is_identity ||
            !information_shows(scan->inventory, *class, privileges_of_kind(OBJECT_SEQUENCE)))
            continue;
        ADD_ROW(scan, {"sequence_catalog", database_name(scan)},
                {"sequence_schema", text_value((*class)->schema->name)},
                {"sequence_name", text_value((*class)->name)},
                {"data_type", text_value(type_name(sequence->type))},
                {"numeric_precision", facts_of(type_of(sequence->type)).precision},
                {"start_value", digits(scan, sequence->start)},
                {"minimum_value", digits(scan, sequence->minimum)},
                {"maximum_value", digits(scan, sequence->maximum)},
                {"increment", digits(scan, sequence->increment)},
                {"cycle_option", yes_or_no(sequence->cycles)});
    }
    return NULL;
}

static Error *add_grant(SystemScan *scan, const Class *class, const Grant *grant)
{
    const Inventory *inventory = scan->inventory;
    const Authority *grantee = NULL;
    TRY(inventory_authority(inventory, grant->grantee, &grantee));
    bool is_owner = authority_includes(grantee, class->object->owner);
    for (size_t i = 0; i < COUNT_OF(privilege_names); i++) {
        Privilege privilege = privilege_names[i].privilege;
        if (grant->privileges & privilege)
            ADD_ROW(scan, {"grantor", text_value(inventory_role_name(inventory, grant->grantor))},
                    {"grantee", text_value(grantee->role->name)},
                    {"table_catalog", database_name(scan)},
                    {"table_schema", text_value(class->schema->name)},
                    {"table_name", text_value(class->name)},
                    {"privilege_type", text_value(privilege_names[i].keyword)},
                    {"is_grantable", yes_or_no(is_owner || grant->grantable & privilege)},
                    {"with_hierarchy", yes_or_no(privilege == PRIVILEGE_SELECT)});
    }
    return NULL;
}

static Error *list_table_privileges(SystemScan *scan)
{
    const Authority *reader = scan->inventory->authority;
    EACH(class, scan->inventory->classes) {
        if (!is_table_or_view(*class))
            continue;
        EACH(grant, (*class)->object->grants) {
            if (authority_includes(reader, grant->grantor) ||
                authority_includes(reader, grant->grantee))
                TRY(add_grant(scan, *class, grant));
        }
    }
    return NULL;
}

static const SystemRelation relations[] = {
    {"columns", 13295,
     "table_catalog name, table_schema name, table_name name, column_name name, "
     "ordinal_position int4, column_default varchar, is_nullable varchar, data_type varchar, "
     "character_maximum_length int4, character_octet_length int4, numeric_precision int4, "
     "numeric_precision_radix int4, numeric_scale int4, datetime_precision int4, "
     "interval_type varchar, interval_precision int4, character_set_catalog name, "
     "character_set_schema name, character_set_name name, collation_catalog name, "
     "collation_schema name, collation_name name, domain_catalog name, domain_schema name, "
     "domain_name name, udt_catalog name, udt_schema name = pg_catalog, udt_name name, "
     "scope_catalog name, scope_schema name, scope_name name, maximum_cardinality int4, "
     "dtd_identifier name, is_self_referencing varchar = NO, is_identity varchar, "
     "identity_generation varchar, identity_start varchar, identity_increment varchar, "
     "identity_maximum varchar, identity_minimum varchar, identity_cycle varchar, "
     "is_generated varchar, generation_expression varchar, is_updatable varchar",
     list_columns},
    {"schemata", 13382,
     "catalog_name name, schema_name name, schema_owner name, default_character_set_catalog name, "
     "default_character_set_schema name, default_character_set_name name, sql_path varchar",
     list_schemata},
    {"sequences", 13386,
     "sequence_catalog name, sequence_schema name, sequence_name name, data_type varchar, "
     "numeric_precision int4, numeric_precision_radix int4 = 2, numeric_scale int4 = 0, "
     "start_value varchar, minimum_value varchar, maximum_value varchar, increment varchar, "
     "cycle_option varchar",
     list_sequences},
    {"table_privileges", 13416,
     "grantor name, grantee name, table_catalog name, table_schema name, table_name name, "
     "privilege_type varchar, is_grantable varchar, with_hierarchy varchar",
     list_table_privileges},
    {"tables", 13425,
     "table_catalog name, table_schema name, table_name name, table_type varchar, "
     "self_referencing_column_name name, reference_generation varchar, "
     "user_defined_type_catalog name, user_defined_type_schema name, user_defined_type_name name, "
     "is_insertable_into varchar, is_typed varchar = NO, commit_action varchar",
     list_tables},
    {"views", 13483,
     "table_catalog name, table_schema name, table_name name, view_definition varchar, "
     "check_option varchar = NONE, is_updatable varchar = NO, is_insertable_into varchar = NO, "
     "is_trigger_updatable varchar = NO, is_trigger_deletable varchar = NO, "
     "is_trigger_insertable_into varchar = NO",
     list_views},
};

const SystemFamily information_relations = {SCHEMA_INFORMATION, relations, COUNT_OF(relations)};
