#include "server/system/inquiry.h"

#include "server/system/definition_text.h"
#include "server/system/expression_text.h"
#include "server/system/relation.h"
#include "sql/expr/identifier.h"
#include "sql/types/array.h"
#include "sql/types/catalog_types.h"

static Oid oid_at(const Inquiry *inquiry, size_t position)
{
    const Value *value = &inquiry->arguments[position];
    return type_is_reference(inquiry->types[position]) ? reference_oid(value->bytes)
                                                       : (Oid)value->integer;
}

/* The functions that can print prettily take that as an optional last argument. */
static bool asks_for_pretty(const Inquiry *inquiry)
{
    size_t last = inquiry->count - 1;
    return inquiry->types[last] == TYPE_BOOLEAN && inquiry->arguments[last].integer;
}

Error *inquiry_class(const Inventory *inventory, const Inquiry *inquiry, size_t position,
                     const Class **class)
{
    Oid oid = 0;
    if (inquiry->types[position] == TYPE_TEXT)
        TRY(reference_find(inventory, TYPE_REGCLASS, inquiry->arguments[position].bytes, &oid));
    else
        oid = oid_at(inquiry, position);
    *class = inventory_class(inventory, oid);
    return NULL;
}

static Error *answer_expression(const Inventory *inventory, const Inquiry *inquiry, Value *answer)
{
    int64_t oid = 0;
    TRY(oid_parse(inventory->arena, TYPE_OID, inquiry->arguments[0].bytes, &oid));
    const TableConstraint *check = inventory_constraint(inventory, (Oid)oid);
    const ColumnExpression *of_column = inventory_expression(inventory, (Oid)oid);
    if (of_column) {
        *answer = text_value(column_expression_text(inventory, of_column->table,
                                                    of_column->position, asks_for_pretty(inquiry)));
    } else if (check && check->definition && check->definition->condition) {
        Buffer text = {.arena = inventory->arena};
        expression_text(&text, inventory, check->table, check->definition->condition,
                        asks_for_pretty(inquiry));
        *answer = text_value(buffer_text(&text));
    }
    return NULL;
}

static Error *answer_constraint(const Inventory *inventory, const Inquiry *inquiry, Value *answer)
{
    const TableConstraint *constraint = inventory_constraint(inventory, oid_at(inquiry, 0));
    if (constraint)
        *answer = text_value(constraint_text(inventory, constraint, asks_for_pretty(inquiry)));
    return NULL;
}

/* With a column's number other than 0, only that key is asked for. */
static Error *answer_index(const Inventory *inventory, const Inquiry *inquiry, Value *answer)
{
    const Class *class = inventory_class(inventory, oid_at(inquiry, 0));
    if (!class || !class->index)
        return NULL;
    int64_t number = inquiry->count > 1 ? inquiry->arguments[1].integer : 0;
    ColumnDescriptorList keys = class_columns(inventory->arena, class);
    Buffer text = {.arena = inventory->arena};
    if (number == 0)
        buffer_append_text(&text, index_text(inventory, class, asks_for_pretty(inquiry)));
    else if (number > 0 && (size_t)number <= keys.count)
        identifier_format(&text, keys.items[number - 1].name);
    *answer = text_value(buffer_text(&text));
    return NULL;
}

static Error *answer_view(const Inventory *inventory, const Inquiry *inquiry, Value *answer)
{
    const Class *class = NULL;
    TRY(inquiry_class(inventory, inquiry, 0, &class));
    *answer = text_value(class ? view_text(inventory, class) : NULL);
    return NULL;
}

static Error *answer_role_name(const Inventory *inventory, const Inquiry *inquiry, Value *answer)
{
    Oid oid = oid_at(inquiry, 0);
    const char *name = inventory_role_name(inventory, id_of(oid));
    *answer = text_value(name ? name : arena_format(inventory->arena, "unknown (OID=%u)", oid));
    return NULL;
}

static Error *answer_class_is_visible(const Inventory *inventory, const Inquiry *inquiry,
                                      Value *answer)
{
    const Class *class = inventory_class(inventory, oid_at(inquiry, 0));
    if (class)
        *answer = number_value(class_is_visible(inventory, class));
    return NULL;
}

/* No type can be created, so none can hide another. */
static Error *answer_type_is_visible(const Inventory *inventory, const Inquiry *inquiry,
                                     Value *answer)
{
    Oid oid = oid_at(inquiry, 0);
    (void)inventory;
    if (type_traits[type_with_oid(oid)].oid == oid)
        *answer = number_value(true);
    return NULL;
}

static Error *answer_is_publishable(const Inventory *inventory, const Inquiry *inquiry,
                                    Value *answer)
{
    const Class *class = inventory_class(inventory, oid_at(inquiry, 0));
    if (class)
        *answer = number_value(class->kind == OBJECT_TABLE &&
                               class->object->persistence == PERSISTENCE_PERMANENT);
    return NULL;
}

/* The argument says whether to include the schemas that the search path leaves unsaid. */
static Error *answer_schemas(const Inventory *inventory, const Inquiry *inquiry, Value *answer)
{
    ObjectList schemas = inventory->path;
    if (!inquiry->arguments[0].integer)
        TRY(lookup_path(inventory->lookup, &schemas));
    ArrayBuilder builder = array_builder_create(inventory->arena, TYPE_NAME);
    Map seen = {.arena = inventory->arena};
    EACH(schema, schemas)
        map_entry(&seen, bytes_of_text((*schema)->name));
    EACH(entry, seen.entries)
        TRY(array_builder_append(&builder, (Value){.bytes = entry->key}));
    *answer = (Value){.bytes = array_builder_finish(&builder)};
    return NULL;
}

static Error *answer_own_temporary(const Inventory *inventory, const Inquiry *inquiry,
                                   Value *answer)
{
    const Object *schema = NULL;
    (void)inquiry;
    TRY(lookup_temporary_schema(inventory->lookup, &schema));
    *answer = number_value(schema ? oid_of(schema->id) : 0);
    return NULL;
}

static Error *answer_others_temporary(const Inventory *inventory, const Inquiry *inquiry,
                                      Value *answer)
{
    const Object *schema = inventory_object(inventory, OBJECT_SCHEMA, oid_at(inquiry, 0));
    *answer = number_value(schema && inventory_is_others_temporary(inventory, schema));
    return NULL;
}

Error *inquiry_answer(const Inventory *inventory, const Inquiry *inquiry, Value *answer)
{
    static Answerer *const answerers[INQUIRY_KIND_COUNT] = {
        [INQUIRY_EXPRESSION] = answer_expression,
        [INQUIRY_CONSTRAINT] = answer_constraint,
        [INQUIRY_INDEX] = answer_index,
        [INQUIRY_VIEW] = answer_view,
        [INQUIRY_ROLE_NAME] = answer_role_name,
        [INQUIRY_CLASS_IS_VISIBLE] = answer_class_is_visible,
        [INQUIRY_TYPE_IS_VISIBLE] = answer_type_is_visible,
        [INQUIRY_IS_PUBLISHABLE] = answer_is_publishable,
        [INQUIRY_SCHEMAS] = answer_schemas,
        [INQUIRY_OWN_TEMPORARY] = answer_own_temporary,
        [INQUIRY_OTHERS_TEMPORARY] = answer_others_temporary,
        [INQUIRY_COMMENT] = answer_comment,
        [INQUIRY_SHARED_COMMENT] = answer_comment,
        [INQUIRY_COLUMN_COMMENT] = answer_column_comment,
        [INQUIRY_ON_DATABASE] = answer_privilege,
        [INQUIRY_ON_SCHEMA] = answer_privilege,
        [INQUIRY_ON_TABLE] = answer_privilege,
        [INQUIRY_ON_SEQUENCE] = answer_privilege,
        [INQUIRY_ON_ANY_COLUMN] = answer_privilege,
        [INQUIRY_ON_COLUMN] = answer_privilege,
        [INQUIRY_ON_ROLE] = answer_role,
    };
    *answer = NULL_VALUE;
    return answerers[inquiry->kind](inventory, inquiry, answer);
}
