#include "server/catalog/index_build.h"

#include "dist/exec/backlog.h"
#include "runtime/rpc.h"
#include "server/catalog/row_reader.h"
#include "server/catalog/schema_change.h"
#include "sql/catalog/keys.h"

/* The bounds of one step. Its last page may go past them. */
enum {
    MOST_ENTRY_BYTES = 32 << 20,
    ASSURED_ROW_BYTES = 16 << 20,
    BYTES_FOR_EACH_ROW = 4096, /* that it may take, if that is more */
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

/* Writers have made some of the entries. Any other value under a key is another row's. */
static Error *fill_missing(Transaction *transaction, Arena *arena, const TableDescriptor *table,
                           const IndexDescriptor *index, KeyValueList entries)
{
    if (!index->is_unique)
        return fill_index(transaction, arena, table, index, entries);
    Bytes *stored = NULL;
    KeyValueList missing = {0};
    TRY(read_entries(transaction, arena, entries, &stored));
    for (size_t i = 0; i < entries.count; i++)
        if (!stored[i].data || !bytes_equal(stored[i], entries.items[i].value))
            APPEND(arena, &missing, entries.items[i]);
    return fill_index(transaction, arena, table, index, missing);
}

/* `backlogs` has one for each write-only index. Adds what they grow by to `*bytes`. */
static Error *add_entries(const IndexBuild *build, Arena *scratch, const TableDescriptor *table,
                          const Batch *rows, Backlog *backlogs, size_t *bytes)
{
    for (size_t i = 0; i < table->write_only_indexes.count; i++) {
        const IndexDescriptor *index = &table->write_only_indexes.items[i];
        KeyValueList entries = {0};
        size_t before = backlogs[i].bytes;
        if (belongs_to(index, build))
            TRY(entries_of_rows(scratch, table, index, rows, &entries));
        EACH(entry, entries)
            backlog_add(&backlogs[i], *entry);
        *bytes += backlogs[i].bytes - before;
    }
    return NULL;
}

/* The other arguments are build_fill's. */
static Error *gather_entries(const IndexBuild *build, Transaction *transaction, Arena *arena,
                             const TableDescriptor *table, size_t max_rows, Bytes *from,
                             Backlog *backlogs)
{
    Span rest = index_span(arena, table, table_primary_index(table));
    rest.start = from->size > 0 ? *from : rest.start;
    RowReader reader;
    TRY(row_reader_open(transaction, arena, table, rest, &reader));
    size_t most_row_bytes = MAX(ASSURED_ROW_BYTES, max_rows * BYTES_FOR_EACH_ROW);
    size_t rows = 0;
    size_t row_bytes = 0;
    size_t entry_bytes = 0;
    Arena *scratch = arena_create_child(arena);
    while (rows < max_rows && row_bytes < most_row_bytes && entry_bytes < MOST_ENTRY_BYTES) {
        RowPage page;
        TRY(row_reader_next(&reader, scratch, max_rows - rows, &page));
        if (page.stored.count == 0) {
            *from = (Bytes){0};
            break;
        }
        TRY(add_entries(build, scratch, table, page.rows, backlogs, &entry_bytes));
        EACH(row, page.stored)
            row_bytes += row->key.size + row->value.size;
        rows += page.stored.count;
        *from = bytes_successor(arena, LAST(page.stored).key);
        arena_reset(scratch);
    }
    return NULL;
}

/* BUILD-2: each step may rewrite all of an index, so it takes as many rows as it can. */
Error *build_fill(const IndexBuild *build, Transaction *transaction, Arena *arena,
                  const Object *table, size_t max_rows, Bytes *from)
{
    IndexDescriptorList indexes = table->table->write_only_indexes;
    Backlog *backlogs = NEW_ARRAY(arena, Backlog, indexes.count);
    for (size_t i = 0; i < indexes.count; i++)
        backlogs[i].arena = arena_create_child(arena);
    TRY(gather_entries(build, transaction, arena, table->table, max_rows, from, backlogs));
    Arena *scratch = arena_create_child(arena);
    for (size_t i = 0; i < indexes.count; i++) {
        for (KeyValueList entries; (entries = backlog_take(&backlogs[i])).count > 0;) {
            TRY(fill_missing(transaction, scratch, table->table, &indexes.items[i], entries));
            arena_reset(scratch);
        }
        arena_destroy(backlogs[i].arena);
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
