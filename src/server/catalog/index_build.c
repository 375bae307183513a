#include "server/catalog/index_build.h"

#include "runtime/reach.h"
#include "runtime/rpc.h"
#include "server/catalog/row_reader.h"
#include "server/catalog/schema_change.h"

enum {
    ENTRIES_PER_WRITE = 4096,
    ROWS_PER_READ = 64, /* which may be far larger than their entries */
};

static const RpcMethod status_method = {"index-build-status", &build_status_request__descriptor,
                                        &build_status_response__descriptor};

struct BuildRegister {
    Runtime *runtime;
    uint64_t last_number;
    LIST_HEAD(, IndexBuild) running;
};

static Error *serve_status(void *service, Arena *arena, const void *request, void *response)
{
    const BuildRegister *builds = service;
    uint64_t number = ((const BuildStatusRequest *)request)->number;
    (void)arena;
    const IndexBuild *build = NULL;
    LIST_FOREACH(build, &builds->running, registered)
        ((BuildStatusResponse *)response)->is_running |= build->id.number == number;
    return NULL;
}

BuildRegister *build_register_start(Runtime *runtime, Arena *arena)
{
    BuildRegister *builds = NEW(arena, BuildRegister);
    *builds = (BuildRegister){runtime, .last_number = (uint64_t)runtime_run_number(runtime) << 40};
    rpc_serve(runtime, &status_method, serve_status, builds);
    return builds;
}

void build_begin(BuildRegister *builds, IndexBuild *build)
{
    build->id = (BuildId){runtime_node(builds->runtime), ++builds->last_number};
    LIST_INSERT_HEAD(&builds->running, build, registered);
}

void build_end(IndexBuild *build)
{
    LIST_REMOVE(build, registered);
}

static bool belongs_to(const IndexDescriptor *index, const IndexBuild *build)
{
    return index->build.node == build->id.node && index->build.number == build->id.number;
}

static bool is_new(const CatalogChange *change, const IndexDescriptor *index)
{
    return !index_with_id(change->before->table->indexes, index->id);
}

bool change_suits_build(const CatalogChange *change)
{
    if (!change->before || !change->after || !change->after->table || change->values.count > 0)
        return false;
    return is_new(change, &LAST(change->after->table->indexes));
}

static CatalogChange next_version(Arena *arena, const Object *table, TableDescriptor **descriptor)
{
    Object *next = object_next_version(arena, table);
    *descriptor = next->table;
    return (CatalogChange){.before = table, .after = next};
}

/* BUILD-1 */
CatalogChange build_publishing_change(Arena *arena, const IndexBuild *build,
                                      const CatalogChange *wanted)
{
    TableDescriptor *table = NULL;
    CatalogChange change = next_version(arena, wanted->before, &table);
    EACH(index, wanted->after->table->indexes) {
        if (!is_new(wanted, index))
            continue;
        APPEND(arena, &table->write_only_indexes, *index);
        LAST(table->write_only_indexes).id = table->next_index_id++;
        LAST(table->write_only_indexes).build = build->id;
    }
    return change;
}

bool build_has_indexes(const IndexBuild *build, const Object *table)
{
    if (table)
        EACH(index, table->table->write_only_indexes)
            if (belongs_to(index, build))
                return true;
    return false;
}

typedef struct Gathering {
    const TableDescriptor *table;
    IndexDescriptorList indexes;
    Backlog *backlog;
} Gathering;

static Error *gather_page(void *context, Arena *arena, const RowPage *page)
{
    const Gathering *gathering = context;
    EACH(index, gathering->indexes) {
        KeyValueList entries = {0};
        TRY(entries_of_rows(arena, gathering->table, index, page->rows, &entries));
        TRY(backlog_add(gathering->backlog, arena, entries));
    }
    return NULL;
}

/* BUILD-2 */
Error *build_gather(const IndexBuild *build, Transaction *reader, Arena *arena, const Object *table,
                    Backlog *backlog)
{
    Gathering gathering = {table->table, .backlog = backlog};
    EACH(index, table->table->write_only_indexes)
        if (belongs_to(index, build))
            APPEND(arena, &gathering.indexes, *index);
    return visit_rows(reader, arena, table->table, gather_page, &gathering);
}

/* Keeps the entries that the index does not hold. Any other value under a key is another row's. */
static Error *keep_missing(Transaction *transaction, Arena *arena, KeyValueList *entries)
{
    if (entries->count == 0)
        return NULL;
    Bytes *stored = NULL;
    KeyValueList missing = {0};
    TRY(read_entries(transaction, arena, *entries, &stored));
    for (size_t i = 0; i < entries->count; i++)
        if (!stored[i].data || !bytes_equal(stored[i], entries->items[i].value))
            APPEND(arena, &missing, entries->items[i]);
    *entries = missing;
    return NULL;
}

/* Removes the first `count` of the entries, or all if they are fewer, and returns those. */
static KeyValueList take_first(KeyValueList *entries, size_t count)
{
    KeyValueList first = {entries->items, .count = MIN(entries->count, count)};
    *entries = (KeyValueList){entries->items + first.count, .count = entries->count - first.count};
    return first;
}

/* BUILD-9: a row that has changed has got its new entry from its writer, so that is not missing. */
static Error *fill_from_rows(Transaction *transaction, Arena *arena, const TableDescriptor *table,
                             const IndexDescriptor *index, KeyValueList doubtful)
{
    TRY(keep_missing(transaction, arena, &doubtful));
    Arena *scratch = arena_create_child(arena);
    for (KeyValueList entries; doubtful.count > 0; arena_reset(scratch)) {
        TRY(entries_renewed(transaction, scratch, table, index,
                            take_first(&doubtful, ROWS_PER_READ), &entries));
        TRY(keep_missing(transaction, scratch, &entries));
        PROBE_IF(entries.count > 0, "catalog/entry-confirmed");
        TRY(fill_index(transaction, scratch, table, index, entries));
    }
    return NULL;
}

/* BUILD-9 */
Error *build_fill(Transaction *transaction, Arena *arena, const Object *table,
                  const Transaction *reader, KeyValueList entries)
{
    Arena *scratch = arena_create_child(arena);
    EACH(index, table->table->write_only_indexes) {
        KeyValueList rest = entries_in_index(arena, table->table, index, entries);
        for (KeyValueList doubtful; rest.count > 0; arena_reset(scratch)) {
            TRY(transaction_put_untouched(transaction, scratch,
                                          take_first(&rest, ENTRIES_PER_WRITE), reader, &doubtful));
            TRY(fill_from_rows(transaction, scratch, table->table, index, doubtful));
        }
    }
    return NULL;
}

static bool have_same_entries(const IndexDescriptor *left, const IndexDescriptor *right)
{
    bool are_same = left->is_unique == right->is_unique && left->keys.count == right->keys.count;
    for (size_t i = 0; are_same && i < left->keys.count; i++) {
        SortKey first = left->keys.items[i];
        SortKey second = right->keys.items[i];
        are_same = first.column == second.column && first.descending == second.descending &&
                   first.nulls_first == second.nulls_first;
    }
    return are_same;
}

static void adopt_one(const IndexBuild *build, IndexDescriptorList *write_only,
                      IndexDescriptor *index)
{
    for (size_t i = 0; i < write_only->count; i++) {
        const IndexDescriptor *built = &write_only->items[i];
        if (belongs_to(built, build) && have_same_entries(built, index)) {
            index->id = built->id;
            REMOVE_AT(*write_only, i);
            return;
        }
    }
}

/* BUILD-3 */
bool build_adopt(Arena *arena, const IndexBuild *build, CatalogChange *change)
{
    if (!change_suits_build(change) || change->after->id != build->table)
        return false;
    Object *after = object_copy(arena, change->after);
    EACH(index, after->table->indexes)
        if (is_new(change, index))
            adopt_one(build, &after->table->write_only_indexes, index);
    change->after = after;
    return !build_has_indexes(build, after);
}

static bool is_running(const BuildRegister *builds, Arena *arena, BuildId id)
{
    BuildStatusRequest *request = NEW_MESSAGE(arena, build_status_request);
    request->number = id.number;
    void *response = NULL;
    return !rpc_call(builds->runtime, arena, id.node, &status_method, request, &response) &&
           ((const BuildStatusResponse *)response)->is_running;
}

/* BUILD-6 */
CatalogChange builds_sweeping_change(BuildRegister *builds, Arena *arena, const Object *table)
{
    TableDescriptor *swept = NULL;
    CatalogChange change = next_version(arena, table, &swept);
    IndexDescriptorList *indexes = &swept->write_only_indexes;
    for (size_t i = indexes->count; i-- > 0;)
        if (!is_running(builds, arena, indexes->items[i].build))
            REMOVE_AT(*indexes, i);
    return indexes->count < table->table->write_only_indexes.count ? change : (CatalogChange){0};
}
