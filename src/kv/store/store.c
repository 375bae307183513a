/* The life of a store: opening, commits, syncs, checkpoints and failure. */
#include "kv/store/store_state.h"

#include "runtime/event.h"

enum {
    CACHE_BYTES = 8 << 20,
    LOG_FILE_BYTES = 256 << 10,
    CHECKPOINT_INTERVAL_BYTES = 4 << 20,
};

/* STORE-6 */
void store_check(Store *store, int status)
{
    if (status == 0 && !sandbox_has_disk_failed(store->sandbox))
        return;
    Arena *arena = store->sandbox->arena;
    NodeId node = runtime_node(store->runtime);
    Error *failure =
        sandbox_has_disk_failed(store->sandbox)
            ? error_new(arena, SQLSTATE_IO_ERROR, "the disk of node %u has failed", node)
            : error_new(arena, SQLSTATE_DATA_CORRUPTED, "the store of node %u is damaged: %s", node,
                        db_strerror(status));
    EVENT(store->runtime, "store-failed", TEXT_FIELD("sqlstate", failure->sqlstate));
    runtime_stop(store->runtime, failure);
}

/* Or else the library writes to standard error. */
static void ignore_complaint(const DB_ENV *environment, const char *prefix, const char *message)
{
    (void)environment;
    (void)prefix;
    (void)message;
}

static void open_environment(Store *store)
{
    store_check(store, db_env_create(&store->environment, 0));
    DB_ENV *environment = store->environment;
    uint32_t flags =
        DB_PRIVATE | DB_CREATE | DB_INIT_MPOOL | DB_INIT_LOG | DB_INIT_TXN | DB_RECOVER;
    environment->set_errcall(environment, ignore_complaint);
    store_check(store, environment->set_cachesize(environment, 0, CACHE_BYTES, 1));
    store_check(store, environment->set_lg_max(environment, LOG_FILE_BYTES));
    store_check(store, environment->set_tmp_dir(environment, "."));
    store_check(store, environment->set_flags(environment, DB_NOMMAP | DB_TXN_NOSYNC, 1));
    store_check(store, environment->open(environment, NULL, flags, 0));
}

static void open_tree(Store *store)
{
    store_check(store, db_create(&store->tree, store->environment, 0));
    DB *tree = store->tree;
    uint32_t flags = DB_CREATE | DB_AUTO_COMMIT;
    store_check(store, tree->set_pagesize(tree, SANDBOX_BLOCK_BYTES));
    store_check(store, tree->set_flags(tree, DB_CHKSUM));
    store_check(store, tree->set_bt_compare(tree, store_compare_records));
    store_check(store, tree->open(tree, NULL, "versions.db", NULL, DB_BTREE, flags, 0));
}

/* STORE-5 */
static void remove_old_logs(Store *store)
{
    DB_ENV *environment = store->environment;
    store_check(store, environment->log_archive(environment, NULL, DB_ARCH_REMOVE));
}

Store *store_open(Runtime *runtime, Arena *arena)
{
    Store *store = NEW(arena, Store);
    *store = (Store){.runtime = runtime, .sandbox = sandbox_create(runtime, arena)};
    open_environment(store);
    open_tree(store);
    remove_old_logs(store);
    return store;
}

DB_TXN *store_changes(Store *store)
{
    DB_ENV *environment = store->environment;
    if (!store->changes)
        store_check(store, environment->txn_begin(environment, NULL, &store->changes, 0));
    return store->changes;
}

/* STORE-5 */
static void checkpoint_if_due(Store *store)
{
    DB_ENV *environment = store->environment;
    if (store->sandbox->bytes_written - store->written_at_checkpoint < CHECKPOINT_INTERVAL_BYTES)
        return;
    store_check(store, environment->txn_checkpoint(environment, 0, 0, 0));
    remove_old_logs(store);
    store->written_at_checkpoint = store->sandbox->bytes_written;
    EVENT(store->runtime, "store-checkpointed",
          NUMBER_FIELD("written", store->sandbox->bytes_written));
}

void store_commit(Store *store)
{
    DB_TXN *changes = store->changes;
    if (!changes)
        return;
    store->changes = NULL;
    store_check(store, changes->commit(changes, DB_TXN_NOSYNC));
    checkpoint_if_due(store);
}

/* STORE-3: a commit that syncs by itself can report success after its sync has failed. */
void store_sync(Store *store)
{
    ASSERT(!store->is_syncing);
    store_commit(store);
    store->is_syncing = true;
    store->sandbox->defers_sync = true;
    int status = store->environment->log_flush(store->environment, NULL);
    store->sandbox->defers_sync = false;
    store_check(store, status);
    sandbox_sync_yielding(store->sandbox);
    store_check(store, 0);
    store->is_syncing = false;
}
