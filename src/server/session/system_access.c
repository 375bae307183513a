#include "server/session/system_access.h"

#include "server/catalog/row_reader.h"
#include "server/session/state.h"
#include "server/system/families.h"
#include "server/system/inquiry.h"
#include "sql/catalog/keys.h"

static const SystemFamily *const families[] = {
    &relation_catalogs,       &cluster_catalogs,
    &comment_catalogs,        &type_catalogs,
    &absent_features,         &information_relations,
    &information_constraints, &session_views,
    &cluster_views,           NULL,
};

/*
 * Several fibers may be in a call at once, and reading yields. So whichever finishes first sets
 * what all of them see.
 */
typedef struct SystemAccess {
    Session *session;
    Arena *arena;
    const Inventory *inventory;
    Map rows; /* by the relation's name */
} SystemAccess;

Resolver with_system_schemas(Arena *arena, const Identity *identity, Resolver stored)
{
    return system_resolver(arena, families, identity ? identity->database : NO_OBJECT, stored);
}

/* SYSTEM-2 */
static Error *take_inventory(SystemAccess *access)
{
    const Session *session = access->session;
    const Identity *identity = &session->block.settings.identity;
    ObjectList stored = {0};
    if (access->inventory)
        return NULL;
    ASSERT(session->transaction);
    TRY(catalog_list(session->services->catalog, session->transaction, access->arena, &stored));
    if (access->inventory)
        return NULL;
    return inventory_create(access->arena, stored,
                            system_objects(access->arena, families, identity->database), identity,
                            &access->inventory);
}

static Error *read_system_rows(void *context, Arena *arena, const char *name,
                               const SystemRows **rows)
{
    SystemAccess *access = context;
    (void)arena;
    *rows = map_get(&access->rows, bytes_of_text(name));
    if (*rows)
        return NULL;
    const SystemRelation *relation = system_relation_find(families, name);
    SystemRows *made = NEW(access->arena, SystemRows);
    ASSERT(relation);
    TRY(take_inventory(access));
    TRY(system_relation_read(relation, access->arena, access->session, access->inventory, made));
    MapEntry *entry = map_entry(&access->rows, bytes_of_text(name));
    *rows = entry->value = entry->value ? entry->value : made;
    return NULL;
}

static Error *borrow_inventory(SystemAccess *access, Arena *arena, Inventory *inventory)
{
    TRY(take_inventory(access));
    *inventory = inventory_borrow(access->inventory, arena);
    return NULL;
}

static Error *add_stored_bytes(Transaction *transaction, Arena *arena, Span span, int64_t *bytes)
{
    SpanSize size;
    TRY(measure_spans(transaction, arena, (SpanList){.items = &span, .count = 1}, &size));
    *bytes += (int64_t)size.bytes;
    return NULL;
}

/* SYSTEM-17: a table's rows are in its primary index, which so has no size of its own. */
static Error *answer_size(const Session *session, const Inventory *inventory,
                          const Inquiry *inquiry, Value *answer)
{
    const Class *class = NULL;
    TRY(inquiry_class(inventory, inquiry, 0, &class));
    *answer = class ? number_value(0) : NULL_VALUE;
    const TableDescriptor *table = class ? class->object->table : NULL;
    for (size_t i = 0; table && i < table->indexes.count; i++) {
        const IndexDescriptor *index = &table->indexes.items[i];
        bool is_own = class->index ? i > 0 && index->id == class->index->id : i == 0;
        bool is_attached = !class->index && i > 0;
        if ((is_own && inquiry->kind != INQUIRY_INDEXES_SIZE) ||
            (is_attached && inquiry->kind != INQUIRY_OWN_SIZE))
            TRY(add_stored_bytes(session->transaction, inventory->arena,
                                 index_span(inventory->arena, table, index), &answer->integer));
    }
    return NULL;
}

static Error *inquire(void *access, Arena *arena, const Inquiry *inquiry, Value *answer)
{
    Inventory inventory;
    TRY(borrow_inventory(access, arena, &inventory));
    if (inquiry->kind >= INQUIRY_OWN_SIZE && inquiry->kind <= INQUIRY_TOTAL_SIZE)
        return answer_size(((SystemAccess *)access)->session, &inventory, inquiry, answer);
    return inquiry_answer(&inventory, inquiry, answer);
}

static Error *find_object(void *access, Arena *arena, TypeId kind, Bytes name, Oid *oid)
{
    Inventory inventory;
    TRY(borrow_inventory(access, arena, &inventory));
    return reference_find(&inventory, kind, name, oid);
}

static Error *name_object(void *access, Arena *arena, TypeId kind, Oid oid, const char **name)
{
    Inventory inventory;
    TRY(borrow_inventory(access, arena, &inventory));
    *name = reference_name(&inventory, kind, oid);
    return NULL;
}

void system_access_open(Session *session, Arena *arena, SessionCalls *calls)
{
    SystemAccess *access = NEW(arena, SystemAccess);
    *access = (SystemAccess){session, arena, .rows.arena = arena};
    calls->catalog = access;
    calls->read_system_rows = read_system_rows;
    calls->inquire = inquire;
    calls->find_object = find_object;
    calls->name_object = name_object;
}

Error *system_access_read_ahead(const SessionCalls *calls, const BoundQuery *query)
{
    EACH(column, query->columns)
        if (is_system_id(column->origin.relation))
            return take_inventory(calls->catalog);
    return NULL;
}
