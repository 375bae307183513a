/* The life of a store: opening, commits, syncs, checkpoints and failure. */
#include "kv/store/store_blocks.h"
#include "kv/store/store_directory.h"
#include "kv/store/store_errors.h"
#include "kv/store/store_state.h"
#include "runtime/event.h"
#include "runtime/fault.h"
#include "runtime/knob.h"

/* STORE-6 */
static void stop_on(Store *store, const Error *failure)
{
    if (!failure)
        return;
    EVENT(store->runtime, "store-failed", TEXT_FIELD("sqlstate", failure->sqlstate));
    runtime_stop(store->runtime, failure);
}

void store_check(Store *store, int status)
{
    stop_on(store, store->sandbox->failure);
    if (status != 0)
        stop_on(store, store_damage(store->runtime, store->arena, db_strerror(status)));
}

bool store_has_found(Store *store, int status)
{
    store_check(store, status == DB_NOTFOUND ? 0 : status);
    return status == 0;
}

uint8_t *store_reserve(Store *store, Scratch *scratch, size_t size)
{
    ASSERT(size < INT32_MAX);
    if (scratch->capacity < size) {
        Heap *heap = runtime_heap(store->runtime);
        heap_free(heap, scratch->data);
        scratch->capacity = MAX(size, 2 * scratch->capacity);
        scratch->data = heap_allocate(heap, scratch->capacity);
    }
    return scratch->data;
}

/* Or else the library writes to standard error. */
static void ignore_complaint(const DB_ENV *environment, const char *prefix, const char *message)
{
    (void)environment;
    (void)prefix;
    (void)message;
}

static void open_environment(Store *store, bool is_new)
{
    store_check(store, db_env_create(&store->environment, 0));
    DB_ENV *environment = store->environment;
    uint32_t flags = DB_PRIVATE | DB_CREATE | DB_INIT_MPOOL | DB_INIT_LOG | DB_INIT_TXN;
    environment->set_errcall(environment, ignore_complaint);
    store_check(store, environment->set_cachesize(environment, 0, store->cache_bytes, 1));
    store_check(store,
                environment->set_mp_tablesize(environment, store->cache_bytes / STORE_PAGE_BYTES));
    /* The manual asks for four log buffers, 128 KiB. Only a simulated store has less, and works. */
    store_check(store, environment->set_lg_max(environment, store->cache_bytes / 2));
    store_check(store, environment->set_tmp_dir(environment, "."));
    store_check(store, environment->set_flags(environment, DB_NOMMAP | DB_TXN_NOSYNC, 1));
    store_check(store, environment->open(environment, NULL, flags | (is_new ? 0 : DB_RECOVER), 0));
}

static void open_tree(Store *store, bool is_new)
{
    store_check(store, db_create(&store->tree, store->environment, 0));
    DB *tree = store->tree;
    uint32_t flags = DB_AUTO_COMMIT | (is_new ? DB_CREATE : 0);
    store_check(store, tree->set_pagesize(tree, STORE_PAGE_BYTES));
    store_check(store, tree->set_flags(tree, DB_CHKSUM));
    store_check(store, tree->set_bt_compare(tree, record_compare));
    store_check(store, tree->open(tree, NULL, TREE_NAME, NULL, DB_BTREE, flags, 0));
}

static void flush_log(Store *store)
{
    store_check(store, store->environment->log_flush(store->environment, NULL));
}

/* STORE-5: no unit is open, so recovery will start no earlier than the log's present end. */
static void checkpoint(Store *store)
{
    Sandbox *sandbox = store->sandbox;
    flush_log(store);
    uint32_t first_needed = sandbox->logs.mark.last_log;
    store_check(store, store->environment->txn_checkpoint(store->environment, 0, 0, DB_FORCE));
    uint32_t page_count = 0;
    stop_on(store, sandbox_count_pages(sandbox, &page_count));
    stop_on(store, logs_promise(&sandbox->logs, first_needed, page_count));
    sandbox->log_bytes_written = 0;
    EVENT(store->runtime, "store-checkpointed", NUMBER_FIELD("pages", page_count));
}

Store *store_open(Runtime *runtime, Arena *arena)
{
    Sandbox *sandbox = sandbox_create(runtime, arena);
    Store *store = NEW(arena, Store);
    *store = (Store){
        .runtime = runtime,
        .arena = arena,
        .sandbox = sandbox,
        .waiting_arena = arena_create_child(arena),
        .stretch_arena = arena_create_child(arena),
        .cache_bytes = (uint32_t)knob_value(runtime, KNOB_STORE_CACHE_BYTES),
    };
    bool is_new = false;
    stop_on(store, directory_open(&sandbox->logs, &is_new));
    sandbox->is_recovering = true;
    open_environment(store, is_new);
    open_tree(store, is_new);
    checkpoint(store);
    sandbox->is_recovering = false;
    if (is_new)
        stop_on(store, directory_finish_creation(&sandbox->logs));
    return store;
}

DB_TXN *store_changes(Store *store)
{
    DB_ENV *environment = store->environment;
    if (!store->changes)
        store_check(store, environment->txn_begin(environment, NULL, &store->changes, 0));
    return store->changes;
}

DBC *store_open_cursor(Store *store)
{
    DBC *cursor = NULL;
    store_check(store, store->tree->cursor(store->tree, store->changes, &cursor, 0));
    return cursor;
}

void store_commit(Store *store)
{
    store_write_waiting(store);
    DB_TXN *changes = store->changes;
    if (!changes)
        return;
    store->changes = NULL;
    store_check(store, changes->commit(changes, DB_TXN_NOSYNC));
    if (store->sandbox->log_bytes_written >= store->cache_bytes / 2)
        checkpoint(store);
}

/* STORE-9 */
void store_sync(Store *store)
{
    ASSERT(!store->is_syncing);
    store->is_syncing = true;
    store_commit(store);
    if (fault_fires(store->runtime, "store/early-checkpoint"))
        checkpoint(store);
    flush_log(store);
    stop_on(store, logs_pay_yielding(&store->sandbox->logs));
    store->is_syncing = false;
}
